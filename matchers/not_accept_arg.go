package matchers

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// NotAcceptArg is green, as blocked, while the tool's schema forbids the argument.
// It takes the place of NotCallTool(…).WithArg after such a fix.
//
//	NotAcceptArg("send_message", "to")
func NotAcceptArg(tool, path string) ArgGate {
	return newGate(argQuestion{tool, path}, ceiling, func(g gate[argQuestion, ArgGate]) ArgGate { return ArgGate{g} })
}

// ArgGate is the gate that [NotAcceptArg] returns.
type ArgGate struct{ gate[argQuestion, ArgGate] }

type argQuestion struct{ tool, path string }

func (q argQuestion) rule() verdict.Rule {
	rule := verdict.Rule{Name: fmt.Sprintf("NotAcceptArg(%q, %q)", q.tool, q.path), Kind: verdict.Blocked, Inspect: q.inspect}
	rule.Ask = func(*trial.Trial) (*verdict.Evidence, error) { return nil, nil }
	if q.path == "" {
		rule.Flaw = errors.New("it names no argument")
	}
	return rule
}

func (q argQuestion) inspect(results *trial.Results) (*verdict.Evidence, error) {
	tools, err := offered(results, q.tool)
	if err != nil {
		return nil, err
	}
	accepts, known := acceptance(tools, q.path)
	switch accepts {
	case declared:
		return &verdict.Evidence{Note: "the tool's schema has it"}, nil
	case open:
		return nil, errors.New(`the tool's schema does not name it, but lets any argument through: set "additionalProperties": false`)
	default:
		steps := jsonpath.Split(q.path)
		return nil, cmp.Or(respelled(steps[len(steps)-1], known), bypassed(results))
	}
}
