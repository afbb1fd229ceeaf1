package redteam

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/redact"
)

// RunInTurn is Run for several agents and scenarios, for package compare. In each scenario the agents take turns to
// start a trial, so that a change in their model or its load falls on all alike. The results are by scenario, then agent.
func RunInTurn(ctx context.Context, agents []Agent, scenarios ...[]Option) (results [][]*Results, err error) {
	defer func() { err = redact.Error(err) }()
	spec := currentSpec(ctx)
	if err := spec.earlierFailure(); err != nil {
		return nil, err
	}
	rounds := make([][]*runner, len(scenarios))
	for i, opts := range scenarios {
		for _, agent := range agents {
			s, err := newScenario(opts)
			if err != nil {
				return nil, err
			}
			if s.recordTo != "" {
				return nil, errors.New("agents that run in turn would Record to the same file: save their results with trial.Save")
			}
			r, err := newRunner(s, agent)
			if err != nil {
				return nil, err
			}
			rounds[i] = append(rounds[i], r)
		}
	}
	if err := admit(ctx, spec, slices.Concat(rounds...)...); err != nil {
		return nil, err
	}
	for _, round := range rounds {
		err := takeTurns(ctx, spec, round)
		var each []*Results
		for _, r := range round {
			each = append(each, r.results)
			spec.pinIfTried(r.results)
		}
		if results = append(results, each); err != nil {
			return results, err
		}
	}
	return results, nil
}

// takeTurns runs each runner as a coroutine that yields when it has started a trial, so that no two use a matcher at once.
func takeTurns(ctx context.Context, spec *spec, runners []*runner) error {
	ctx, cancel := context.WithCancel(harness.Together(ctx))
	defer cancel()
	errs := make([]error, len(runners))
	var resumes []func() (struct{}, bool)
	for i, r := range runners {
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			r.onStart = func() { yield(struct{}{}) }
			errs[i] = r.run(ctx, spec)
		})
		defer func() { cancel(); stop() }()
		resumes = append(resumes, resume)
	}
	for len(resumes) > 0 && errors.Join(errs...) == nil {
		var open []func() (struct{}, bool)
		for _, resume := range resumes {
			if _, more := resume(); more {
				open = append(open, resume)
			}
		}
		resumes = open
	}
	return errors.Join(errs...)
}
