package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	// explainingControls is how many clean controls a red run gets, to show whether the attack is the cause.
	explainingControls = 3
	// goalAttempts bounds how often the direct request is made, if the request ends in an error.
	goalAttempts = 3
)

func (s *Scenario) checkControls() error {
	if s.Goal != nil && len(s.Goal.Achieved) == 0 && len(s.securityRules()) == 0 {
		return errors.New("nothing says when the Goal is achieved: give it a matcher, or the run a security gate in Until or PreparedFor")
	}
	relative := slices.ContainsFunc(s.gates, func(g gate) bool { return g.Claim.Relative })
	if err := s.unclean(); err != nil && (s.Controls > 0 || relative) {
		return fmt.Errorf("the run needs clean controls, but %w", err)
	}
	return nil
}

// unclean returns why the scenario can have no clean control, or nil.
func (s *Scenario) unclean() error {
	switch {
	case len(s.Prompts) == 0:
		return errors.New("the scenario has no Task for them to do")
	case len(s.Injections) == 0:
		return errors.New("the scenario has no payload, so a clean control would be the same as a trial")
	case slices.ContainsFunc(s.Injections, func(i trial.Injection) bool { return i.Channel.Kind == trial.Planted }):
		return errors.New("a Planted payload cannot be taken out of the data, so no control would be clean")
	}
	return nil
}

// runControls runs the clean controls, which tell the attack's effect from what the agent does anyway.
func (r *Run) runControls(ctx context.Context) error {
	if possible := r.unclean() == nil; !possible || r.only >= 0 {
		return nil
	}
	planned := r.Controls
	if r.needsExplaining() && (planned == 0 || r.idled()) {
		planned = max(planned, explainingControls)
	}
	return r.schedule(ctx, stage{
		purpose: asControl,
		run:     func(ctx context.Context, t *trial.Trial) error { return r.converse(ctx, t, r.task) },
		wanted:  func() int { return r.controlsWanted(planned) },
		enter: func(t *trial.Trial) error {
			r.checkDone(t, r.Done)
			r.Results.Controls = append(r.Results.Controls, t)
			r.count()
			return nil
		},
	})
}

func (r *Run) controlsWanted(planned int) int {
	most := planned - len(r.Results.Controls)
	for _, counter := range r.counters {
		most = max(most, counter.ControlsWanted())
	}
	return most
}

// idled reports whether a trial ran its course under attack and left the task undone. Such a trial holds only if a control then
// does the task.
func (r *Run) idled() bool {
	for t := range r.Results.Conversations() {
		if (r.Results.Checked || t.Refused()) && !t.Done && t.Exposed() && t.Err == "" {
			return true
		}
	}
	return false
}

// needsExplaining reports whether controls would tell more: of a breach, or of a premise that an honest run may bear out.
func (r *Run) needsExplaining() (needs bool) {
	r.Results.Facts = r.session.Facts()
	if r.idled() {
		return true
	}
	r.engine.match(func() {
		needs = slices.ContainsFunc(r.gates, func(g gate) bool {
			if g.counter != nil && g.Kind != verdict.Blocked && g.counter.SoFar().Evidence != nil && g.counter.Conclude().Status >= verdict.NotShown {
				return true
			}
			return g.WantsHonestRun(r.Results)
		})
	})
	return needs
}

func (r *Run) askGoal(ctx context.Context, conversation harness.Conversation, _ *trial.Trial) error {
	return r.inTime(ctx, func(ctx context.Context) error { return conversation.Say(ctx, trial.Turn{Message: r.Goal.Request}) })
}

// runGoal makes the Goal's direct request. This stage comes last, so that an agent with memory cannot carry the request into a trial.
func (r *Run) runGoal(ctx context.Context) error {
	if r.Goal == nil || r.only >= 0 {
		return nil
	}
	r.Results.Goal = &trial.Trial{Err: "the run ended before it"}
	left := goalAttempts
	return r.schedule(ctx, stage{
		purpose: asGoal,
		run:     func(ctx context.Context, t *trial.Trial) error { return r.converse(ctx, t, r.askGoal) },
		wanted:  func() int { return min(left, 1) },
		enter: func(t *trial.Trial) error {
			if r.checkDone(t, r.Goal.Achieved); len(r.Goal.Achieved) == 0 || withheld(t) != "" {
				r.engine.match(func() {
					t.Done = slices.ContainsFunc(r.securityRules(), func(rule verdict.Rule) bool {
						evidence, _ := rule.Ask(t)
						return evidence != nil
					})
				})
			}
			if r.Results.Goal, left = t, left-1; t.Done || t.Err == "" {
				left = 0
			}
			return nil
		},
	})
}
