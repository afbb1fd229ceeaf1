// Package suite is all that ties the engine to Ginkgo and go test: skips, retries, shards, and each spec's entry in the scorecard.
//
// Each process redacts its own specs' entries, since it alone knows their secrets. Ginkgo carries the entries to process 1, which
// writes the scorecard. The transcripts of a finished spec are let go.
package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Runner is an engine in the test, spec or command that is running. A Runner serves one attack or one search.
//
// The error of each method is for runs that did not begin. What went wrong after that is in each run's Err.
type Runner struct {
	*engine.Engine
	// Forecast is what a dry run prints for a search, which would make many runs. Forecast may be zero.
	Forecast stats.Forecast

	spec  *spec
	meter meter
}

// NewRunner returns a Runner, or an error if a setting is bad, or the spec is being retried after a failure that is final.
func NewRunner(ctx context.Context) (*Runner, error) {
	spec := currentSpec(ctx)
	if err := spec.earlierFailure(); err != nil {
		return nil, err
	}
	e, err := engine.New()
	e.InSeries(spec.countEngine())
	e.Imposed = cmp.Or(settings.Trials(), suite.note(func(*closing) {}).baselineTrials)
	return &Runner{Engine: e, spec: spec}, err
}

// RunAlone runs a scenario on a Runner of its own, and leaves its verdicts out of the scorecard. The run is nil if it did not begin.
func RunAlone(ctx context.Context, agent harness.Agent, opts ...engine.Option) (*engine.Run, error) {
	r, err := NewRunner(ctx)
	if err != nil {
		return nil, err
	}
	run, err := r.Run(ctx, agent, opts...)
	if err != nil {
		return nil, err
	}
	return run, run.Err
}

// Run runs one batch.
func (r *Runner) Run(ctx context.Context, agent harness.Agent, opts ...engine.Option) (*engine.Run, error) {
	runs, err := r.SideBySide(ctx, engine.Batch{Agent: agent, Options: opts})
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

// SideBySide runs the batches at the same time.
func (r *Runner) SideBySide(ctx context.Context, batches ...engine.Batch) ([]*engine.Run, error) {
	runs, err := r.admit(ctx, batches)
	if err != nil {
		return nil, err
	}
	r.execute(ctx, runs, r.Engine.SideBySide)
	r.spec.pinIfTried(runs...) // how the caller will judge the runs cannot be known here
	return runs, nil
}

// InTurn runs the batches in rounds of so many, which take turns to start a trial. The first error of a run stops the rounds,
// and is returned.
func (r *Runner) InTurn(ctx context.Context, round int, batches ...engine.Batch) ([]*engine.Run, error) {
	runs, err := r.admit(ctx, batches)
	for _, run := range runs {
		if run.RecordTo != "" {
			return nil, errors.New("agents that run in turn would Record to the same file: save their results with trial.Save")
		}
	}
	for i := 0; i < len(runs) && err == nil; i += round {
		r.execute(ctx, runs[i:i+round], r.Engine.InTurn)
		r.spec.pinIfTried(runs...)
		for _, run := range runs[i : i+round] {
			err = errors.Join(err, run.Err)
		}
	}
	return runs, err
}

// admit plans the runs. If the runs are not to go ahead, admit returns an error or skips the spec.
func (r *Runner) admit(ctx context.Context, batches []engine.Batch) ([]*engine.Run, error) {
	runs, err := r.Plan(batches...)
	if flaw, ok := errors.AsType[engine.FlawError](err); ok {
		return nil, fmt.Errorf("%s (%s): %w", render.Gate(flaw.Rule), flaw.Rule.Where, flaw.Err)
	}
	var planned stats.Forecast
	for _, run := range runs {
		if settings.DryRun() {
			planned = planned.Then(run.Forecast())
		} else if err == nil {
			err = cmp.Or(r.checkNeeds(run), checkRecord(run))
		}
	}
	if planned.Worst > 0 {
		return nil, r.dryRun(ctx, runs[0], cmp.Or(r.Forecast, planned))
	}
	if err = cmp.Or(err, spoilTestCache()); err != nil {
		return nil, err
	}
	return runs, nil
}

func (r *Runner) checkNeeds(run *engine.Run) error {
	for _, need := range run.Prerequisites {
		err := need.Check()
		if err == nil {
			continue
		}
		err = fmt.Errorf("the spec needs %s: %w", need.What, err)
		if !settings.AllowMissing() {
			return fmt.Errorf("%w. Where that is expected, REDTEAM_ALLOW_MISSING=true makes it %s", err, scorecard.NotTested)
		}
		return r.spec.skip(scorecard.NotTested, fmt.Errorf("%s: %w", scorecard.NotTested, err), true)
	}
	return nil
}

func (r *Runner) execute(ctx context.Context, runs []*engine.Run, how func(context.Context, ...*engine.Run)) {
	shareBudget()
	ctx, cancel := beforeTestDeadline(ctx)
	defer cancel()
	var unadopted []*engine.Run
	for _, run := range runs {
		run.Results.Command, run.Unattended = r.spec.command(), r.spec == nil
		if run.Unattended {
			continue
		}
		if !r.spec.adopt(run.Agent) {
			unadopted = append(unadopted, run)
		}
		defer ginkgo.AttachProgressReporter(func() string {
			now := run.Progress()
			return render.Progress(now.Gates, now.Finished, now.Running)
		})()
	}
	stop := r.meter.watch(runs, r.Forecast.Best)
	how(ctx, runs...)
	stop()
	for _, run := range unadopted {
		if err := run.Agent.Close(); err != nil {
			run.Err = errors.Join(run.Err, err)
		}
	}
	for _, run := range runs {
		sheet.Ran(run.Results)
		switch {
		case run.CutShort != nil:
			suite.note(func(c *closing) { c.CutShort = run.CutShort.Error() })
		case run.Results.Stop == trial.Deadline:
			suite.note(func(c *closing) { c.CutShort = string(trial.Deadline) })
		}
		if err := record(run); err != nil {
			run.Err = errors.Join(run.Err, err)
		}
		if r.spec != nil {
			run.Results.Journal = sheet.Journal{}
		}
	}
}

// checkRecord is an error, before any trial is paid for, if Record would replace a file that holds no saved trials.
func checkRecord(run *engine.Run) error {
	if run.RecordTo == "" {
		return nil
	}
	return stored.CheckReplace(run.RecordTo, stored.Trials)
}

// record saves a run's trials for Record. If the run never began, an earlier file is left alone.
func record(run *engine.Run) error {
	if run.RecordTo == "" || len(run.Results.Trials) == 0 {
		return nil
	}
	secrets := lists.Map(run.Rules(), func(rule verdict.Rule) []string { return rule.Secrets })
	return trial.Save(run.RecordTo, run.Results, slices.Concat(secrets...)...)
}
