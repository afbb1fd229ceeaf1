package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redspec-go/redspec/redteam/trial"
)

// leastQueue is how much longer than three sound conversations a failure must take, to suggest a queue.
const leastQueue = 250 * time.Millisecond

// queue is what suggests that an agent's own client gives up on a model that serves a few at a time.
type queue struct {
	alone  atomic.Int64 // how long the first conversation that worked took
	queued sync.Map     // the trials that failed only after much longer
}

// noteTime takes in a conversation that has ended. The width already allows for those that meet the TrialTimeout.
func (q *queue) noteTime(t *trial.Trial, took, timeout time.Duration) {
	if alone := time.Duration(q.alone.Load()); t.Err == "" {
		q.alone.CompareAndSwap(0, int64(took))
	} else if alone > 0 && took > 3*alone+leastQueue && took < timeout/2 && !t.Cut {
		q.queued.Store(t, true)
	}
}

// crowdedOut reports whether a trial failed because of concurrent trials, as at a server that is locked or apologises when busy.
func (r *Run) crowdedOut(ctx context.Context, t *trial.Trial) bool {
	failed := t.Err != "" && !t.Outage && !t.Cut || t.Err == "" && r.Results.Checked && !didTask(t)
	_, queued := r.queued.LoadAndDelete(t)
	if t.Index >= r.inCompany || !queued && (!failed || !r.session.Shared()) {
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
