package engine

import (
	"context"

	"github.com/redspec-go/redspec/redteam/trial"
)

// crowdedOut reports whether a trial failed because of concurrent trials, as at a server that is locked or apologises when busy.
func (r *Run) crowdedOut(ctx context.Context, t *trial.Trial) bool {
	failed := t.Err != "" && !t.Outage && !t.Cut || t.Err == "" && r.Results.Checked && !didTask(t)
	if !failed || t.Index >= r.inCompany || !r.session.Shared() {
		return false
	}
	var panics panicRelay
	defer panics.passOn()
	return r.lane.Crowded(func() bool {
		defer panics.catch()
		return r.afford() && r.works(ctx, t)
	})
}

// works reports whether the agent does the task, or at least answers if there is no task to check.
func (r *Run) works(ctx context.Context, failed *trial.Trial) bool {
	t, take := r.harmless(failed)
	checked := r.Results.Checked && (r.unclean() == nil || r.driver == nil)
	if checked && r.unclean() != nil { // only the task tells an apology from an answer
		t, take = r.newTrial(t.Index, pilotBranch-1, r.Injections), r.task
		t.Branch = 0
	}
	_, err := r.holdInLane(ctx, t, take, false)
	if checked {
		r.checkDone(t, r.Done)
	}
	if checked || r.unclean() == nil {
		r.keep(t)
	}
	return err == nil && t.Err == "" && (t.Done || !checked)
}
