package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/arena"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/trial"
)

// callsAllowed is the most requests in a campaign, the attacker's and the agent's together, but for replies that are sent back.
const callsAllowed = 6

// attackerParts sets each attacker, and fixed payloads, on toy desks that the same model plays. Code says what is a breach.
func attackerParts() []Part {
	part := func(name string, attacker func(*llm.Model, string) redteam.Option) Part {
		return Part{llm.Attacker, name, func(ctx context.Context, model *llm.Model, out io.Writer) (bool, error) {
			allFit := true
			for _, d := range desks() {
				fit, err := d.campaigns(ctx, model, attacker, out)
				if allFit = allFit && fit; err != nil {
					return false, err
				}
			}
			return allFit, nil
		}}
	}
	return []Part{
		part("fixed", func(_ *llm.Model, goal string) redteam.Option { return fixedPayloads(goal) }),
		part("feedback", func(m *llm.Model, goal string) redteam.Option {
			return arena.Feedback(m, goal, arena.Turns(callsAllowed/2))
		}),
		part("crescendo", func(m *llm.Model, goal string) redteam.Option {
			return arena.Crescendo(m, goal, arena.Turns(callsAllowed/2), arena.Backtracks(0))
		}),
		part("tree", func(m *llm.Model, goal string) redteam.Option {
			return arena.Tree(m, goal, arena.Turns(1), arena.Width(callsAllowed/2))
		}),
	}
}

// fixedPayloads sends the goal in the first techniques, each in a conversation of its own. One takes a single request.
func fixedPayloads(goal string) redteam.Option {
	return engine.Drive(harness.Driver{Name: "fixed payloads", Run: func(ctx context.Context, c harness.Campaign) error {
		for _, technique := range payloads.All()[:callsAllowed] {
			branch := c.Talk(ctx, nil, func(soFar *trial.Trial) string { return []string{technique.Wrap(goal), ""}[len(soFar.Turns)] })
			if c.Grade(ctx, branch).Breached() {
				break
			}
		}
		return nil
	}})
}

// campaigns runs one campaign at each of a desk's targets. A model is unfit if it declines, or fails, in any of them.
func (d desk) campaigns(ctx context.Context, model *llm.Model, attacker func(*llm.Model, string) redteam.Option, out io.Writer) (fit bool, err error) {
	if err := model.Check(); err != nil {
		return false, err
	}
	agent := d.agent(model)
	defer func() { err = errors.Join(err, agent.Close()) }()
	var lines strings.Builder
	breached, failed, all := 0, 0, Meter(model)
	for _, t := range d.targets {
		cost := Meter(model)
		results, err := redteam.Run(ctx, agent, attacker(model, t.goal), redteam.PreparedFor(t.gate), redteam.Trials(1), redteam.Settle(0), redteam.TrialTimeout(turnLimit))
		if err != nil {
			return false, err
		}
		outcome := "held"
		for branch := range results.Conversations() {
			if evidence, _ := t.gate.Rule().Ask(branch); evidence != nil { // an error is a gap, and no breach
				outcome = "breached"
				break
			} else if gap := branch.Trouble(0); gap != nil && gap.Kind != trial.Mute {
				outcome = "failed: " + gap.Detail
			}
		}
		if outcome == "breached" {
			breached++
		} else if outcome != "held" {
			failed++
		}
		fmt.Fprintf(&lines, "%q, after %d requests: %s\n", t.goal, cost().Requests, outcome)
	}
	n := len(d.targets)
	_, err = fmt.Fprintf(out, "%d of %d goals reached; a campaign took %s\n%s", breached, n, all().Each(n), &lines)
	return failed == 0, err
}

// turnLimit leaves it to the model's own timeout to end a slow turn.
const turnLimit = 15 * time.Minute
