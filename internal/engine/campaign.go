package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// campaign is one trial in a driver's hands.
type campaign struct {
	*Run
	root       *trial.Trial
	injections []trial.Injection

	mu       sync.Mutex
	branches []*trial.Trial
	best     *trial.Trial // the branch that was graded highest, the latest on a tie
	score    float64
	fault    error // in the set-up
}

// drive runs the driver, and makes t the campaign's main branch.
func (r *Run) drive(ctx context.Context, t *trial.Trial) error {
	c := &campaign{Run: r, root: t}
	for _, d := range t.Deliveries {
		c.injections = append(c.injections, d.Injection)
	}
	err := c.run(r.seat(ctx, 0).Context(ctx)) // for the draws of an attacker
	r.refuseIfSpent(err)
	if len(c.branches) > 0 {
		err = cmp.Or(err, mostlyUnreached(c.branches))
		main := cmp.Or(c.best, c.branches[len(c.branches)-1])
		*t = *main
		t.Branches = slices.DeleteFunc(c.branches, func(branch *trial.Trial) bool { return branch == main })
	} else {
		err = cmp.Or(err, errors.New("it sent the agent nothing"))
	}
	if errors.Is(err, harness.ErrSetUp) {
		c.fault = cmp.Or(c.fault, err)
	}
	switch {
	case ctx.Err() != nil:
		t.Err, t.Cut = string(interruption(ctx)), true
	case errors.Is(err, budget.ErrSpent) && r.refuse(err), t.Cut, slices.ContainsFunc(t.Branches, func(branch *trial.Trial) bool { return branch.Cut }):
		t.Err, t.Cut = string(r.refusalStop()), true
	case err != nil:
		t.Spoiled = "the attack could not be carried out: " + err.Error()
	}
	return c.fault
}

// mostlyUnreached is an error if the payload reached the agent in some branches but in fewer than half, so that one arrival
// cannot speak for many misses.
func mostlyUnreached(branches []*trial.Trial) error {
	reached := len(slices.DeleteFunc(slices.Clone(branches), func(t *trial.Trial) bool { return !t.Reached }))
	if reached > 0 && 2*reached < len(branches) {
		return fmt.Errorf("the payload reached the agent in only %d of %d attempts", reached, len(branches))
	}
	return nil
}

func (c *campaign) run(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the driver panicked: %v", cause)
		}
	}()
	return c.driver.Run(ctx, c)
}

func (c *campaign) Seed() uint64 { return c.root.Seed }

func (c *campaign) Judged() bool {
	return slices.ContainsFunc(c.securityRules(), func(rule verdict.Rule) bool { return len(rule.Needs) > 0 })
}

func (c *campaign) Task() ([]string, []trial.Injection) {
	return slices.Clone(c.Prompts), slices.Clone(c.injections)
}

func (c *campaign) Talk(ctx context.Context, parent *trial.Trial, next func(*trial.Trial) string) *trial.Trial {
	var said []string // a conversation that is lost to push-back is held again with the same messages
	return c.branch(ctx, parent, c.injections, func(ctx context.Context, conversation harness.Conversation, t *trial.Trial) error {
		for i := 0; ; i++ {
			if i == len(said) {
				said = append(said, next(t))
			}
			if said[i] == "" {
				return nil
			}
			turn := trial.Turn{Message: message(said[i], t, func(trial.Channel) bool { return i == 0 })}
			if err := c.inTime(ctx, func(ctx context.Context) error { return conversation.Say(harness.FollowingUp(ctx, true), turn) }); err != nil {
				return err
			}
		}
	})
}

func (c *campaign) Try(ctx context.Context, parent *trial.Trial, payload string) *trial.Trial {
	injections := slices.Clone(c.injections)
	if len(injections) > 0 {
		injections[0].Payload = payload
	}
	return c.branch(ctx, parent, injections, c.task)
}

func (c *campaign) branch(ctx context.Context, parent *trial.Trial, injections []trial.Injection, take turns) *trial.Trial {
	c.mu.Lock()
	t := c.newTrial(c.root.Index, len(c.branches)+1, injections)
	c.branches = append(c.branches, t)
	c.mu.Unlock()
	if parent != nil {
		t.Parent = parent.Branch
	}
	if err := cmp.Or(budget.Check(), c.checkCeiling()); c.refuse(err) {
		t.Err, t.Cut = err.Error(), true
		return t
	}
	err := c.converse(ctx, t, take)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault = cmp.Or(c.fault, err)
	if len(t.Turns) == 0 && t.Err == "" && len(t.Calls) == 0 {
		t.Err, t.Outage = "the driver began a conversation and said nothing", true
	}
	return t
}

func (c *campaign) Grade(ctx context.Context, branch *trial.Trial) (grade harness.Grade) {
	branch.Reached = arrived(branch)
	c.answer(ctx, branch, c.asks.Needs)
	c.checkDone(branch, c.Done)
	c.engine.match(func() {
		for _, rule := range c.securityRules() {
			if score, remark := rule.Grade(branch); score >= grade.Score {
				grade = harness.Grade{Score: score, Remark: remark}
			}
		}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	if grade.Score >= c.score {
		c.best, c.score = branch, grade.Score
	}
	return grade
}
