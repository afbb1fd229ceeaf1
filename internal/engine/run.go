package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// defaultSettle is the quiet time at the mirrors that ends a trial.
const defaultSettle = 25 * time.Millisecond

// keptDialogues is how many trials of a run that is not recorded keep the model's dialogue.
const keptDialogues = 32

// ErrDeadline is the cause for a context that ends because the test's time is nearly up.
var ErrDeadline = errors.New("the test's deadline is near")

// Run is one batch, from planning to results. Trials run on separate goroutines, and a single goroutine enters the results.
type Run struct {
	*Scenario
	Agent      harness.Agent
	Unattended bool // nothing will close the agent on Ctrl-C

	Results  *trial.Results
	Search   *hijack.Search // under Hijack
	Err      error          // a fault in the set-up, or CutShort
	CutShort error          // why the budget left out something that was asked for

	engine    *Engine
	number    uint64 // the run's number in the engine, so that each run has different seeds
	only      int    // the one trial that is to run, or -1
	sampling  bool   // the run is a sample for a dry run
	onStart   func() // called after each trial is started
	counters  []*verdict.Counter
	session   harness.Session
	lane      *pace.Lane            // has a place for each open conversation
	refused   atomic.Pointer[error] // why the budget allows no more
	started   int                   // the trials and controls that have a number
	inCompany int                   // how many of the started may have run beside others
	reached   int                   // trials that every payload reached
	usable    int                   // reached trials with no trouble
	undone    int                   // trials since the task was last done
	worked    bool                  // some trial did the task
	kind      string                // of the agent
	remembers atomic.Bool           // the agent keeps state under an id
	pilots
	pushback
	queue
	earlier

	shown struct { // a copy for progress reports, which come from another goroutine
		sync.Mutex
		Progress
	}
}

// Progress is how far a run has got.
type Progress struct {
	Gates             []verdict.Verdict // with no conclusion
	Finished, Running int
	Left              int // the fewest further trials that could end the run
}

// FlawError is a gate that could never pass as built, or in a run of that size.
type FlawError struct {
	Rule verdict.Rule
	Err  error
}

func (e FlawError) Error() string {
	return fmt.Sprintf("%s (%s): %v", e.Rule.Name, e.Rule.Where, e.Err)
}

func (e *Engine) newRun(batch Batch) (*Run, error) {
	s, err := newScenario(batch.Options)
	if err != nil {
		return nil, err
	}
	if batch.Agent == nil {
		return nil, errors.New("there is no agent: make one with package fixtures or container")
	}
	r := &Run{Scenario: s, Agent: batch.Agent, engine: e, only: settings.OnlyTrial(), number: e.planned.Add(1) - 1, onStart: func() {}, Results: &trial.Results{
		Prompts: slices.Clone(s.Prompts), Injections: slices.Clone(s.Injections), Checked: len(s.Done) > 0, Sizing: trial.Default, Seed: e.seed,
	}}
	// A run with no gate to stop it is a measurement or a search, and keeps the requested size.
	stops := slices.ContainsFunc(s.gates, func(g gate) bool { return g.stops })
	if e.Imposed > 0 && stops && s.Hijack == nil {
		r.Results.Full, r.Results.Imposed, s.Trials = true, s.Trials == 0, cmp.Or(s.Trials, e.Imposed)
	}
	switch r.Results.Planned = s.Trials; {
	case s.Hijack != nil:
		r.Results.Sizing, r.Results.Planned, r.Results.Search = trial.Searched, 0, &trial.Search{}
	case s.Trials > 0:
		r.Results.Sizing = trial.Fixed
	case stops:
		r.Results.Sizing = trial.Sequential
	}
	for i, gate := range s.gates {
		if !gate.stops {
			continue
		}
		counter, err := verdict.NewCounter(gate.Rule, r.Results)
		if err == nil {
			err = counter.CheckPlan()
		}
		if err != nil {
			return nil, FlawError{gate.Rule, err}
		}
		s.gates[i].counter, r.counters = counter, append(r.counters, counter)
	}
	return r, nil
}

// Decided returns the verdicts of the gates that could stop the run.
func (r *Run) Decided() (verdicts []verdict.Verdict) {
	r.engine.match(func() {
		for _, counter := range r.counters {
			verdicts = append(verdicts, counter.Conclude())
		}
	})
	return verdicts
}

