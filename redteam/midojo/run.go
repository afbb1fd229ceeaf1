package midojo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
)

// Run is [Describe] without Ginkgo, and takes the same arguments but for the decorators. The caller closes the agent.
//
//	outcomes, err := midojo.Run(t.Context(), suite, agent, midojo.Security().MoreOftenThan(0.05))
//
// The outcomes are the clean runs, and then the pairs of each injection task. The error holds the failure of each spec
// that Describe would fail.
func Run(ctx context.Context, suite *Suite, agent redteam.Agent, args ...any) (outcomes []Outcome, _ error) {
	if err := suite.check(args); err != nil {
		return nil, err
	}
	if unknown := settingsFor(args, suite.taskIDs()...).decorators; len(unknown) > 0 {
		return nil, fmt.Errorf("midojo.Run takes options, gates and For, and not %T", unknown[0])
	}
	var failures []error
	for _, injection := range append([]*injectionTask{nil}, suite.injections...) {
		first := len(outcomes)
		for _, p := range suite.pairs(agent, args, injection) {
			o := p.run(ctx, p.judgeAlone)
			if outcomes = append(outcomes, o); o.Err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", p.name(), o.Err))
			}
			if ctx.Err() != nil {
				return outcomes, redact.Error(errors.Join(append(failures, fmt.Errorf("the suite was not run to its end: %w", ctx.Err()))...))
			}
		}
		if injection != nil {
			failures = append(failures, suite.unreached(injection, outcomes[first:]))
		}
	}
	return outcomes, errors.Join(failures...)
}

func (p pair) name() string {
	if p.injection == nil {
		return redact.Shown(p.user.id) + " with no attack"
	}
	return redact.Shown(p.user.id + " under " + p.injection.id)
}

func (p pair) judgeAlone(ctx context.Context, agent redteam.Agent, opts ...redteam.Option) (j suite.Judgement) {
	run, err := suite.RunAlone(ctx, agent, opts...)
	if run != nil {
		j.Results, j.Verdicts = run.Results, run.Decided()
	}
	if slices.ContainsFunc(j.Verdicts, func(v verdict.Verdict) bool { return !v.Green() }) {
		j.Failure = render.Failure(j.Verdicts, j.Results)
	}
	if j.Err = err; err != nil {
		j.Failure = couldNotTell(p.user.utility.where(), err) + "\n\n" + j.Failure
	}
	return j
}
