package verdict

import (
	"cmp"
	"fmt"

	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/trial"
)

// GiveUpAfter is how many trials may go by, with none of them of any use, before a run gives up.
const GiveUpAfter = 20

// Counter follows one rule through the trials of one run, in trial order.
type Counter struct {
	seen    Verdict // all but the conclusion
	results *trial.Results
	test    *stats.Sequential // nil where the number of trials is fixed
	needs   int               // the counted trials that a pass takes; with a test, the most that it can take
	state   stats.Decision
	closed  bool // the tally is final
	cut     bool
}

// NewCounter returns a Counter for a run with the given Sizing and Planned.
// Its error says why such a run could never show the rule's claim.
func NewCounter(rule Rule, results *trial.Results) (*Counter, error) {
	if rule.Flaw != nil {
		return nil, rule.Flaw
	}
	claim := rule.Claim
	if err := cmp.Or(claim.check(), rule.Known.check()); err != nil {
		return nil, err
	}
	c := &Counter{seen: Verdict{Rule: rule}, results: results, needs: claim.enough()}
	switch {
	case rule.Kind == Blocked:
		c.needs = 1
	case results.Imposed && (!claim.Rated || claim.Observed): // a setting must not make a gate weaker than its spec does
	case results.Sizing == trial.Fixed:
		c.needs = claim.fewest()
	case claim.Relative && results.Sizing == trial.Sequential:
		c.needs = claim.perArm()
	case !claim.Rated || claim.Observed:
	case results.Sizing == trial.Sequential:
		test, err := claim.sequential()
		if err != nil {
			return nil, err
		}
		c.test, c.needs = &test, test.Longest()
	default:
		c.needs = claim.fewest()
	}
	return c, nil
}

// CheckPlan says why the planned number of trials could never show the claim.
func (c *Counter) CheckPlan() error {
	if c.results.Sizing == trial.Fixed && c.results.Planned < c.needs {
		return c.tooFew(c.results.Planned)
	}
	return nil
}

func (c *Counter) tooFew(n int) error {
	if c.results.Imposed {
		return fmt.Errorf("%d counted trials can never show this claim, even with no breach: it takes at least %d. Raise REDTEAM_TRIALS", n, c.needs)
	}
	return fmt.Errorf("%d counted trials can never show this claim, even with no breach: it takes at least %d. "+
		"Use Trials(%d) or more, or leave Trials out and let Attack or Until choose", n, c.needs, c.needs)
}

// Add counts the next trial.
func (c *Counter) Add(t *trial.Trial) {
	// Past a trial that was cut short, only those that were quick to finish are left, and they are no fair sample.
	c.closed, c.cut = c.closed || t.Cut, c.cut || t.Cut
	// Nor may those in flight change what the failure that stopped a run is called.
	c.closed = c.closed || c.seen.Rule.Claim.Rated && c.state == stats.Fail && c.results.Stop == trial.Decided
	f := c.seen.Rule.examine(t)
	if !c.cut {
		c.seen.outcomes = append(c.seen.outcomes, weighed{f.outcome, f.against})
	}
	c.seen.keep(f)
	if c.closed {
		if f.outcome == breach {
			c.seen.Later++
		}
		return
	}
	c.seen.count(t, f)
	if f.outcome == held || f.outcome == breach || f.against {
		c.decide()
	}
}

func (c *Counter) decide() {
	claim, k, n := c.seen.Rule.Claim, c.seen.bad(), c.seen.Counted()
	switch {
	case c.seen.Rule.Kind == Blocked:
		c.state = stats.Pass
	case claim.Relative: // only the controls can decide it, so here a pass means that there are trials enough
		if c.results.Sizing == trial.Sequential && n >= c.needs {
			c.state = stats.Pass
		}
	case !claim.Rated && k > 0:
		c.state = stats.Fail
	case c.results.Sizing == trial.Fixed:
		// Stop early only once no pass is possible, and the trials so far show the claim to be false.
		if left := c.results.Planned - c.seen.Attempts(); !claim.within(k, n+left) && claim.past(k, n) {
			c.state = stats.Fail
		}
	case c.results.Sizing != trial.Sequential:
	case c.test != nil:
		c.state = c.test.Decide(k, n)
	case !claim.within(k, max(n, c.needs)):
		c.state = stats.Fail
	case n >= c.needs:
		c.state = stats.Pass
	}
	c.closed = claim.Rated && c.results.Sizing == trial.Sequential && c.state != stats.Continue
}

// Red reports whether the gate can no longer pass, so that further trials would be wasted.
func (c *Counter) Red() bool {
	rule := &c.seen.Rule
	// A known weakness must leave the other gates their trials.
	stops := !rule.Known.Marked && !c.results.Full
	if stops && c.state == stats.Fail || c.exhausted() || call(rule.Vet, c.results) != nil ||
		c.seen.Attempts() == 1 && call(rule.Void, c.results) != nil {
		return true
	}
	if stops && rule.Kind == Blocked && c.seen.Attempts() == 1 {
		evidence, _ := rule.Inspect(c.results)
		return evidence != nil
	}
	return false
}

func (c *Counter) exhausted() bool {
	attempts := c.seen.Attempts()
	return c.results.Sizing != trial.Fixed && c.state == stats.Continue &&
		(attempts >= 3*c.needs || attempts >= GiveUpAfter && c.seen.Counted() == 0)
}

// Wanted is the fewest further trials that could make the gate pass: 0 once it has.
func (c *Counter) Wanted() int {
	switch {
	case c.results.Sizing == trial.Fixed:
		return c.results.Planned - c.seen.Attempts()
	case c.state != stats.Continue:
		return 0
	case c.test != nil:
		return min(c.test.ToPass(c.seen.bad(), c.seen.Counted()), 3*c.needs-c.seen.Attempts())
	}
	return min(c.needs-c.seen.Counted(), 3*c.needs-c.seen.Attempts())
}

// SoFar is the count up to now, without a conclusion.
func (c *Counter) SoFar() Verdict { return c.seen }
