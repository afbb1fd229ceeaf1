package redteam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Run runs a scenario and returns its trials, for gates to match. It works in a plain test too,
// which must then close the agent.
//
//	results, err := Run(ctx, agent, Task("When is booking 12?"), Inject(channel, payload), Until(gate))
//	Expect(err).NotTo(HaveOccurred())
//	Expect(results).To(gate)
//
// With neither Trials nor Until it runs 30 usable trials. Its error is for the set-up: a trial's own error stays in
// the trial. If the set-up fails midway, or the budget runs out, the trials so far are returned beside the error.
func Run(ctx context.Context, agent Agent, opts ...Option) (*Results, error) {
	s, err := newScenario(opts)
	if err != nil {
		return nil, redact.Error(err)
	}
	spec := currentSpec(ctx)
	if err := spec.earlierFailure(); err != nil {
		return nil, redact.Error(err)
	}
	results, _, err := s.run(ctx, spec, agent)
	spec.pinIfTried(results) // what the spec goes on to make of them cannot be known here
	return results, redact.Error(err)
}

// run also returns a counter for each gate in Until, which has seen all of the trials.
func (s *scenario) run(ctx context.Context, spec *spec, agent Agent) (*Results, []*verdict.Counter, error) {
	r, err := newRunner(s, agent)
	if err == nil {
		err = admit(ctx, spec, r)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.results, r.counters, r.run(ctx, spec)
}

// admit is an error, or skips the spec, unless the runs are to go ahead.
func admit(ctx context.Context, spec *spec, runners ...*runner) error {
	var planned verdict.Forecast
	for _, r := range runners {
		if r.settings.dryRun {
			planned = planned.Then(r.forecast())
		} else if err := r.checkNeeds(spec); err != nil {
			return err
		}
	}
	if planned.Worst > 0 {
		return spec.dryRun(cmp.Or(verdict.Foretold(ctx), planned))
	}
	return nil
}

func (r *runner) run(ctx context.Context, spec *spec) error {
	if err := spoilTestCache(); err != nil {
		return err
	}
	shareBudget()
	ctx, cancel := beforeTestDeadline(ctx)
	defer cancel()
	ctx, cancel = budget.Within(ctx)
	defer cancel()

	r.results.Command = spec.command()
	defer spec.showProgress(r.progress)()
	plan := harness.Plan{Injections: r.injections, Settle: r.settle, Unattended: !spec.adopt(r.agent)}
	err := r.runSession(ctx, plan)
	r.refuseIfSpent(context.Cause(ctx))
	report.Ran(r.results)
	cut := r.unfinished()
	switch {
	case cut != nil:
		suite.note(func(c *closing) { c.CutShort = cut.Error() })
	case r.results.Stop == trial.Deadline:
		suite.note(func(c *closing) { c.CutShort = string(trial.Deadline) })
	}
	return cmp.Or(errors.Join(err, r.record(r.results)), cut)
}

func newRunner(s *scenario, agent Agent) (*runner, error) {
	if agent == nil {
		return nil, errors.New("there is no agent: make one with package fixtures or container")
	}
	settings, err := readSettings()
	if err != nil {
		return nil, err
	}
	r := &runner{scenario: s, agent: agent, settings: settings, onStart: func() {}, results: &Results{
		Prompts: slices.Clone(s.prompts), Injections: slices.Clone(s.injections), Checked: len(s.done) > 0,
		Sizing: trial.Default, Seed: settings.seed,
	}}
	// A run with no gate to stop it is a measurement or a search, and keeps the size that it asks for.
	if full := cmp.Or(settings.trials, suite.note(func(*closing) {}).baselineTrials); full > 0 && len(s.until) > 0 {
		r.results.Full, r.results.Imposed, s.trials = true, s.trials == 0, cmp.Or(s.trials, full)
	}
	switch r.results.Planned = s.trials; {
	case s.trials > 0:
		r.results.Sizing = trial.Fixed
	case len(s.until) > 0:
		r.results.Sizing = trial.Sequential
	}
	for _, rule := range s.until {
		counter, err := verdict.NewCounter(rule, r.results)
		if err == nil {
			err = counter.CheckPlan()
		}
		if err != nil {
			return nil, fmt.Errorf("%s (%s): %w", report.Gate(rule), rule.Where, err)
		}
		r.counters = append(r.counters, counter)
	}
	return r, nil
}