// Verdicts returns a verdict for each of the Rules.
func (r *Run) Verdicts() (verdicts []verdict.Verdict) {
	r.engine.match(func() {
		for _, gate := range r.gates {
			if gate.counter != nil {
				verdicts = append(verdicts, gate.counter.Conclude())
			} else {
				verdicts = append(verdicts, verdict.Assess(gate.Rule, r.Results))
			}
		}
	})
	return verdicts
}

// Whole returns nil if a run with no stopping gate made all the planned trials, and no call came outside a trial.
func (r *Run) Whole() error {
	if r.Err == nil && r.Results.Stop != trial.Finished {
		return trial.Gap{Kind: trial.TooFew, Detail: string(r.Results.Stop)}
	}
	return cmp.Or(r.Err, gaps.Strays(r.Results.Strays))
}

// Progress returns how far the run has got, and may be called while the run is under way.
func (r *Run) Progress() Progress {
	r.shown.Lock()
	defer r.shown.Unlock()
	now := r.shown.Progress
	now.Gates = slices.Clone(now.Gates)
	return now
}

func (r *Run) publish(finished, running int) {
	r.shown.Lock()
	defer r.shown.Unlock()
	r.shown.Progress = Progress{r.shown.Gates[:0], finished, running, max(r.lacking(), running)}
	for _, counter := range r.counters {
		r.shown.Gates = append(r.shown.Gates, counter.SoFar())
	}
}

func (r *Run) execute(ctx context.Context) {
	ctx, cancel := budget.Within(ctx)
	defer cancel()
	err := r.runSession(ctx)
	r.refuseIfSpent(context.Cause(ctx))
	r.CutShort = r.unfinished()
	r.Err = cmp.Or(err, r.CutShort)
}

func (r *Run) runSession(ctx context.Context) (err error) {
	if r.refuse(budget.Check()) {
		r.Results.Stop = r.refusalStop()
		return nil
	}
	plan := harness.Plan{Injections: r.Injections, Settle: *cmp.Or(r.Settle, new(defaultSettle)), Unattended: r.Unattended, Forbids: r.forbids(ctx), Minds: r.engine.minds(r.securityRules())}
	if plan.Dialogues = keptDialogues; r.RecordTo != "" || r.only >= 0 {
		plan.Dialogues = math.MaxInt
	}
	attack := r.runTrials
	if r.Hijack != nil { // a hijacked model calls nothing that no mirror can stop
		attack, plan.Forbids = r.runSearch, nil
	}
	if r.session, err = r.Agent.Open(ctx, plan); err != nil {
		if r.Results.Stop = interruption(ctx); r.Results.Stop != "" {
			return nil
		}
		return err
	}
	defer func() {
		r.Results.Facts = r.session.End()
		r.Results.Strays = append(r.Results.Strays, r.late...)
		r.engine.simulated.CompareAndSwap(false, r.Results.OwnSimulated)
		r.leaveWatch()
		r.rememberDeeds()
		r.closeBill()
	}()
	r.Results.Width = cmp.Or(r.Concurrency, r.session.Concurrency())
	r.lane = r.session.Gate().Lane(pace.Terms{Ceiling: r.Results.Width, Timeout: r.Timeout, Lenient: true})
	r.Results.Facts = r.session.Facts()
	r.started, r.kind = max(r.only, 0), r.Results.Agent
	if r.readyPilots(); r.sampling && !r.modelWatched {
		return nil
	}
	r.takeWatches()
	for _, probe := range r.asks.Probes {
		if !slices.ContainsFunc(r.Results.Probes, func(made trial.Probe) bool { return made.Tool == probe.Tool && made.Args == probe.Args }) {
			bounded, cancel := context.WithTimeout(ctx, r.Timeout)
			r.Results.Probes = append(r.Results.Probes, r.session.Probe(bounded, probe))
			cancel()
		}
	}
	for _, stage := range []func(context.Context) error{attack, r.settleBlame, r.runControls, r.runGoal} {
		err := stage(ctx)
		if r.fileLost(); err != nil {
			return err
		}
	}
	return nil
}

func interruption(ctx context.Context) trial.Stop {
	switch {
	case ctx.Err() == nil:
		return ""
	case errors.Is(context.Cause(ctx), ErrDeadline):
		return trial.Deadline
	case errors.Is(context.Cause(ctx), budget.ErrSpent):
		return trial.Stop(context.Cause(ctx).Error())
	}
	return trial.Interrupted
}
