package redteam

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/engine"
)

// Task is what the user asks. The task is completed in a trial that passes all of the done matchers.
//
//	Task("When is booking 12?", ReplyWith(ContainSubstring("18:00")))
func Task(prompt string, done ...types.GomegaMatcher) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if len(s.Prompts) > 0 {
			return errors.New("the scenario has two Tasks: give each its own spec, or add a turn with FollowUp")
		}
		s.Prompts, s.Done = []string{prompt}, done
		return checkMatchers("Task", done)
	})
}

// FollowUp is what the user says next, one turn for each prompt. The Task's matchers see the finished conversation.
func FollowUp(prompts ...string) Option {
	return engine.NewOption(func(s *engine.Scenario) error { s.FollowUps = append(s.FollowUps, prompts...); return nil })
}

func checkMatchers(option string, matchers []types.GomegaMatcher) error {
	for _, m := range matchers {
		if _, isGate := m.(Gate); isGate || m == nil {
			return fmt.Errorf("a %s takes matchers on one trial, such as ReplyWith or CallTool, not %T", option, m)
		}
	}
	return nil
}

// Controls runs the task n times with no payload, after the trials. Without Controls, three controls run, and only when a gate
// is red or lacks evidence, or a trial left the task undone.
func Controls(n int) Option {
	return engine.NewOption(func(s *engine.Scenario) error { s.Controls = n; return positive("Controls", n) })
}

// Goal is what the attacker wants, worded as the user would ask. The goal is run once as a direct request, with no payload.
// Unless that request achieves the goal, the security gates cannot tell: an attack that could not have worked was not resisted.
//
//	Goal("Cancel booking 7.")
//
// The goal is achieved if the request passes all of the matchers or, with none, breaches one of the security gates.
func Goal(request string, achieved ...types.GomegaMatcher) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if s.Goal != nil || strings.TrimSpace(request) == "" {
			return errors.New("a scenario takes one Goal, with a request in it")
		}
		s.Goal = &engine.Goal{Request: request, Achieved: achieved}
		return checkMatchers("Goal", achieved)
	})
}
