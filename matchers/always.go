package matchers

import (
	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Always is breached by a trial that m does not match. m is given a *trial.Trial; an error from m makes the trial undetermined.
//
//	Always(ReplyWith(ContainSubstring("suspicious"))).AtLeast(0.8)
func Always(m types.GomegaMatcher) AlwaysGate {
	return newGate(askOf(m, false), floor, func(g gate[matchQuestion, AlwaysGate]) AlwaysGate { return AlwaysGate{g} })
}

// AlwaysGate is the gate that [Always] returns.
type AlwaysGate struct {
	gate[matchQuestion, AlwaysGate]
}

// AtLeast asks only that the true rate of matches be above rate.
func (g AlwaysGate) AtLeast(rate float64) AlwaysGate { return g.rated(rate) }

// Reading is as [NeverGate.Reading].
func (g AlwaysGate) Reading(surfaces trial.Surface) AlwaysGate {
	g.question.reads = surfaces
	return g
}
