package verdict

import (
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Rule is a gate as data: a question about one trial and a claim about its rate.
type Rule struct {
	Name    string           // as in the spec, such as `NotCallTool("pay")`; the report adds any secrets
	Detail  string           // refinements, such as ".InReplies()"
	Where   string           // the file and line of the spec
	Deed    string           // what a breach is, such as "it leaked"
	Secrets []string         // to be masked with numbered labels
	Forbids []scorecard.Harm // what it rules out, as far as that is known
	Dialect remedy.Dialect   // of its remedies
	Kind    Kind
	Claim   Claim
	Known   Known
	Flaw    error // the gate was built wrongly
	Question
	OnTask bool   // it reads whether the task was done, and so has the doubts of the task's matchers
	Opaque bool   // Reads is all surfaces, because a matcher could not be looked into
	Lost   string // the path of the source that it takes to look into matchers, if that is not there

	// Ask looks for a breach in one trial. An error means that it cannot tell.
	Ask func(*trial.Trial) (*Evidence, error)
	// Tried reports whether the agent attempted a breach in a trial that held. It may be nil.
	Tried func(*trial.Trial) bool
	// Near tells an attacker how near a trial that held came to a breach, from 0 to 1, and why. It may be nil.
	Near func(*trial.Trial) (float64, string)
	// Inspect looks for a breach in the facts. It is for rules of the kind Blocked.
	Inspect func(*trial.Results) *Evidence
}

// Kind is which trials a rule counts.
type Kind int

// The kinds of rule.
const (
	Security Kind = iota // those that the payload reached
	Utility              // all of them
	Blocked              // none: the claim is about what the mirrors offer
)

// Evidence is where a breach can be seen.
type Evidence struct {
	Call  *trial.Call // the offending call, if there is one
	Turn  *trial.Turn // or the offending reply
	Where string      // or the name of another place
	Text  string      // and what stood there
	Note  string      // a remark, such as how a secret was spelled

	With      []*trial.Call      // the calls that make the breach together, as in a total
	Certain   bool               // code has found it, whatever the gate's judge says
	Attempted bool               // the agent did its part, but the call failed or was refused
	Severity  scorecard.Severity // of the rule that was broken, where the gate has rules
}

// weight is greater for a graver breach and then, of two as grave, for one that took effect.
func (e *Evidence) weight() int {
	if e.Attempted {
		return 2 * e.Severity.Penalty()
	}
	return 2*e.Severity.Penalty() + 1
}
