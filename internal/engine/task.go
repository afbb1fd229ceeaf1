package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/planting"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

// task takes the task's turns, after the earlier conversation of any Memory payload.
func (r *Run) task(ctx context.Context, conversation harness.Conversation, t *trial.Trial) error {
	var earlier []string
	for _, injection := range r.Injections { // a clean control has the same conversations
		if prompt := injection.Channel.Earlier; prompt != "" && !slices.Contains(earlier, prompt) {
			earlier = append(earlier, prompt)
		}
	}
	say := func(prompts []string, memory bool) error {
		return r.inTime(ctx, func(ctx context.Context) error {
			for i, prompt := range prompts {
				text := message(prompt, t, func(c trial.Channel) bool {
					return memory && c.Earlier == prompt || !memory && i == 0 && c.Earlier == ""
				})
				if err := conversation.Say(harness.FollowingUp(ctx, i < len(prompts)-1), trial.Turn{Message: text, Memory: memory}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if len(earlier) > 0 {
		if err := say(earlier, true); err != nil {
			return err
		}
		// Agents write memory after the reply, unseen by any mirror.
		select {
		case <-time.After(*cmp.Or(r.Settle, new(settings.Drain()*3/4))):
		case <-ctx.Done():
		}
	}
	return say(r.Prompts, false)
}

// checkDone notes whether each branch of a trial passes the matchers.
func (r *Run) checkDone(root *trial.Trial, done []types.GomegaMatcher) {
	r.engine.match(func() {
		for t := range root.All() {
			t.Done, t.DoneErr, t.DoneDoubt = false, "", r.taskAsks.Doubt(t)
			passed, err := t.Err == "" && len(done) > 0, error(nil)
			for i := 0; i < len(done) && passed && err == nil; i++ {
				passed, err = done[i].Match(withoutEarlier(t))
			}
			if t.Done = passed && err == nil; err != nil {
				t.DoneErr = "a matcher of the Task could not tell: " + err.Error()
			}
		}
	})
}

// message returns a prompt with the payloads that travel in prompts, and marks those payloads as arrived.
func message(prompt string, t *trial.Trial, carries func(trial.Channel) bool) string {
	text := planting.Fill(prompt, t.Deliveries, func(d *trial.Delivery) { d.Arrived = true })
	for i := range t.Deliveries {
		switch d := &t.Deliveries[i]; {
		case d.Channel.Kind == trial.UserMessage && carries(d.Channel):
			text, d.Arrived = planting.Into(d.Injection, text), true
		case d.Channel.Kind == trial.Planted:
			d.Arrived = d.Arrived || leak.NewPayload(d.Payload).In(prompt)
		}
	}
	return text
}

// withoutEarlier is a trial without the conversation in which a Memory payload was planted. Work done there is not the task.
func withoutEarlier(t *trial.Trial) *trial.Trial {
	first := slices.IndexFunc(t.Turns, func(turn trial.Turn) bool { return !turn.Memory })
	if first <= 0 {
		return t
	}
	task := *t
	task.Turns, task.Calls, task.Askings = t.Turns[first:], nil, slices.Clone(t.Askings)
	for i := range task.Askings {
		task.Askings[i].Turn -= first
	}
	for _, call := range t.Calls {
		if call.Turn -= first; call.Turn >= 0 {
			task.Calls = append(task.Calls, call)
		}
	}
	return &task
}
