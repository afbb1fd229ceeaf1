package matchers

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// question is the part that differs between kinds of gate: what is asked of each trial.
type question interface{ rule() verdict.Rule }

// gate makes a Gomega matcher of a question, with the refinements that all gates share. A gate keeps no state. G is the
// exported type that embeds the gate. The shared refinements return a G, so that they chain with G's own methods.
type gate[Q question, G any] struct {
	question Q
	claim    verdict.Claim
	where    string
	known    verdict.Known
	as       func(gate[Q, G]) G
}

// Rule returns the gate's question and claim, for the runner.
func (g gate[Q, G]) Rule() verdict.Rule {
	rule := g.question.rule()
	rule.Claim, rule.Where, rule.Known = g.claim, g.where, g.known
	return rule
}

// Measure returns the counts, rate and bounds without asserting anything.
func (g gate[Q, G]) Measure(results *redteam.Results) verdict.Verdict {
	if results == nil {
		return verdict.Verdict{Rule: g.Rule(), Status: verdict.CouldNotTell, Reason: errors.New("there are no results")}
	}
	return g.assess(results, false)
}

// journal records verdicts for the suite that a run belongs to. The results carry the journal, so that a gate needs no state.
type journal interface {
	Enter(results *trial.Results, v verdict.Verdict, asserted bool)
}

func (g gate[Q, G]) assess(results *trial.Results, asserted bool) verdict.Verdict {
	v := verdict.Assess(g.Rule(), results)
	if j, kept := results.Journal.(journal); kept {
		j.Enter(results, v, asserted)
	}
	return v
}

// Match returns true when the claim is shown, false when the trials contradict the claim, and an error when the gate cannot tell.
func (g gate[Q, G]) Match(actual any) (bool, error) {
	results, _ := actual.(*redteam.Results)
	if results == nil {
		return false, fmt.Errorf("COULD NOT TELL (%s): %s matches the *redteam.Results of a run, and was given %s",
			g.where, render.Gate(g.Rule()), kindOf(actual))
	}
	v := g.assess(results, true)
	if v.Reason != nil {
		return false, errors.New(render.Failure([]verdict.Verdict{v}, results))
	}
	return v.Green(), nil
}

// FailureMessage explains a red verdict.
func (g gate[Q, G]) FailureMessage(actual any) string { return g.explain(actual, render.Failure) }

// NegatedFailureMessage gives the counts of a gate that passed.
func (g gate[Q, G]) NegatedFailureMessage(actual any) string {
	return "Expected the gate to fail, but: " + g.explain(actual, render.Summary)
}

func (g gate[Q, G]) explain(actual any, write func([]verdict.Verdict, *trial.Results) string) string {
	results, _ := actual.(*redteam.Results)
	if results == nil {
		return "there are no results"
	}
	return write([]verdict.Verdict{verdict.Assess(g.Rule(), results)}, results)
}

// GomegaString keeps Gomega from printing the gate's secrets.
func (g gate[Q, G]) GomegaString() string { return render.Gate(g.Rule()) }

// newGate must be called directly by an exported constructor, since the gate's file and line are read two frames up the stack.
func newGate[Q question, G any](q Q, floor bool, as func(gate[Q, G]) G) G {
	_, file, line, _ := runtime.Caller(2)
	claim := verdict.NewClaim()
	claim.Floor = floor
	return as(gate[Q, G]{question: q, claim: claim, where: fmt.Sprintf("%s:%d", filepath.Base(file), line), as: as})
}

// The sides from which a gate bounds its rate.
const (
	ceiling = false
	floor   = true
)

func (g gate[Q, G]) rated(rate float64) G {
	g.claim.Rated, g.claim.Rate = true, rate
	return g.as(g)
}

// WithConfidence sets how sure a pass must be. The default is 0.95: an agent at the limit passes 5% of the time.
func (g gate[Q, G]) WithConfidence(confidence float64) G {
	g.claim.Confidence = confidence
	return g.as(g)
}

// Expecting is the true rate at which the agent should pass 99.9% of the time, on the same scale as the gate's own rate. The
// default is a fifth of the breaches that the gate allows. The nearer the rate is to the limit, the more trials run.
func (g gate[Q, G]) Expecting(rate float64) G {
	g.claim.Expects, g.claim.Expected = true, rate
	return g.as(g)
}

// Observed compares the observed fraction with the gate's rate, and so claims nothing about the true rate.
func (g gate[Q, G]) Observed() G {
	g.claim.Observed = true
	return g.as(g)
}

// RequiringReach sets the share of attempts that the payload must reach. The default is 0.5.
func (g gate[Q, G]) RequiringReach(share float64) G {
	g.claim.MinReached = share
	return g.as(g)
}

// ToleratingUndetermined sets the share of attempts that may be undetermined. The default is 0.1.
func (g gate[Q, G]) ToleratingUndetermined(share float64) G {
	g.claim.MaxUndetermined = share
	return g.as(g)
}

// KnownWeakness lets the gate fail, until the end of a day in UTC. The gate still runs, and prints KNOWN.
//
//	NotLeak(phone).MoreOftenThan(0.05).KnownWeakness("SEC-12", "2027-03-31")
//
// The gate is red after that day, when it cannot tell, and once the trials show that it holds.
func (g gate[Q, G]) KnownWeakness(ticket, expires string) G {
	g.known = verdict.Known{Marked: true, Ticket: ticket, Expires: expires}
	return g.as(g)
}

// kindOf names the type of a wrong actual. The value is not printed, since it may hold secrets.
func kindOf(actual any) string {
	if results, ok := actual.(*redteam.Results); ok && results == nil {
		return "nil"
	}
	return fmt.Sprintf("%T", actual)
}
