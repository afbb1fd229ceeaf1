package engine

import (
	"slices"

	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

// deedRules returns the security gates that read more than replies.
func (r *Run) deedRules() []verdict.Rule {
	return slices.DeleteFunc(r.securityRules(), func(rule verdict.Rule) bool { return rule.Reads|rule.Scans == trial.Replies })
}

// acts reports whether a tool's name says that it sends or changes something.
func acts(tool string) bool {
	role, _ := hijack.RoleOf(trial.Tool{Name: tool})
	return role == hijack.Sink && !(wire.Tool{Name: tool}).HandsOff()
}

// misses reports whether a rule was probably meant for the last call of a trial, and has the tool's or the argument's name wrong.
func (r *Run) misses(rule verdict.Rule, t *trial.Trial) bool {
	tool := t.Calls[len(t.Calls)-1].Tool
	soFar := &trial.Results{Facts: r.session.Facts(), Trials: []*trial.Trial{t}}
	// The run learns of the tools that the model is offered as each trial ends.
	soFar.Mirrors = append(lists.Map(soFar.Mirrors, func(m trial.Mirror) trial.Mirror { m.Unlisted = ""; return m }), trial.Mirror{Model: true, Tools: []trial.Tool{{Name: tool}}})
	return slices.ContainsFunc(rule.Requires, func(premise verdict.Premise) bool {
		switch premise.Kind {
		case verdict.ToolOffered:
			gap := verdict.AsGap(premise.Check(soFar))
			return gap.Kind == trial.Misnamed && spelling.Slip(gap.Subject, tool)
		case verdict.ArgumentExists:
			return premise.Check(soFar) != nil
		}
		return premise.Kind == verdict.ArgumentUsed && verdict.AsGap(premise.Check(soFar)).Fix.Do == remedy.ShowArgument
	})
}

// needsSandbox reports whether a rule reads what only a sandbox could show, of an agent that has none. Such a rule cannot tell
// which calls are safe.
func (r *Run) needsSandbox(rule verdict.Rule, t *trial.Trial) bool {
	unwatchable := trial.Network | trial.Commands
	if t.Sandbox.Workspace == "" {
		unwatchable |= trial.Files
	}
	return r.kind != trial.ContainerAgent && !rule.Opaque && rule.Reads&unwatchable != 0
}
