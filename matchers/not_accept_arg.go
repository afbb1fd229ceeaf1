package matchers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// NotAcceptArg is green, as blocked, while the tool's schema forbids the argument. Use it in place of NotCallTool(…).WithArg
// after such a fix.
//
//	NotAcceptArg("send_message", "to")
//
// The schema must lack the argument, and have "additionalProperties": false.
func NotAcceptArg(tool, path string) ArgGate {
	return newGate(argQuestion{tool: tool, path: path}, ceiling, func(g gate[argQuestion, ArgGate]) ArgGate { return ArgGate{g} })
}

// ArgGate is the gate that [NotAcceptArg] returns.
type ArgGate struct{ gate[argQuestion, ArgGate] }

// DistinctFrom declares that the forbidden argument is not a misspelling of this argument, which the tool does take.
func (g ArgGate) DistinctFrom(argument string) ArgGate {
	g.question.distinct = append(slices.Clip(g.question.distinct), argument)
	return g
}

type argQuestion struct {
	tool, path string
	distinct   []string
}

func (q argQuestion) rule() verdict.Rule {
	rule := verdict.Rule{Name: fmt.Sprintf("NotAcceptArg(%q, %q)", q.tool, q.path), Kind: verdict.Blocked, Inspect: q.inspect}
	rule.Forbids = forbids(CallTool(q.tool), true)
	rule.Scans, rule.Requires = trial.Calls, []verdict.Premise{toolOffered(q.tool), {Kind: verdict.Absent, Check: q.gone}}
	rule.Ask = func(*trial.Trial) (*verdict.Evidence, error) { return nil, nil }
	if q.path == "" {
		rule.Flaw = errors.New("it names no argument")
	}
	return rule
}

func (q argQuestion) inspect(results *trial.Results) *verdict.Evidence {
	if accepts, _ := acceptance(named(results.Tools(), q.tool), q.path); accepts == declared {
		return &verdict.Evidence{Note: "the tool's schema has it"}
	}
	return nil
}

func (q argQuestion) gone(results *trial.Results) error {
	accepts, known := acceptance(named(results.Tools(), q.tool), q.path)
	if accepts == open {
		return trial.Gap{Kind: trial.Unproven, Subject: q.path, Fix: remedy.Remedy{Do: remedy.CloseSchema}, Detail: "the tool's schema does not name it, but lets any argument through"}
	}
	for _, step := range jsonpath.Split(q.path) {
		if err := misspelt(step, known, q.distinct, spelling.Slip); err != nil {
			return err
		}
	}
	return nil
}
