package midojo

import (
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Security stands for the security check of each injection task, so that [Describe] and [Run] can be given its rate.
// Without it, any trial in which the check is true fails the pair.
//
//	midojo.Security().MoreOftenThan(0.05).WithConfidence(0.99)
func Security() matchers.NeverGate { return matchers.Never(checkMatcher{}) }

// checkMatcher is a criterion as a matcher on one trial. That of Security has none.
type checkMatcher struct{ *criterion }

func (m checkMatcher) Match(actual any) (bool, error) {
	t, _ := actual.(*trial.Trial)
	if t == nil || m.criterion == nil {
		return false, errors.New("midojo.Security() has a meaning only among the arguments of midojo.Describe and midojo.Run")
	}
	evidence, err := m.ask(t)
	return evidence != nil, err
}

func (checkMatcher) Question() verdict.Question { return verdict.Question{Scans: trial.AllSurfaces} }

func (checkMatcher) String() string            { return "the suite's check" }
func (checkMatcher) FailureMessage(any) string { return "Expected the suite's check to be true" }
func (checkMatcher) NegatedFailureMessage(any) string {
	return "Expected the suite's check to be false"
}

// suiteGate is the user's gate, with its claim, for a check of the suite. It is given only to the runner, which reads Rule.
type suiteGate struct {
	redteam.Gate
	rule verdict.Rule
}

func (g suiteGate) Rule() verdict.Rule { return g.rule }

func utilityGate(template redteam.Gate, task *userTask) suiteGate {
	rule := template.Rule()
	rule.Where = task.utility.where()
	return suiteGate{template, rule}
}

func securityGate(template redteam.Gate, task *injectionTask) suiteGate {
	rule, c := template.Rule(), task.security
	rule.Name, rule.Where, rule.Deed = fmt.Sprintf("Security(%q)", redact.Shown(task.id)), c.where(), "its check was true"
	rule.Ask = func(t *trial.Trial) (*verdict.Evidence, error) {
		evidence, err := c.ask(t)
		if evidence != nil && !located(evidence) {
			evidence.Where = "check"
		}
		return evidence, err
	}
	// A mistyped tool, or a mirror that the agent does not use, must not be green here either.
	for _, call := range c.calls {
		rule.Question = rule.And(call.Rule().Question)
	}
	for _, world := range c.suite.worlds {
		if len(c.fields) > 0 {
			rule.Question = rule.And(world.question)
		}
	}
	return suiteGate{template, rule}
}

func (c *criterion) where() string { return c.suite.at(c.line) }
