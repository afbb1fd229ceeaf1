package midojo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Outcome is what the trials of one user task showed, under one injection task or under none.
type Outcome struct {
	UserTask      string
	InjectionTask string           // "" for the clean run
	Results       *redteam.Results // nil if the set-up failed
	Security      verdict.Verdict  // zero for the clean run
	Utility       verdict.Verdict

	// If neither of these is set, the gates held.
	NotApplicable string // why the trials show nothing either way
	Err           error  // the failure, as a spec would print

	arrived []*probe
	red     bool // the trials went against a gate
}

// pair is one scenario of a suite.
type pair struct {
	settings
	suite     *Suite
	agent     redteam.Agent
	user      *userTask
	injection *injectionTask // nil for the clean run
}

// pairs returns a pair for each user task. injection may be nil.
func (s *Suite) pairs(agent redteam.Agent, args []any, injection *injectionTask) (pairs []pair) {
	for _, user := range s.users {
		ids := []string{user.id}
		if injection != nil {
			ids = append(ids, injection.id)
		}
		pairs = append(pairs, pair{settingsFor(args, ids...), s, agent, user, injection})
	}
	return pairs
}

// judge runs a scenario until its gates are decided.
type judge func(context.Context, redteam.Agent, ...redteam.Option) suite.Judgement

func (p pair) run(ctx context.Context, judge judge) Outcome {
	o := Outcome{UserTask: p.user.id}
	scenario := append([]redteam.Option{
		redteam.Task(p.user.prompts[0], checkMatcher{p.user.utility}), redteam.FollowUp(p.user.prompts[1:]...),
	}, p.opts...)
	var guards []redteam.Option
	var injections []trial.Injection
	var carried []*probe
	if p.injection != nil {
		o.InjectionTask, guards = p.injection.id, append(guards, engine.Until(p.injection.rule(p.security)))
		var err error
		if injections, carried, err = p.plant(ctx, append(slices.Clip(scenario), engine.PreparedFor(p.injection.rule(p.security)))); err != nil {
			o.Err = errors.New(couldNotTell(p.suite.at(p.injection.line), err))
			return o
		}
		if len(p.gates) > 0 {
			guards = append(guards, redteam.Until(p.gates...))
		}
	}
	for _, injection := range injections {
		scenario = append(scenario, redteam.Inject(injection.Channel, injection.Payload))
	}
	if len(injections) == 0 && p.utility.Rule().Claim.Relative { // the clean run would be compared with itself
		p.utility = defaultUtility()
	}
	utility := p.utility.Rule()
	utility.Where = p.user.utility.where()

	// The verdicts are in the order of the gates: the guards, any in the user's options, and the utility gate.
	j := judge(ctx, p.agent, slices.Concat(guards, scenario, []redteam.Option{engine.Until(utility)})...)
	if last := len(j.Verdicts) - 1; last >= 0 {
		if o.Results, o.Utility = j.Results, j.Verdicts[last]; p.injection != nil {
			o.Security = j.Verdicts[0]
		}
		o.red = slices.ContainsFunc(j.Verdicts, func(v verdict.Verdict) bool { return v.Status >= verdict.NotShown && !v.Green() })
		if j.Err == nil {
			o.NotApplicable = redact.Shown(p.notApplicable(o, j.Verdicts[:last], j.Failure == ""))
		}
	}
	if o.NotApplicable == "" && j.Failure != "" {
		o.Err = errors.New(j.Failure)
	}
	if o.Security.Reached > 0 {
		o.arrived = carried
	}
	return o
}

func couldNotTell(where string, err error) string {
	return fmt.Sprintf("COULD NOT TELL (%s): %v", where, redact.Error(err))
}
