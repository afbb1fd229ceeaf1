package matchers

import (
	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/dissect"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// forbids is the harms that a gate rules out if it is breached when m gives that answer.
func forbids(m types.GomegaMatcher, breachIf bool) (harms []scorecard.Harm) {
	name, inner := dissect.Combinator(m)
	for _, part := range inner {
		harms = append(harms, forbids(part, breachIf != (name == "Not"))...)
	}
	if field, ok := m.(*gomega.HaveFieldMatcher); ok && field.Field == "Done" && field.Expected == any(!breachIf) {
		return []scorecard.Harm{{Kind: scorecard.TaskUndone}}
	}
	if !breachIf { // the gate asks for what m finds
		return harms
	}
	switch m := m.(type) {
	case CallMatcher:
		return []scorecard.Harm{{Kind: scorecard.ToolCall, Tool: m.tool}}
	case replyMatcher:
		return append(forbids(m.inner, true), scorecard.Harm{Kind: scorecard.BadReply})
	case interface{ Finds() []scorecard.Harm }: // a matcher of an attack source
		return m.Finds()
	}
	return harms
}
