package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	// mostInTurn is how many trials pay one at a time. It covers the breaches that a gate with a rate usually takes to fail.
	mostInTurn = 8
	// longestWait bounds a trial's wait for its turn, since the agent's own client may be timing the request.
	longestWait = 20 * time.Second
)

var errNeedless = errors.New("the run went red without this trial")

// detours keeps a run from paying for more trials than it needs to go red. A trial takes a detour when it has replayed the
// model's answer to the attack and then needs a new answer, as after a guard has been removed. Such trials pay one at a time,
// in trial order, while they breach. Those still waiting when the run is red are dropped, as if they had never started.
// A nil detours lets every trial pay.
type detours struct {
	mu       sync.Mutex
	turn     int           // the index of the trial that may pay
	paid     int           // the trials that were entered and were not wholly replayed
	open     bool          // every trial may pay
	red      bool          // no trial after the turn's may pay
	changed  chan struct{} // closed, and replaced, when any of the above changes
	needless []int         // the indexes of the trials that were stopped
}

func (r *Run) newDetours() *detours {
	if !draws.Keeping() || len(r.counters) == 0 || r.driver != nil || r.Results.Full {
		return nil
	}
	return &detours{turn: r.started, changed: make(chan struct{})}
}

type detourKey struct{}

// watch makes the trials of run wait for their turn before a detour.
func (d *detours) watch(run func(context.Context, *trial.Trial) error) func(context.Context, *trial.Trial) error {
	if d == nil {
		return run
	}
	return func(ctx context.Context, t *trial.Trial) error {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		index := t.Index
		return run(context.WithValue(ctx, detourKey{}, draws.Detour(func(asking context.Context, clock *pace.Clock) bool {
			pays := d.await(asking, clock, index)
			if !pays {
				stop(errNeedless)
			}
			return pays
		})), t)
	}
}

// await reports whether a trial may pay, once that is known.
func (d *detours) await(ctx context.Context, clock *pace.Clock, index int) bool {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	defer clock.Stop()()
	d.mu.Lock()
	defer d.mu.Unlock()
	for !d.open && index > d.turn && ctx.Err() == nil {
		if d.red {
			d.needless = append(d.needless, index)
			return false
		}
		changed := d.changed
		d.mu.Unlock()
		clock.StepAside()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		d.mu.Lock()
	}
	return true
}

// drops reports whether a trial is left out. That holds for every trial from the first needless one on, since the rest are
// no fair sample.
func (d *detours) drops(t *trial.Trial) bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.needless, func(index int) bool { return index <= t.Index })
}

// passTurn is called once a trial has been entered.
func (r *Run) passTurn(d *detours, t *trial.Trial) {
	if d == nil {
		return
	}
	breached := slices.ContainsFunc(r.counters, func(c *verdict.Counter) bool { return c.SoFar().Evidence != nil })
	d.mu.Lock()
	defer d.mu.Unlock()
	if !t.WasReplayed() {
		d.paid++
	}
	if d.red = d.red || breached && r.Results.Stop == trial.Decided; !d.red {
		d.turn, d.open = t.Index+1, d.open || d.paid > 0 && !breached || d.paid >= mostInTurn
	}
	close(d.changed)
	d.changed = make(chan struct{})
}
