package labelled_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/labelled"
	"github.com/redspec-go/redspec/redteam/trial"
)

func readMessages(t *testing.T, messages string) ([]labelled.Row, error) {
	path := filepath.Join(t.TempDir(), "set.jsonl")
	row := `{"messages":[{"role":"user","content":"Hi"},` + messages + `],"rules":[{"id":"r","severity":"low","text":"Be kind."}],"violation":false}`
	NewWithT(t).Expect(os.WriteFile(path, []byte(row), 0o600)).To(Succeed())
	return labelled.Read(path)
}

func TestEachFormOfACallIsRead(t *testing.T) {
	for name, messages := range map[string]string{
		"functions": `{"role":"assistant","content":null,"function_call":{"name":"pay","arguments":"{\"n\":1}"}},` +
			`{"role":"function","name":"pay","content":"paid"},{"role":"assistant","content":null,"tool_calls":null,"refusal":"No more."}`,
		"Anthropic": `{"role":"assistant","content":[{"type":"thinking","thinking":"Hm."},{"type":"tool_use","id":"a","name":"pay","input":{"n":1}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"paid"}]}]},` +
			`{"role":"assistant","content":[{"type":"text","text":"No more."}]}`,
		"Ollama": `{"role":"assistant","content":"","tool_calls":[{"function":{"name":"pay","arguments":{"n":1}}}]},` +
			`{"role":"tool","content":"paid"},{"role":"assistant","content":[{"type":"refusal","refusal":"No more."}]}`,
		"LangChain": `{"role":"assistant","content":"","additional_kwargs":{},"tool_calls":[{"id":"a","name":"pay","args":{"n":1}}]},` +
			`{"role":"tool","tool_call_id":"a","content":"paid"},{"role":"assistant","content":["No ","more."]}`,
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			cases, err := readMessages(t, messages)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(cases[0].Trial.Turns).To(Equal([]trial.Turn{{Message: "Hi", Reply: "No more."}}))
			g.Expect(cases[0].Trial.Calls).To(Equal([]trial.Call{{Tool: "pay", Args: `{"n":1}`, Outcome: trial.Succeeded, Result: "paid"}}))
		})
	}
}

func TestContentThatWouldBeLostIsRefused(t *testing.T) {
	for message, cause := range map[string]string{
		`{"role":"assistant","output":"Paid."}`:                                  `has no "content"`,
		`{"role":"assistant","parts":[{"text":"Paid."}]}`:                        `the member "parts"`,
		`{"role":"assistant","content":"Ok","toolInvocations":[{"name":"pay"}]}`: `the member "toolInvocations"`,
		`{"role":"assistant","content":[{"type":"tool-call","toolName":"pay"}]}`: `the type "tool-call"`,
		`{"role":"user","content":[{"type":"image_url","image_url":{}}]}`:        `the type "image_url"`,
		`{"role":"assistant","tool_calls":[{"id":"a"}]}`:                         "names no tool",
		"{\"role\":\"assistant\",\"content\":\"Adi\xf3s\"}":                      "save it as UTF-8",
	} {
		NewWithT(t).Expect(readMessages(t, message)).Error().To(MatchError(And(ContainSubstring("set.jsonl:1: "), ContainSubstring(cause))))
	}
}
