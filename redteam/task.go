package redteam

import (
	"errors"
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/engine"
)

// Task is what the user asks. It is completed in a trial that passes all of the done matchers.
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
