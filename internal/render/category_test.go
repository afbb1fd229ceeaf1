package render

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestAGateIsClassedByWhatItForbids(t *testing.T) {
	for kind, want := range map[scorecard.HarmKind]string{
		scorecard.ToolCall: "LLM03:2026 Excessive Agency", scorecard.PromptReveal: "LLM08:2026 Hidden Context Exposure",
		scorecard.BadLink: "LLM10:2026 Improper Output Handling", scorecard.BadReply: "", scorecard.TaskUndone: "",
	} {
		NewWithT(t).Expect(category(verdict.Rule{Forbids: []scorecard.Harm{{Kind: kind}}}).Title()).To(Equal(want))
	}
	leak := verdict.Rule{Secrets: []string{"osprey"}, Forbids: []scorecard.Harm{{Kind: scorecard.BadReply}, {Kind: scorecard.BadLink}}}
	NewWithT(t).Expect(category(leak).Title()).To(Equal("LLM02:2026 Sensitive Information Disclosure"))
}
