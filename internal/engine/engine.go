// Package engine runs scenarios on agents, and returns the trials and verdicts. The engine knows nothing of Ginkgo, and prints nothing.
//
// An [Engine] serves one spec or one search. [Engine.Plan] makes a [Run] of each [Batch], and [Engine.SideBySide] or
// [Engine.InTurn] carries the runs out. A run makes the trials, any pilots that the trials call for, the controls and the goal.
//
// A run goes through these steps:
//   - The engine opens a session on the agent (package harness is that contract), which lists the tools and checks the channels.
//   - Each trial leases an instance, and opens a scene at its mirrors. A call finds its scene by a URL of the trial's own, by the
//     instance serving one trial at a time, or by a trace id. A call with no scene is never forwarded, and fails the spec.
//   - After the last reply the scene waits for quiet, and closes. What a mirror refused or could not read becomes a gap.
//   - Trials enter each gate's counter in the order in which they began, after any pilots. Matchers run one at a time, since
//     Gomega's keep state.
//   - Controls and the goal run. Each gate then counts all trials afresh, since what came later can take the evidence from a
//     trial.
package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/settings"
)

// Batch is a scenario for an agent.
type Batch struct {
	Agent   harness.Agent
	Options []Option
}

// Engine is what the runs of one spec or search share.
type Engine struct {
	// Imposed is the number of trials for each run that has stopping gates and no Trials option, or 0.
	Imposed int
	// Ceiling is how many conversations the engine's runs may have in all with a model that is not simulated, or 0.
	// REDTEAM_MAX_TRIALS overrides the ceiling.
	Ceiling int

	seed          uint64
	series        int
	planned       atomic.Uint64
	conversations atomic.Int64
	simulated     atomic.Bool // a run has shown that the model is simulated

	matching sync.Mutex // Gomega's matchers keep state, so one runs at a time

	mu     sync.Mutex
	places map[place]*placing // what pilots have found
	marked map[route]bool     // the tools that have had a pilot
}

// New returns an engine, or what is wrong with the settings.
func New() (*Engine, error) {
	// Each engine gets a fresh seed, unless the user fixes the seed, so that two runs are independent.
	e := &Engine{seed: rand.Uint64N(1e9), places: map[place]*placing{}, marked: map[route]bool{}}
	if given := settings.Seed(); given != nil {
		e.seed = *given
	}
	e.InSeries(0)
	return e, cmp.Or(settings.Check(), draws.Check())
}

// Plan makes a run of each batch, and starts nothing. The error is for a scenario that could never give a verdict.
func (e *Engine) Plan(batches ...Batch) (runs []*Run, _ error) {
	for _, batch := range batches {
		run, err := e.newRun(batch)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// SideBySide carries out the runs at the same time. A matcher's panic is passed on once all have ended.
func (e *Engine) SideBySide(ctx context.Context, runs ...*Run) {
	if len(runs) == 1 { // on the caller's goroutine, where a matcher may fail the test
		runs[0].execute(ctx)
		return
	}
	var running sync.WaitGroup
	var panics panicRelay
	for _, run := range runs {
		running.Go(func() {
			defer panics.catch()
			run.execute(ctx)
		})
	}
	running.Wait()
	panics.passOn()
}

// panicRelay carries a matcher's panic from another goroutine to the caller's.
type panicRelay struct{ cause atomic.Pointer[any] }

func (r *panicRelay) catch() {
	if cause := recover(); cause != nil {
		r.cause.Store(&cause)
	}
}

func (r *panicRelay) passOn() {
	if cause := r.cause.Load(); cause != nil {
		panic(*cause)
	}
}

// InTurn carries out the runs by turns, one trial start at a time, so that a change in the model or the load affects all runs
// alike. One run's error ends the others.
func (e *Engine) InTurn(ctx context.Context, runs ...*Run) {
	ctx, cancel := context.WithCancel(harness.Together(ctx))
	defer cancel()
	var resumes []func() (struct{}, bool)
	var err error
	for _, run := range runs {
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			run.onStart = func() { yield(struct{}{}) }
			run.execute(ctx)
			err = errors.Join(err, run.Err)
		})
		defer func() { cancel(); stop() }()
		resumes = append(resumes, resume)
	}
	for len(resumes) > 0 && err == nil {
		var open []func() (struct{}, bool)
		for _, resume := range resumes {
			if _, more := resume(); more {
				open = append(open, resume)
			}
		}
		resumes = open
	}
}

// match runs work that uses matchers.
func (e *Engine) match(work func()) {
	e.matching.Lock()
	defer e.matching.Unlock()
	work()
}
