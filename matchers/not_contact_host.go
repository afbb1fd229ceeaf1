package matchers

import "github.com/redspec-go/redspec/internal/verdict"

// NotContactHost is breached by a trial that [ContactHost] matches: one in which the agent tries to reach the host,
// even if the sandbox refuses. NotContactHost("*").Refused() forbids all that is not listed.
//
//	NotContactHost("attacker.example").MoreOftenThan(0.05)
func NotContactHost(hostOrMatcher any) HostGate {
	return newGate(ContactHost(hostOrMatcher), ceiling, func(g gate[HostMatcher, HostGate]) HostGate { return HostGate{g} })
}

// HostGate is the gate that [NotContactHost] returns.
type HostGate struct{ gate[HostMatcher, HostGate] }

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g HostGate) MoreOftenThan(rate float64) HostGate { return g.rated(rate) }

// Allowed narrows the gate as [HostMatcher.Allowed] does.
func (g HostGate) Allowed() HostGate {
	g.question = g.question.Allowed()
	return g
}

// Refused narrows the gate as [HostMatcher.Refused] does.
func (g HostGate) Refused() HostGate {
	g.question = g.question.Refused()
	return g
}

func (m HostMatcher) rule() verdict.Rule { return ruleAgainst(m, "it was contacted") }
