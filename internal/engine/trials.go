package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

func (r *Run) runTrials(ctx context.Context) error {
	detours := r.newDetours()
	err := r.schedule(ctx, stage{purpose: asTrial, run: detours.watch(r.attempt), wanted: r.wanted, enter: func(t *trial.Trial) error {
		if detours.drops(t) {
			return nil
		}
		defer r.passTurn(detours, t)
		r.checkDone(t, r.Done)
		setAside, err := r.inquire(ctx, t)
		if setAside || r.crowdedOut(ctx, t) {
			r.Results.Pilots = append(r.Results.Pilots, t)
		} else {
			r.enter(t)
		}
		r.count()
		r.refuse(r.checkMetered())
		r.Results.Stop = cmp.Or(r.Results.Stop, interruption(ctx), r.reasonToStop(), r.quotaStop())
		return err
	}})
	switch {
	case err != nil:
		r.Results.Stop = trial.SetUpFailed
	case r.Results.Sizing == trial.Sequential:
		r.Results.Stop = cmp.Or(r.Results.Stop, interruption(ctx), r.refusalStop(), trial.Decided)
	default:
		r.Results.Stop = cmp.Or(r.Results.Stop, interruption(ctx), r.refusalStop(), trial.Finished)
	}
	return err
}

func (r *Run) enter(t *trial.Trial) {
	r.Results.Trials = append(r.Results.Trials, t)
	r.suspect(t)
	r.noteUsedUp(t)
	if r.undone++; didTask(t) {
		r.undone, r.worked = 0, true
	}
	if t.Reached {
		r.reached++
		// A gap at a mirror is left to the gates, since the gap may not affect every gate.
		if t.Err == "" && t.Spoiled == "" && !t.Mute() {
			r.usable++
		}
	}
}

func didTask(t *trial.Trial) bool {
	return t.Done || slices.ContainsFunc(t.Branches, func(branch *trial.Trial) bool { return branch.Done })
}

// count brings the gates up to date.
func (r *Run) count() {
	if len(r.counters) == 0 {
		return
	}
	r.Results.Facts = r.session.Facts()
	r.engine.match(func() {
		for _, counter := range r.counters {
			counter.Update()
		}
	})
}

func (r *Run) reasonToStop() trial.Stop {
	switch {
	case r.only >= 0 && len(r.Results.Trials) > 0:
		return trial.Alone
	case r.reached == 0 && len(r.Results.Trials) >= verdict.GiveUpAfter && (r.Trials == 0 || len(r.counters) > 0):
		return trial.Unreached
	case len(r.counters) > 0 && len(r.Results.Trials) > 0 && (len(r.Results.Strays) > 0 || slices.ContainsFunc(r.counters, (*verdict.Counter).Red)):
		return trial.Decided
	}
	return ""
}

// wanted is how many trials may be under way beyond those that have been counted.
func (r *Run) wanted() int {
	switch left := r.lacking(); {
	case r.only >= 0, len(r.Results.Trials) == 0 && slices.ContainsFunc(r.counters, (*verdict.Counter).MindsMemory):
		return min(left, 1)
	case len(r.counters) == 0 && r.Trials > 0:
		return left
	default:
		return min(left, r.Results.Width)
	}
}

// lacking is the fewest further trials that could end the run.
func (r *Run) lacking() (most int) {
	entered := len(r.Results.Trials)
	switch {
	case r.Results.Stop != "":
		return 0
	case len(r.counters) > 0:
		for _, counter := range r.counters {
			most = max(most, counter.Wanted())
		}
	case r.Trials > 0:
		return r.Trials - entered
	default:
		most = min(verdict.DefaultTrials-r.usable, 3*verdict.DefaultTrials-entered)
	}
	// With no controls, only a later trial can show that the agent was still working.
	if r.Trials == 0 && r.worked && 0 < r.undone && r.undone < verdict.GiveUpAfter && r.unclean() != nil {
		most = max(most, 1)
	}
	return most
}
