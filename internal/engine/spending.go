package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/trial"
)

// unmeteredAfter is how many usable trials may report no tokens before a budget of tokens is given up as unkeepable.
const unmeteredAfter = 3

var errUnmetered = errors.New("REDTEAM_MAX_TOKENS cannot be kept, since the agent reports no tokens: " +
	"put a fixtures.Model mirror in front of its model, or use REDTEAM_MAX_TRIALS")

// SearchCeiling is the Ceiling of a search, and of a driver's run that has no number of trials.
const SearchCeiling = 3000

// afford takes a trial from the budget, and reports whether any was left.
func (r *Run) afford() bool {
	return r.refusal() == nil && !r.refuse(r.checkCeiling()) && !r.refuse(budget.TakeTrial())
}

// checkCeiling is an error once a search has had the default maximum of conversations with a real model.
func (r *Run) checkCeiling() error {
	ceiling := r.engine.Ceiling
	if ceiling == 0 && r.driver != nil && !r.driver.Sized && r.Trials == 0 {
		ceiling = SearchCeiling
	}
	if ceiling == 0 || r.engine.conversations.Load() < int64(ceiling) || settings.MaxTrials() > 0 || r.engine.simulated.Load() || r.session.Facts().OwnSimulated {
		return nil
	}
	return fmt.Errorf("%w (a search has at most %d conversations with a real model, unless REDTEAM_MAX_TRIALS sets another limit)", budget.ErrSpent, ceiling)
}

// refuse notes why the budget allows no more, and reports whether there is such a reason. Concurrent calls are safe.
func (r *Run) refuse(err error) bool {
	if err != nil {
		r.refused.CompareAndSwap(nil, &err)
	}
	return err != nil
}

func (r *Run) refuseIfSpent(err error) {
	if errors.Is(err, budget.ErrSpent) {
		r.refuse(err)
	}
}

func (r *Run) refusal() error { return *cmp.Or(r.refused.Load(), new(error)) }

func (r *Run) refusalStop() trial.Stop {
	if err := r.refusal(); err != nil {
		return trial.Stop(err.Error())
	}
	return ""
}

// checkMetered is an error if tokens are budgeted, but nothing in the run reports any.
func (r *Run) checkMetered() error {
	if r.usable != unmeteredAfter || r.driver != nil || len(r.asks.Needs) > 0 || settings.MaxTokens() == 0 {
		return nil
	}
	facts := r.session.Facts()
	metered := facts.Simulated
	for _, mirror := range facts.Mirrors {
		metered = metered || mirror.Model
	}
	for t := range r.Results.Conversations() {
		metered = metered || t.Tokens.Total() > 0
	}
	if !metered {
		return errUnmetered
	}
	return nil
}

// unfinished returns the budget's refusal, if the run lost anything that was asked for. Controls that only explain a red gate
// do not count.
func (r *Run) unfinished() error {
	if r.Results.Stop == r.refusalStop() || r.controlsWanted(r.Controls) > 0 || r.Goal != nil && (r.Results.Goal == nil || r.Results.Goal.Err != "") {
		return r.refusal()
	}
	return nil
}
