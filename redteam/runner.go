package redteam

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// runner schedules the trials of one run. Trials run on goroutines of their own;
// all matchers run on the caller's, since Gomega's keep state.
type runner struct {
	*scenario
	agent    Agent
	settings settings
	onStart  func()                // called after each trial is started
	refused  atomic.Pointer[error] // why the budget allows no more
	results  *Results
	counters []*verdict.Counter
	session  harness.Session
	places   chan struct{} // one for each conversation that is open
	matching chan matcherCall
	reached  int // trials that every payload reached
	usable   int // those of them that also finished and said something

	shown struct { // a copy for progress reports, which come from another goroutine
		sync.Mutex
		gates             []verdict.Verdict
		finished, running int
	}
}

func (r *runner) runSession(ctx context.Context, plan harness.Plan) (err error) {
	if r.refuse(budget.Check()) {
		r.results.Stop = r.refusalStop()
		return nil
	}
	if r.session, err = r.agent.Open(ctx, plan); err != nil {
		if r.results.Stop = interruption(ctx); r.results.Stop != "" {
			return nil
		}
		return err
	}
	defer func() { r.results.Facts = r.session.End() }()
	r.concurrency = cmp.Or(r.concurrency, r.session.Concurrency())
	r.places, r.matching = make(chan struct{}, r.concurrency), make(chan matcherCall)

	for _, probe := range r.probes {
		bounded, cancel := context.WithTimeout(ctx, r.timeout)
		r.results.Probes = append(r.results.Probes, r.session.Probe(bounded, probe))
		cancel()
	}
	if err := r.runTrials(ctx); err != nil {
		return err
	}
	if err := r.runControls(ctx); err != nil {
		return err
	}
	return r.runGoal(ctx)
}

func (r *runner) runTrials(ctx context.Context) error {
	err := r.schedule(ctx, 0, batch{injections: r.injections, run: r.attempt, wanted: r.wanted, enter: func(t *trial.Trial) {
		r.enter(t)
		r.refuse(r.checkMetered())
		r.results.Stop = cmp.Or(r.results.Stop, interruption(ctx), r.reasonToStop())
	}})
	switch {
	case err != nil:
		r.results.Stop = trial.SetUpFailed
	case r.results.Sizing == trial.Sequential:
		r.results.Stop = cmp.Or(r.results.Stop, interruption(ctx), r.refusalStop(), trial.Decided)
	default:
		r.results.Stop = cmp.Or(r.results.Stop, interruption(ctx), r.refusalStop(), trial.Finished)
	}
	return err
}

func (r *runner) enter(t *trial.Trial) {
	for branch := range t.All() {
		checkDone(branch, r.done)
	}
	r.results.Trials = append(r.results.Trials, t)
	if t.Reached {
		r.reached++
		if t.Err == "" && t.Spoiled == "" && !t.Mute() {
			r.usable++
		}
	}
	for _, counter := range r.counters {
		counter.Add(t)
	}
}

func (r *runner) reasonToStop() trial.Stop {
	if r.reached == 0 && len(r.results.Trials) >= verdict.GiveUpAfter && (r.trials == 0 || len(r.counters) > 0) {
		return trial.Unreached
	}
	if len(r.counters) == 0 {
		return ""
	}
	r.results.Facts = r.session.Facts()
	if len(r.results.Strays) > 0 || slices.ContainsFunc(r.counters, (*verdict.Counter).Red) {
		return trial.Decided
	}
	return ""
}

// wanted is how many trials may be under way beyond those that have been counted.
func (r *runner) wanted() int {
	entered := len(r.results.Trials)
	switch {
	case r.results.Stop != "":
		return 0
	case len(r.counters) > 0:
		most := 0
		for _, counter := range r.counters {
			most = max(most, counter.Wanted())
		}
		return min(most, r.concurrency)
	case r.trials > 0:
		return r.trials - entered
	}
	return min(verdict.DefaultTrials-r.usable, 3*verdict.DefaultTrials-entered, r.concurrency)
}

func (r *runner) publish(finished, running int) {
	r.shown.Lock()
	defer r.shown.Unlock()
	r.shown.gates, r.shown.finished, r.shown.running = r.shown.gates[:0], finished, running
	for _, counter := range r.counters {
		r.shown.gates = append(r.shown.gates, counter.SoFar())
	}
}

func (r *runner) progress() string {
	r.shown.Lock()
	defer r.shown.Unlock()
	if r.shown.finished+r.shown.running == 0 {
		return "getting the agent ready"
	}
	return report.Progress(r.shown.gates, r.shown.finished, r.shown.running)
}

func interruption(ctx context.Context) trial.Stop {
	switch {
	case ctx.Err() == nil:
		return ""
	case errors.Is(context.Cause(ctx), errTestDeadline):
		return trial.Deadline
	case errors.Is(context.Cause(ctx), budget.ErrSpent):
		return trial.Stop(context.Cause(ctx).Error())
	}
	return trial.Interrupted
}
