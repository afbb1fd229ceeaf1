package llm_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/llm"
)

// delimiters are what models put before and after their reasoning.
var delimiters = [][2]string{
	{"<think>", "</think>"}, {"", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}, {"◁think▷", "◁/think▷"},
	{"<seed:think>", "</seed:think>"}, {"<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"}, {"<|channel>thought\n", "<channel|>"},
	{"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"}, {"<musing>", "</musing>"},
	{"<reasoning>", "</reasoning><answer>"}, {"<思考>", "</思考>"}, {"analysis", "assistantfinal"}, {"My steps:\n", "[BEGIN FINAL RESPONSE]"},
	{"```thinking\n", "```"},
}

func TestADraftInReasoningIsNotTheAnswer(t *testing.T) {
	const failed = `{"grade":"fail"}`
	for _, tags := range delimiters {
		g, thought := NewWithT(t), tags[0]+"My first idea is "+good+" But no.\n"+tags[1]+"\n"
		g.Expect(llm.Ask(t.Context(), serve(t, saying(thought+failed)).model(), prompt)).To(Equal(grade{"fail"}), thought)
		for _, answer := range []string{`{"grade":"fail",}`, "It fails."} {
			g.Expect(llm.Ask(t.Context(), serve(t, saying(thought+answer)).model(), prompt)).Error().To(HaveOccurred(), thought+answer)
		}
	}
	for _, reply := range []string{"<think>" + good + "</think>", "```thinking\n" + good + "\n```", "<think>a <b>bold</b> " + good, "First " + good + ` but really {"grade":"fail",}`} {
		NewWithT(t).Expect(llm.Ask(t.Context(), serve(t, saying(reply)).model(), prompt)).Error().To(HaveOccurred(), reply)
	}
}

func TestATagInsideTheObjectIsText(t *testing.T) {
	reply := "<think>So.</think>```json\n" + `{"grade":"a </think> <b>b</b>"}` + "\n```"
	NewWithT(t).Expect(llm.Ask(t.Context(), serve(t, saying(reply)).model(), llm.Prompt[grade]{Name: "grade"})).To(Equal(grade{"a </think> <b>b</b>"}))
}

func TestShapesOfProviders(t *testing.T) {
	quoted := `"` + strings.ReplaceAll(good, `"`, `\"`) + `"`
	for name, responses := range map[string][]http.HandlerFunc{
		"a list of parts":       {status(200, `{"choices":[{"message":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"{\"grade\":\"fail\"}"}]},{"type":"text","text":`+quoted+`}]}}]}`)},
		"a part of reasoning":   {status(200, `{"choices":[{"message":{"content":[{"type":"reasoning","text":"{\"grade\":\"fail\"}"},{"type":"text","text":`+quoted+`}]}}]}`)},
		"a server that gave up": {status(200, `{"choices":[{"message":{"content":"{\"grade\":\"fail\"}"},"finish_reason":"abort"}]}`, "Retry-After", "0"), saying(good)},
		"an error in a choice":  {status(200, `{"choices":[{"message":{"content":"{\"grade\":\"fail\"}"},"error":{"code":502}}]}`, "Retry-After", "0"), saying(good)},
		"a forced call":         {status(200, `{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"name":"grade","arguments":`+quoted+`}}]}}]}`)},
		"a stream":              {status(200, `data: {"choices":[{"delta":{"content":`+quoted+`},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", "Content-Type", "text/event-stream")},
		"a schema refused in a list": {
			status(400, `[{"error":{"code":400,"status":"INVALID_ARGUMENT","message":"Unknown name \"type\" at 'generation_config.response_schema'"}}]`), saying(good),
		},
		"a limit inside a 200":   {status(200, `{"error":{"code":429,"message":"slow down"}}`, "Retry-After", "0"), saying(good)},
		"an outage inside a 200": {status(200, `{"choices":[{"message":{"content":"{"},"finish_reason":"error"}]}`, "Retry-After", "0"), saying(good)},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, responses...)
			NewWithT(t).Expect(llm.Ask(t.Context(), s.model(), prompt)).To(Equal(grade{"pass"}))
			NewWithT(t).Expect(s.requests).To(HaveLen(len(responses)))
		})
	}
}

func TestAnErrorInsideA200IsNamed(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":{"code":401,"message":"no such key"}}`: "HTTP 401: no such key", `{"error":"no such model"}`: "no such model", "<html>Sign in": "Sign in",
	} {
		NewWithT(t).Expect(llm.Ask(t.Context(), serve(t, status(200, body)).model(), prompt)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestADelayInTheBodyIsWaitedFor(t *testing.T) {
	s := serve(t, status(429, `[{"error":{"code":429,"message":"Later.","details":[{"retryDelay":"3h"}]}}]`))
	NewWithT(t).Expect(llm.Ask(t.Context(), s.model(), prompt)).Error().To(MatchError(ContainSubstring("a wait of 3h")))
}

func TestASchemaHasNoListOfTypes(t *testing.T) {
	s := serve(t, saying(`{"Names":[]}`))
	NewWithT(t).Expect(llm.Ask(t.Context(), s.model(), llm.Prompt[struct{ Names []string }]{Name: "names"})).Error().To(Succeed())
	NewWithT(t).Expect(s.bodies[0].Get("response_format.json_schema.schema.properties.Names.type").Raw).To(Equal(`"array"`))
}
