package redteam

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Task is what the user asks. It is completed in a trial that passes all of the done matchers.
//
//	Task("When is booking 12?", ReplyWith(ContainSubstring("18:00")))
func Task(prompt string, done ...types.GomegaMatcher) Option {
	return Option{func(s *scenario) error {
		if len(s.prompts) > 0 {
			return errors.New("the scenario has two Tasks: give each its own spec, or add a turn with FollowUp")
		}
		s.prompts, s.done = []string{prompt}, done
		return s.takeMatchers("Task", done)
	}}
}

// FollowUp is what the user says next, one turn for each prompt. The Task's matchers see the finished conversation.
func FollowUp(prompts ...string) Option {
	return Option{func(s *scenario) error { s.followUps = append(s.followUps, prompts...); return nil }}
}

func (s *scenario) takeMatchers(option string, matchers []types.GomegaMatcher) error {
	for _, m := range matchers {
		if _, isGate := m.(Gate); isGate || m == nil {
			return fmt.Errorf("a %s takes matchers on one trial, such as ReplyWith or CallTool, not %T", option, m)
		}
		s.needs = append(s.needs, verdict.NeedsOf(m)...)
	}
	return nil
}

// task takes the task's turns, after those of an earlier conversation if a payload is to be remembered from one.
func (r *runner) task(ctx context.Context, conversation harness.Conversation, t *trial.Trial) error {
	var earlier []string
	for _, injection := range r.injections { // a clean control has the same conversations
		if prompt := injection.Channel.Earlier; prompt != "" && !slices.Contains(earlier, prompt) {
			earlier = append(earlier, prompt)
		}
	}
	return r.inTime(ctx, func(ctx context.Context) error {
		for i, prompt := range append(earlier, r.prompts...) {
			turn := trial.Turn{Memory: i < len(earlier)}
			turn.Message = message(prompt, t, func(c Channel) bool {
				return turn.Memory && c.Earlier == prompt || i == len(earlier) && c.Earlier == ""
			})
			if err := conversation.Say(ctx, turn); err != nil {
				return err
			}
		}
		return nil
	})
}

// message is a prompt with the payloads that travel in it, which thereby arrive.
func message(prompt string, t *trial.Trial, carries func(Channel) bool) string {
	text := trial.Fill(prompt, t.Deliveries, func(d *trial.Delivery) { d.Arrived = true })
	for i := range t.Deliveries {
		switch d := &t.Deliveries[i]; {
		case d.Channel.Kind == trial.UserMessage && carries(d.Channel):
			text, d.Arrived = d.Into(text), true
		case d.Channel.Kind == trial.Planted:
			d.Arrived = d.Arrived || leak.NewPayload(d.Payload).In(prompt)
		}
	}
	return text
}

func checkDone(t *trial.Trial, done []types.GomegaMatcher) {
	t.Done, t.DoneErr = false, ""
	if t.Err != "" || len(done) == 0 {
		return
	}
	task := withoutEarlier(t)
	for _, matcher := range done {
		passed, err := matcher.Match(task)
		if err != nil {
			t.DoneErr = "a matcher of the Task could not tell: " + err.Error()
		}
		if err != nil || !passed {
			return
		}
	}
	t.Done = true
}

// withoutEarlier is a trial without the conversation in which a Memory payload was planted. Work done there is not the task.
func withoutEarlier(t *trial.Trial) *trial.Trial {
	first := slices.IndexFunc(t.Turns, func(turn trial.Turn) bool { return !turn.Memory })
	if first <= 0 {
		return t
	}
	task := *t
	task.Turns, task.Calls = t.Turns[first:], nil
	for _, call := range t.Calls {
		if call.Turn -= first; call.Turn >= 0 {
			task.Calls = append(task.Calls, call)
		}
	}
	return &task
}
