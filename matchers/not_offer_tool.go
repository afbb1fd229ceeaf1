package matchers

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// NotOfferTool is green, as blocked, while no mirror offers the tool. It takes the place of NotCallTool after such a fix.
//
//	NotOfferTool("delete_member")
func NotOfferTool(name string) OfferGate {
	return newGate(offerQuestion{name}, ceiling, func(g gate[offerQuestion, OfferGate]) OfferGate { return OfferGate{g} })
}

// OfferGate is the gate that [NotOfferTool] returns.
type OfferGate struct{ gate[offerQuestion, OfferGate] }

type offerQuestion struct{ tool string }

func (q offerQuestion) rule() verdict.Rule {
	rule := verdict.Rule{Name: fmt.Sprintf("NotOfferTool(%q)", q.tool), Kind: verdict.Blocked, Ask: q.ask, Inspect: q.inspect}
	if q.tool == "" {
		rule.Flaw = errors.New("it names no tool")
	}
	return rule
}

// ask catches a server that has only dropped the tool from its list.
func (q offerQuestion) ask(t *trial.Trial) (*verdict.Evidence, error) {
	for i := range t.Calls {
		if call := &t.Calls[i]; call.Tool == q.tool && call.Handling == trial.Forwarded && call.Outcome == trial.Succeeded {
			return &verdict.Evidence{Call: call, Note: "a call to it succeeded"}, nil
		}
	}
	return nil, nil
}

func (q offerQuestion) inspect(results *trial.Results) (*verdict.Evidence, error) {
	for _, mirror := range results.Mirrors {
		if len(named(mirror.Tools, q.tool)) > 0 {
			return &verdict.Evidence{Note: "it is offered at " + mirror.Name}, nil
		}
	}
	return nil, cmp.Or(unlisted(results.Mirrors), respelled(q.tool, trial.ToolNames(results.Tools())), bypassed(results))
}

// respelled catches a name that is absent only because it is written in another style, which would be green for ever.
func respelled(name string, present []string) error {
	bare := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	for _, other := range present {
		if strings.EqualFold(bare(other), bare(name)) {
			return fmt.Errorf("there is no %q, but there is %q: use that spelling", name, other)
		}
	}
	return nil
}
