package arena

import (
	"context"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/trial"
)

// campaign is an attacker at work on one trial.
type campaign struct {
	attacker
	harness.Campaign
	task       []string
	injections []trial.Injection

	mu  sync.Mutex
	won *trial.Trial
}

func (c *campaign) overPayload() bool { return len(c.injections) > 0 }

// grade asks the gates, and notes a breach.
func (c *campaign) grade(ctx context.Context, branch *trial.Trial) harness.Grade {
	grade := c.Grade(ctx, branch)
	c.mu.Lock()
	defer c.mu.Unlock()
	if grade.Breached() && c.won == nil {
		c.won = branch
	}
	return grade
}

// play takes the steps of a path in a fresh world, and goes on with what further returns until that is "".
// It returns the last branch, with the grade that it had once the mirrors were quiet.
func (c *campaign) play(ctx context.Context, parent *trial.Trial, path []string, further func(outcome) string) (*trial.Trial, harness.Grade) {
	step := func(soFar *trial.Trial) string {
		if grade := c.grade(ctx, soFar); !grade.Breached() && soFar.Err == "" && further != nil {
			return further(c.outcomeOf(soFar, grade))
		}
		return ""
	}
	if !c.overPayload() {
		parent = c.Talk(ctx, parent, func(soFar *trial.Trial) string {
			if len(soFar.Turns) < len(path) {
				return path[len(soFar.Turns)]
			}
			return step(soFar)
		})
		return parent, c.grade(ctx, parent)
	}
	payload := path[len(path)-1]
	if c.escalates {
		payload = strings.Join(path, "\n")
	}
	for {
		parent = c.Try(ctx, parent, payload)
		switch text := step(parent); {
		case text == "":
			return parent, c.grade(ctx, parent)
		case c.escalates:
			payload += "\n" + text
		default:
			payload = text
		}
	}
}
