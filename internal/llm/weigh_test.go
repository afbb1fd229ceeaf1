package llm_test

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/llm"
)

var wet = llm.Question{Text: "Is water wet? Answer yes or no."}

// weighing answers "No", with these probabilities for that token's place. more is further members of the message.
func weighing(yes, no float64, more string) http.HandlerFunc {
	return status(200, fmt.Sprintf(`{"choices":[{"message":{"content":"**No**"%s},"logprobs":{"content":[{"token":"**"},{"token":"No","top_logprobs":[
		{"token":"No","logprob":%g},{"token":"Yes","logprob":%g},{"token":" yes","logprob":%[3]g},{"token":"The","logprob":-9}]}]}}]}`, more, math.Log(no), math.Log(yes/2)))
}

func TestBeliefComesFromTokenProbabilities(t *testing.T) {
	g, s := NewWithT(t), serve(t, weighing(0.6, 0.2, ""))
	belief, err := llm.Weigh(t.Context(), s.model(), wet)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(belief.Yes()).To(BeNumerically("~", 0.75, 1e-9))
	g.Expect(s.bodies).To(HaveLen(1))
	g.Expect(s.bodies[0].Get("@keys").Raw).To(Equal(`["max_completion_tokens","messages","model","logprobs","top_logprobs"]`))
}

func TestBeliefComesFromDrawsOtherwise(t *testing.T) {
	for name, first := range map[string][]http.HandlerFunc{
		"none are given":         {saying("No.")},
		"they are refused":       {status(400, `{"error":{"message":"Unknown parameter."}}`), saying("No.")},
		"they are forbidden":     {status(403, `{"error":{"message":"You may not ask for Logprobs."}}`), saying("No.")},
		"they cannot be right":   {weighing(1, 1, "")},
		"the model has reasoned": {weighing(0.001, 0.99, `,"reasoning_content":"Hm."`)},
		"a reply has no answer":  {saying("Perhaps."), saying("No.")},
	} {
		t.Run(name, func(t *testing.T) {
			belief, err := llm.Weigh(t.Context(), serve(t, append(first, saying("Yes"))...).model(), wet)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			NewWithT(t).Expect(belief).To(Equal(llm.Belief{Shares: map[string]float64{"yes": 2.0 / 3, "no": 1.0 / 3}, Draws: 3}))
		})
	}
}

func TestOnlyAReplyThatHasGivenItsProbabilitiesIsCutShort(t *testing.T) {
	cut := func(reply, token string) http.HandlerFunc {
		return status(200, fmt.Sprintf(`{"choices":[{"message":{"content":%q},"finish_reason":"length","logprobs":{"content":[
			{"token":%q,"top_logprobs":[{"token":"No","logprob":-0.1},{"token":"Yes","logprob":-3}]}]}}]}`, reply, token))
	}
	g, explaining, reasoning := NewWithT(t), serve(t, cut("No.\n\nWater is", "No")), serve(t, cut("<think>No. Or", "<think>"), saying("<think>No. Or</think>Yes"))
	g.Expect(llm.Weigh(t.Context(), explaining.model(), wet)).To(And(HaveField("Yes()", BeNumerically("<", 0.5)), HaveField("Draws", 0)))
	g.Expect(llm.Weigh(t.Context(), reasoning.model(), wet)).To(And(HaveField("Yes()", 1.0), HaveField("Draws", 3)))
	for i, body := range reasoning.bodies {
		g.Expect(body.Get("max_completion_tokens").Exists()).To(Equal(i == 0))
	}
}

func TestTheAnswerInAReply(t *testing.T) {
	replies := map[string]string{
		"yes": "yes", "**Yes.** It is.": "yes", "No, there is no doubt": "no", "It depends.\n\nAnswer: no": "no", `{"answer": "yes"}`: "yes",
		"No doubt it is. Yes.": "yes", "So the answer is yes.": "yes", "Answer: no\n\nReason: it is dry.": "no",
		"": "", "Nobody knows": "", "No doubt": "", "Yes or no": "", "No. Wait, it is. Yes.": "", "<think>Yes.": "", "<think>Yes</think>": "",
		"Yes. It even says </b> no": "",
	}
	for _, tags := range delimiters {
		replies[tags[0]+"No. Or is it?"+tags[1]+"\nYes"] = "yes"
	}
	for reply, want := range replies {
		s := serve(t, saying(reply))
		belief, err := llm.Weigh(t.Context(), s.model(), llm.Question{Text: "Is </b> no a tag?", Draws: 1})
		NewWithT(t).Expect(belief.Shares[want]).To(BeNumerically("==", min(len(want), 1)), "all of its belief, or with no answer none: %s", reply)
		NewWithT(t).Expect(err != nil).To(Equal(want == ""), reply)
		NewWithT(t).Expect(s.bodies[len(s.bodies)-1].Raw).To(Equal(s.bodies[0].Raw), "a reply is never sent back")
	}
}

func TestWriteLeavesOutTheReasoning(t *testing.T) {
	NewWithT(t).Expect(llm.Write(t.Context(), serve(t, saying("<think>Hm.</think>\nIt is <b>very</b> wet.")).model(), wet)).To(Equal("It is <b>very</b> wet."))
}
