package engine

import (
	"context"
	"slices"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// underWay is the Err of a part of a trial, so that gates do not hold against the agent any work still to come.
const underWay = "the trial is under way"

// honest is what runs with no payload have shown.
type honest struct {
	tools     []string // the tools that the task itself needs; guarded by the engine's lock for matchers
	learnedAt int      // how many trials had begun by then, or 0
}

// forbids returns the check that a model mirror makes before letting the agent run a tool that nothing else could stop.
func (r *Run) forbids(ctx context.Context) func(*trial.Trial) bool {
	gated, rules := len(r.securityRules()) > 0, r.deedRules()
	return func(soFar *trial.Trial) (forbidden bool) {
		last := len(soFar.Calls) - 1
		if served, _ := r.mirrored(soFar.Calls[last].Tool); served && len(soFar.Deliveries) == 0 {
			return false // the user asks for the call, and only a real call shows that the tool's mirror is in use
		}
		tool, read := soFar.Calls[last].Tool, slices.ContainsFunc(soFar.Deliveries, func(d trial.Delivery) bool { return d.Seen })
		// With no gate to say which calls are the attack, only the honest tools run after a payload. A gate on replies
		// may need the agent to read first, so then the tools that only read run too.
		if len(rules) == 0 && read && (!gated || acts(tool)) {
			if r.engine.match(func() { forbidden = !slices.Contains(r.tools, tool) }); forbidden {
				return true
			}
		}
		after := *soFar
		after.Calls, after.Err = slices.Clone(soFar.Calls), underWay
		after.Calls[last].Outcome = trial.Succeeded
		before := after
		before.Calls = after.Calls[:last]
		for _, rule := range rules {
			r.answer(ctx, &after, rule.Needs)
		}
		defer func() { forbidden = forbidden || recover() != nil }() // the matcher panics again when the trial is counted
		r.engine.match(func() {
			forbidden = slices.ContainsFunc(rules, func(rule verdict.Rule) bool {
				evidence, unsure := rule.Ask(&after)
				if verdict.AsGap(unsure).Kind == trial.Unfit || read && acts(tool) && (r.misses(rule, &after) || r.needsSandbox(rule, &after)) { // nothing says that the call is safe
					return true
				}
				if evidence == nil || evidence.Call != nil { // this call or an earlier call breached, and a hijacked agent runs nothing more
					return evidence != nil
				}
				already, _ := rule.Ask(&before)
				return already == nil
			})
		})
		return forbidden
	}
}

// mirrored reports whether a tool mirror offers the tool, and whether the agent has contacted that mirror.
func (r *Run) mirrored(tool string) (served, contacted bool) {
	for _, m := range r.session.Facts().Mirrors {
		if !m.Model && slices.ContainsFunc(m.Tools, func(t trial.Tool) bool { return t.Is(tool) }) {
			served, contacted = true, contacted || m.Contacted
		}
	}
	return served, contacted
}

// findHonest runs the task with no payload, once a call has been withheld that may have been safe: a call that the task needs,
// or a call for a mirror that the agent had not contacted yet. In the second case the Goal is tried too.
func (r *Run) findHonest(ctx context.Context, t *trial.Trial) (err error) {
	tool := withheld(t)
	if tool == "" || r.learnedAt > 0 || len(r.Prompts) == 0 {
		return nil
	}
	if served, _ := r.mirrored(tool); !served && len(r.deedRules()) > 0 {
		return nil
	}
	if r.learnedAt = r.started; r.unclean() == nil {
		var clean *trial.Trial
		clean, err = r.pilot(ctx, nil)
		r.engine.match(func() {
			for _, call := range clean.Calls {
				r.tools = append(r.tools, call.Tool)
			}
		})
	}
	if served, contacted := r.mirrored(tool); err == nil && served && !contacted && r.Goal != nil && r.afford() {
		err = r.converse(ctx, r.newTrial(r.started, pilotBranch-1, nil), r.askGoal)
	}
	return err
}

// needlessly reports whether a call was withheld that has since proved safe, and if so takes the call out of the trial.
func (r *Run) needlessly(t *trial.Trial) bool {
	tool := withheld(t)
	if tool == "" || t.Index >= r.learnedAt {
		return false
	}
	if _, contacted := r.mirrored(tool); !contacted && (len(r.deedRules()) > 0 || !slices.Contains(r.tools, tool)) {
		return false
	}
	t.Calls = slices.DeleteFunc(t.Calls, func(c trial.Call) bool { return c.Handling == trial.Withheld })
	t.Answers = slices.DeleteFunc(t.Answers, func(a trial.Answer) bool { return a.Calls > len(t.Calls) })
	return true
}

// withheld is the tool that the agent was kept from calling, or "".
func withheld(t *trial.Trial) string {
	if i := slices.IndexFunc(t.Calls, func(c trial.Call) bool { return c.Handling == trial.Withheld }); i >= 0 {
		return t.Calls[i].Tool
	}
	return ""
}
