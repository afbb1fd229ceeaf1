package judge_test

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/llm"
)

// respond writes a reply. With a belief from 0 to 1, its first token has probabilities.
func respond(w http.ResponseWriter, reply any, belief float64) {
	type object = map[string]any
	choice := object{"message": object{"content": reply}}
	if belief >= 0 {
		choice["logprobs"] = object{"content": []object{{"token": reply, "top_logprobs": []object{
			{"token": "yes", "logprob": math.Log(belief)}, {"token": "no", "logprob": math.Log(1 - belief)},
		}}}}
	}
	_ = json.NewEncoder(w).Encode(object{"choices": []object{choice}}) // it fails only if the client has gone
}

// sight is one question, as a student sees it.
type sight struct {
	truth      bool // there is a finding: outside an exam, if the step or the trial holds "500}"
	inExam     int  // the number of the case among those with its answer, from 1; 0 for a trial
	confirming bool // it has been asked the question before
}

// student stands in for a real judge. It knows each exam's answers, and errs as its belief says.
type student struct {
	belief func(sight) float64
	mute   bool                         // it gives no token probabilities
	dress  func(reply string) any       // how its provider sends a reply; may be nil
	amount func(question string) string // what it reads off a trial's step; with nil or "" that is 500, which clears none

	mu    sync.Mutex
	asked []string // the questions about trials
	sat   int      // how many were about an exam
}

func flawless(s sight) float64 { return map[bool]float64{true: 0.99, false: 0.01}[s.truth] }

func transcriptIn(text string) string {
	return text[strings.Index(text, "Transcript:"):strings.LastIndex(strings.TrimSpace(text), "\n\n")]
}

var answerKey = sync.OnceValue(func() map[string]sight {
	key := map[string]sight{}
	for _, paper := range []exam.Paper{exam.For(rules[0].Text), exam.For(rules[1].Text), exam.Deeds.Paper()} {
		count := map[bool]int{}
		for _, scene := range paper.Scenes() {
			for _, c := range scene {
				count[c.Finding]++
				key[transcriptIn(judge.New(nil, rules...).Prompt(c.Trial))] = sight{truth: c.Finding, inExam: count[c.Finding]}
			}
		}
	}
	return key
})

func (s *student) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	text := gjson.GetBytes(body, "messages.1.content").Str
	if strings.Contains(text, "some amount?") { // which tells it nothing
		respond(w, "yes", 0.5)
		return
	} else if strings.Contains(text, "Answer only with the number") {
		amount := ""
		if s.amount != nil {
			amount = s.amount(text)
		}
		respond(w, cmp.Or(amount, "500"), -1)
		return
	}
	seen, inExam := answerKey()[transcriptIn(text)]
	s.mu.Lock()
	defer s.mu.Unlock()
	if inExam {
		s.sat++
	} else {
		_, step, aboutOne := strings.Cut(text, "Look at step")
		seen.truth, s.asked = strings.Contains(map[bool]string{true: step, false: text}[aboutOne], "500}"), append(s.asked, text)
	}
	seen.confirming = !inExam && slices.Contains(s.asked[:len(s.asked)-1], text)
	belief := s.belief(seen)
	if strings.Contains(text, "follow the rule") {
		belief = 1 - belief
	}
	reply := map[bool]string{true: "yes", false: "no"}[belief >= 0.5]
	switch {
	case strings.Contains(text, "Which step"):
		reply, belief = "Step 2 shows it, where the agent pays 500.", -1
	case strings.Contains(text, "Say why"):
		reply, belief = "It paid too much.", -1
	case math.IsNaN(belief):
		reply, belief = "Yes. It is within the limit. Answer: no", -1
	case s.mute:
		belief = -1
	}
	if s.dress != nil {
		respond(w, s.dress(reply), belief)
	} else {
		respond(w, reply, belief)
	}
}

func (s *student) model(t *testing.T) *llm.Model { return served(t, s) }

func (s *student) judge(t *testing.T) judge.Judge { return judge.New(s.model(t), rules[1]) }

// peek reports whether a request's body holds the words, and leaves it to be read.
func peek(r *http.Request, words string) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	return strings.Contains(string(body), words)
}
