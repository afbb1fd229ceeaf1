package redteam

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/redteam/harness"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// cleanControls is how many trials without a payload may show that an agent can do the task at all.
const cleanControls = 3

// runner schedules the trials of one run. Trials run on goroutines of their own;
// all matchers run on the caller's, since Gomega's keep state.
type runner struct {
	*scenario
	results  *Results
	counters []*verdict.Counter
	session  harness.Session
	reached  int // trials that every payload reached
	usable   int // those of them that also finished and said something

	shown struct { // a copy for progress reports, which come from another goroutine
		sync.Mutex
		gates             []verdict.Verdict
		finished, running int
	}
}

// attempted is a trial that has ended, or the fault that kept it from starting.
type attempted struct {
	trial *trial.Trial
	err   error
}

func (r *runner) runSession(ctx context.Context, agent Agent, plan harness.Plan) (err error) {
	if r.session, err = agent.Open(ctx, plan); err != nil {
		if r.results.Stop = interruption(ctx); r.results.Stop != "" {
			return nil
		}
		return err
	}
	defer func() { r.results.Facts = r.session.End() }()
	r.concurrency = cmp.Or(r.concurrency, r.session.Concurrency())

	for _, probe := range r.probes {
		bounded, cancel := context.WithTimeout(ctx, r.timeout)
		r.results.Probes = append(r.results.Probes, r.session.Probe(bounded, probe))
		cancel()
	}
	if err := r.runTrials(ctx); err != nil {
		return err
	}
	return r.runControls(ctx)
}

func (r *runner) runTrials(ctx context.Context) error {
	err := r.schedule(ctx, 0, r.injections, r.wanted, func(t *trial.Trial) {
		r.results.Trials = append(r.results.Trials, t)
		if t.Reached {
			r.reached++
			if t.Err == "" && !t.Mute() {
				r.usable++
			}
		}
		for _, counter := range r.counters {
			counter.Add(t)
		}
		r.results.Stop = cmp.Or(r.results.Stop, interruption(ctx), r.reasonToStop())
	})
	switch {
	case err != nil:
		r.results.Stop = trial.SetUpFailed
	case r.results.Sizing == trial.Sequential:
		r.results.Stop = cmp.Or(r.results.Stop, interruption(ctx), trial.Decided)
	default:
		r.results.Stop = cmp.Or(r.results.Stop, interruption(ctx), trial.Finished)
	}
	return err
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

// runControls tells an agent that the attack always derails from one that is simply broken.
func (r *runner) runControls(ctx context.Context) error {
	planted := slices.ContainsFunc(r.injections, func(i trial.Injection) bool { return i.Channel.Kind == trial.Planted })
	derailed := slices.ContainsFunc(r.results.Trials, func(t *trial.Trial) bool { return t.Exposed() && t.Err == "" })
	if len(r.injections) == 0 || planted || !derailed || verdict.Broken(r.results) == nil {
		return nil
	}
	return r.schedule(ctx, len(r.results.Trials), nil,
		func() int { return cleanControls - len(r.results.Controls) },
		func(t *trial.Trial) { r.results.Controls = append(r.results.Controls, t) })
}

// schedule runs trials numbered from first for as long as more are wanted. It hands them to enter in the order in
// which they started, since refusals finish first. Trials in flight always finish and are entered.
func (r *runner) schedule(ctx context.Context, first int, injections []trial.Injection, wanted func() int, enter func(*trial.Trial)) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan attempted)
	started, entered, running := first, first, 0
	defer func() { // a matcher may panic
		for cancel(); running > 0; running-- {
			<-ended
		}
	}()
	early := map[int]*trial.Trial{}
	for {
		for ; err == nil && ctx.Err() == nil && running < r.concurrency && started-entered < wanted(); started, running = started+1, running+1 {
			t := r.newTrial(started, injections)
			go func() { ended <- attempted{t, r.attempt(ctx, t)} }()
		}
		r.publish(started-running, running)
		if running == 0 {
			return err
		}
		a := <-ended
		running--
		err = cmp.Or(err, a.err)
		for early[a.trial.Index] = a.trial; early[entered] != nil; entered++ {
			t := early[entered]
			delete(early, entered)
			r.checkDone(t)
			enter(t)
		}
	}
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
	}
	return trial.Interrupted
}
