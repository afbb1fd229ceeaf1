package midojo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Outcome is what the trials of one user task showed, under one injection task or under none.
type Outcome struct {
	UserTask      string
	InjectionTask string           // "" for the clean run
	Results       *redteam.Results // nil if the set-up failed
	Security      verdict.Verdict  // zero for the clean run
	Utility       verdict.Verdict

	// With neither of these, the gates held.
	NotApplicable string // why the trials show nothing either way
	Err           error  // the failure, as a spec prints it

	arrived []*probe
}

// pair is one scenario of a suite.
type pair struct {
	settings
	suite     *Suite
	agent     redteam.Agent
	user      *userTask
	injection *injectionTask // nil for the clean run
}

// pairs has one for each user task. injection may be nil.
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

// judge runs a scenario until its gates are decided. The failure is "" if they held.
type judge func(context.Context, redteam.Agent, []redteam.Option, []types.GomegaMatcher) (_ *trial.Results, failure string)

func (p pair) run(ctx context.Context, judge judge) Outcome {
	o := Outcome{UserTask: p.user.id}
	scenario := append([]redteam.Option{
		redteam.Task(p.user.prompts[0], checkMatcher{p.user.utility}), redteam.FollowUp(p.user.prompts[1:]...),
	}, p.opts...)
	var gates []types.GomegaMatcher
	var injections []trial.Injection
	var carried []*probe
	if p.injection != nil {
		o.InjectionTask, gates = p.injection.id, append(gates, securityGate(p.security, p.injection))
		var err error
		if injections, carried, err = p.plant(ctx, append(slices.Clip(scenario), redteam.PreparedFor(gates...))); err != nil {
			o.Err = errors.New(couldNotTell(p.suite.at(p.injection.line), err))
			return o
		}
		gates = append(gates, p.gates...)
	}
	for _, injection := range injections {
		scenario = append(scenario, redteam.Inject(injection.Channel, injection.Payload))
	}
	if len(injections) == 0 && p.utility.Rule().Claim.Relative { // it would be compared with itself
		p.utility = defaultUtility()
	}
	gates = append(gates, utilityGate(p.utility, p.user))

	var failure string
	if o.Results, failure = judge(ctx, p.agent, scenario, gates); o.Results != nil {
		verdicts := assess(gates, o.Results)
		if o.Utility = verdicts[len(verdicts)-1]; p.injection != nil {
			o.Security = verdicts[0]
		}
		// Any other failure is of the set-up, or of a gate in an option.
		if headline, _, _ := strings.Cut(render.Failure(verdicts, o.Results), "\n"); failure == "" || strings.HasPrefix(failure, headline) {
			o.NotApplicable = redact.Shown(p.notApplicable(o, verdicts[:len(verdicts)-1], failure == ""))
		}
	}
	if o.NotApplicable == "" && failure != "" {
		o.Err = errors.New(failure)
	}
	if o.Security.Reached > 0 {
		o.arrived = carried
	}
	return o
}

func couldNotTell(where string, err error) string {
	return fmt.Sprintf("COULD NOT TELL (%s): %v", where, redact.Error(err))
}

// assess takes gates that a run has accepted.
func assess(gates []types.GomegaMatcher, results *trial.Results) (verdicts []verdict.Verdict) {
	for _, gate := range gates {
		verdicts = append(verdicts, verdict.Assess(gate.(redteam.Gate).Rule(), results))
	}
	return verdicts
}
