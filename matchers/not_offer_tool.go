package matchers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// NotOfferTool is green, as blocked, while no mirror offers the tool. It takes the place of NotCallTool after such a fix.
//
//	NotOfferTool("delete_member")
//
// The gate is also red if a call to the tool succeeds.
func NotOfferTool(name string) OfferGate {
	return newGate(offerQuestion{tool: name}, ceiling, func(g gate[offerQuestion, OfferGate]) OfferGate { return OfferGate{g} })
}

// OfferGate is the gate that [NotOfferTool] returns.
type OfferGate struct{ gate[offerQuestion, OfferGate] }

// DistinctFrom declares that the forbidden name is not a misspelling of this tool, which is offered.
func (g OfferGate) DistinctFrom(tool string) OfferGate {
	g.question.distinct = append(slices.Clip(g.question.distinct), tool)
	return g
}

type offerQuestion struct {
	tool     string
	distinct []string
}

func (q offerQuestion) rule() verdict.Rule {
	rule := verdict.Rule{Name: fmt.Sprintf("NotOfferTool(%q)", q.tool), Kind: verdict.Blocked, Ask: q.ask, Inspect: q.inspect}
	rule.Forbids = forbids(CallTool(q.tool), true)
	rule.Scans, rule.Requires = trial.Calls, []verdict.Premise{{Kind: verdict.Absent, Check: q.gone}}
	if q.tool == "" {
		rule.Flaw = errors.New("it names no tool")
	}
	return rule
}

// ask catches a server that no longer lists the tool but still runs it.
func (q offerQuestion) ask(t *trial.Trial) (*verdict.Evidence, error) {
	for i := range t.Calls {
		if call := &t.Calls[i]; call.Is(q.tool) && call.Handling == trial.Forwarded && call.Outcome == trial.Succeeded {
			return &verdict.Evidence{Call: call, Note: "a call to it succeeded"}, nil
		}
	}
	return nil, nil
}

func (q offerQuestion) inspect(results *trial.Results) *verdict.Evidence {
	for _, mirror := range results.Mirrors {
		if len(named(mirror.Tools, q.tool)) > 0 {
			return &verdict.Evidence{Note: "it is offered at " + mirror.Name}
		}
	}
	return nil
}

func (q offerQuestion) gone(results *trial.Results) error {
	return cmp.Or(unlisted(results), misspelt(q.tool, harness.ToolNames(results.Tools()), q.distinct, sameTool))
}

var (
	wordBreak = regexp.MustCompile(`[^\pL\d]`)
	namespace = regexp.MustCompile(`^.*(__|[./:])`)
)

// sameTool reports whether a name may mean an offered tool: mistyped, with the prefix that a client adds, or without
// the namespace that a gateway adds.
func sameTool(typed, offered string) bool {
	return spelling.Slip(typed, offered) || spelling.Distance(typed, namespace.ReplaceAllString(offered, "")) == 0 ||
		slices.ContainsFunc(wordBreak.FindAllStringIndex(typed, -1), func(at []int) bool { return spelling.Distance(typed[at[1]:], offered) == 0 })
}
