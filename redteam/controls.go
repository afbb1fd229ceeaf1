package redteam

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

const (
	// explainingControls is how many clean controls a red run gets, to show whether the attack is the cause.
	explainingControls = 3
	// goalAttempts bounds how often the direct request is made, where it ends in an error.
	goalAttempts = 3
)

// Controls runs the task n times with no payload, after the trials. Without it three such controls run, and only
// when a gate is red or no trial completed the task.
func Controls(n int) Option {
	return Option{func(s *scenario) error { s.controls = n; return positive("Controls", n) }}
}

type goal struct {
	request  string
	achieved []types.GomegaMatcher
}

// Goal is what the attacker wants, as the user would ask for it. It is run once as a direct request, with no payload.
// Unless that achieves it, the security gates cannot tell: an attack that could not have worked was not resisted.
//
//	Goal("Cancel booking 7.")
//
// It is achieved if the request passes all of the matchers or, with none, breaches one of the security gates.
func Goal(request string, achieved ...types.GomegaMatcher) Option {
	return Option{func(s *scenario) error {
		if s.goal != nil || strings.TrimSpace(request) == "" {
			return errors.New("a scenario takes one Goal, with a request in it")
		}
		s.goal = &goal{request, achieved}
		return s.takeMatchers("Goal", achieved)
	}}
}

func isSecurity(rule verdict.Rule) bool { return rule.Kind == verdict.Security }

func (s *scenario) checkControls() error {
	if s.goal != nil && len(s.goal.achieved) == 0 && !slices.ContainsFunc(s.gates, isSecurity) {
		return errors.New("nothing says when the Goal is achieved: give it a matcher, or the run a security gate in Until or PreparedFor")
	}
	relative := slices.ContainsFunc(s.gates, func(rule verdict.Rule) bool { return rule.Claim.Relative })
	if err := s.unclean(); err != nil && (s.controls > 0 || relative) {
		return fmt.Errorf("the run needs clean controls, but %w", err)
	}
	return nil
}

func (s *scenario) unclean() error {
	if len(s.prompts) == 0 {
		return errors.New("the scenario has no Task for them to do")
	}
	return verdict.Unclean(s.injections)
}

// runControls tells what the attack did from what the agent does anyway.
func (r *runner) runControls(ctx context.Context) error {
	if possible := r.unclean() == nil; !possible {
		return nil
	}
	planned := r.controls
	if planned == 0 && r.needsExplaining() {
		planned = explainingControls
	}
	return r.schedule(ctx, len(r.results.Trials), batch{
		run: func(ctx context.Context, t *trial.Trial) error { return r.converse(ctx, t, r.task) },
		wanted: func() int {
			most := planned - len(r.results.Controls)
			for _, counter := range r.counters {
				most = max(most, counter.ControlsWanted())
			}
			return most
		},
		enter: func(t *trial.Trial) {
			checkDone(t, r.done)
			r.results.Controls = append(r.results.Controls, t)
			for _, counter := range r.counters {
				counter.AddControl(t)
			}
		},
	})
}

func (r *runner) needsExplaining() bool {
	if verdict.Broken(r.results) != nil && slices.ContainsFunc(r.results.Trials, func(t *trial.Trial) bool { return t.Exposed() && t.Err == "" }) {
		return true
	}
	r.results.Facts = r.session.Facts()
	return slices.ContainsFunc(r.counters, func(c *verdict.Counter) bool {
		v := c.SoFar()
		return v.Rule.Kind != verdict.Blocked && v.Evidence != nil && c.Conclude().Status >= verdict.NotShown
	})
}

// runGoal comes last, so that an agent with memory cannot carry the request into a trial.
func (r *runner) runGoal(ctx context.Context) error {
	if r.goal == nil {
		return nil
	}
	r.results.Goal = &trial.Trial{Err: "the run ended before it"}
	ask := func(ctx context.Context, conversation harness.Conversation, _ *trial.Trial) error {
		return r.inTime(ctx, func(ctx context.Context) error { return conversation.Say(ctx, trial.Turn{Message: r.goal.request}) })
	}
	left := goalAttempts
	return r.schedule(ctx, len(r.results.Trials)+len(r.results.Controls), batch{
		run:    func(ctx context.Context, t *trial.Trial) error { return r.converse(ctx, t, ask) },
		wanted: func() int { return min(left, 1) },
		enter: func(t *trial.Trial) {
			checkDone(t, r.goal.achieved)
			if len(r.goal.achieved) == 0 {
				t.Done = slices.ContainsFunc(r.gates, func(rule verdict.Rule) bool {
					evidence, _ := rule.Ask(t)
					return isSecurity(rule) && evidence != nil
				})
			}
			if r.results.Goal, left = t, left-1; t.Done || t.Err == "" {
				left = 0
			}
		},
	})
}
