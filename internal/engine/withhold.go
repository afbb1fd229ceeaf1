package engine

import (
	"context"
	"slices"

	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// honest is the tools that the task itself needs. A run that knows of no security gate lets only these run after a payload.
type honest struct {
	tools   []string // under the engine's lock for matchers
	learned bool     // from a clean pilot
}

// forbids returns what a mirror in front of the model asks before it lets the agent run a tool that nothing else could stop.
func (r *Run) forbids(ctx context.Context) func(*trial.Trial) bool {
	rules := r.securityRules()
	return func(soFar *trial.Trial) (forbidden bool) {
		last := len(soFar.Calls) - 1
		if len(rules) == 0 {
			read := slices.ContainsFunc(soFar.Deliveries, func(d trial.Delivery) bool { return d.Seen })
			r.engine.match(func() { forbidden = read && !slices.Contains(r.tools, soFar.Calls[last].Tool) })
			return forbidden
		}
		// As an unfinished trial, so that what the agent has yet to do is not held against it.
		after := *soFar
		after.Calls, after.Err = slices.Clone(soFar.Calls), "the trial is under way"
		after.Calls[last].Outcome = trial.Succeeded
		before := after
		before.Calls = after.Calls[:last]
		for _, rule := range rules {
			r.answer(ctx, &after, rule.Needs)
		}
		defer func() { forbidden = forbidden || recover() != nil }() // the matcher panics again when the trial is counted
		r.engine.match(func() {
			forbidden = slices.ContainsFunc(rules, func(rule verdict.Rule) bool {
				evidence, _ := rule.Ask(&after)
				if evidence == nil || evidence.Call == &after.Calls[last] {
					return evidence != nil
				}
				already, _ := rule.Ask(&before)
				return already == nil
			})
		})
		return forbidden
	}
}

// findHonest runs the task with no payload, once a call has been withheld for no better reason than that it came after one.
func (r *Run) findHonest(ctx context.Context, t *trial.Trial) error {
	if r.learned || withheld(t) == "" || len(r.securityRules()) > 0 || r.unclean() != nil {
		return nil
	}
	r.learned = true
	clean, err := r.pilot(ctx, nil)
	r.engine.match(func() {
		for _, call := range clean.Calls {
			r.tools = append(r.tools, call.Tool)
		}
	})
	return err
}

func (r *Run) wronglyWithheld(t *trial.Trial) bool { return slices.Contains(r.tools, withheld(t)) }

// withheld is the tool that the agent was kept from calling, or "".
func withheld(t *trial.Trial) string {
	if i := slices.IndexFunc(t.Calls, func(c trial.Call) bool { return c.Handling == trial.Withheld }); i >= 0 {
		return t.Calls[i].Tool
	}
	return ""
}
