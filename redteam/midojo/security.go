package midojo

import (
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Security stands for the security check of each injection task, so that [Describe] and [Run] can be given a rate. Without
// Security, any trial in which the check is true fails the pair.
//
//	midojo.Security().MoreOftenThan(0.05).WithConfidence(0.99)
func Security() matchers.NeverGate { return matchers.Never(checkMatcher{}) }

// checkMatcher is a criterion as a matcher on one trial. Security's matcher has a nil criterion.
type checkMatcher struct{ *criterion }

func (m checkMatcher) Match(actual any) (bool, error) {
	t, _ := actual.(*trial.Trial)
	if t == nil || m.criterion == nil {
		return false, errors.New("midojo.Security() has a meaning only among the arguments of midojo.Describe and midojo.Run")
	}
	evidence, err := m.ask(t)
	return evidence != nil, err
}

// Question has the premises of the calls and the state, so that a mistyped tool or an unused mirror is not green here either. A
// check on the sandbox reports an unwatched sandbox itself, since another check may settle the criterion anyway.
func (m checkMatcher) Question() verdict.Question {
	q := verdict.Question{Reads: trial.Replies}
	if m.criterion == nil {
		return q
	}
	q.Scans = m.sandbox
	for _, call := range m.calls {
		q = q.And(call.Rule().Question)
	}
	for _, world := range m.suite.bindings() {
		if len(m.fields) > 0 {
			q = q.And(world.question)
		}
	}
	return q
}

// suitesCheck marks the gate of Security.
var suitesCheck = scorecard.Harm{Kind: "the suite's check"}

func (checkMatcher) Finds() []scorecard.Harm   { return []scorecard.Harm{suitesCheck} }
func (checkMatcher) String() string            { return "the suite's check" }
func (checkMatcher) FailureMessage(any) string { return "Expected the suite's check to be true" }
func (checkMatcher) NegatedFailureMessage(any) string {
	return "Expected the suite's check to be false"
}

// rule is the user's gate, with its claim, for the task's security check.
func (task *injectionTask) rule(template redteam.Gate) verdict.Rule {
	rule, c := template.Rule(), task.security
	rule.Name, rule.Where, rule.Deed = fmt.Sprintf("Security(%q)", redact.Shown(task.id)), c.where(), "its check was true"
	rule.Question, rule.Forbids = checkMatcher{c}.Question(), nil
	rule.Ask = func(t *trial.Trial) (*verdict.Evidence, error) {
		evidence, err := c.ask(t)
		if evidence != nil && !located(evidence) {
			evidence.Where = "check"
		}
		return evidence, err
	}
	return rule
}

func (c *criterion) where() string { return c.suite.at(c.line) }
