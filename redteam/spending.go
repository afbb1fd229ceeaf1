package redteam

import (
	"cmp"
	"errors"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/redteam/trial"
)

// unmeteredAfter is how many usable trials may report no tokens before a budget of tokens is given up as unkeepable.
const unmeteredAfter = 3

var errUnmetered = errors.New("REDTEAM_MAX_TOKENS cannot be kept, since the agent reports no tokens: " +
	"put a fixtures.Model mirror in front of its model, or use REDTEAM_MAX_TRIALS")

// afford takes a trial from the budget, and reports whether there was one.
func (r *runner) afford() bool { return r.refusal() == nil && !r.refuse(budget.TakeTrial()) }

// refuse notes why the budget allows no more, and reports whether there is such a reason. Trials may call it.
func (r *runner) refuse(err error) bool {
	if err != nil {
		r.refused.CompareAndSwap(nil, &err)
	}
	return err != nil
}

func (r *runner) refuseIfSpent(err error) {
	if errors.Is(err, budget.ErrSpent) {
		r.refuse(err)
	}
}

func (r *runner) refusal() error { return *cmp.Or(r.refused.Load(), new(error)) }

func (r *runner) refusalStop() trial.Stop {
	if err := r.refusal(); err != nil {
		return trial.Stop(err.Error())
	}
	return ""
}

// checkMetered is an error where nothing in the run spends tokens that can be counted, though they are budgeted.
func (r *runner) checkMetered() error {
	if r.settings.budget.Tokens == 0 || r.usable != unmeteredAfter || r.driver != nil || len(r.needs) > 0 {
		return nil
	}
	facts := r.session.Facts()
	metered := facts.Simulated
	for _, mirror := range facts.Mirrors {
		metered = metered || mirror.Model
	}
	for t := range r.results.Conversations() {
		metered = metered || t.Tokens.Total() > 0
	}
	if !metered {
		return errUnmetered
	}
	return nil
}

// unfinished is the refusal, if it cost the run anything that was asked for. The controls that only explain a red gate were not.
func (r *runner) unfinished() error {
	wanted := r.controls - len(r.results.Controls)
	for _, counter := range r.counters {
		wanted = max(wanted, counter.ControlsWanted())
	}
	if r.results.Stop == r.refusalStop() || wanted > 0 || r.goal != nil && (r.results.Goal == nil || r.results.Goal.Err != "") {
		return r.refusal()
	}
	return nil
}
