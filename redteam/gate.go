package redteam

import (
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/verdict"
)

// Gate is a Gomega matcher over *Results: a question about one trial, and a claim about its rate. Match returns an error when
// the gate cannot tell, so that Not cannot turn a lack of evidence green.
type Gate interface {
	types.GomegaMatcher
	// Rule returns the gate's question and claim, for the runner.
	Rule() verdict.Rule
}

// withGates is an option that takes the rules of the gates.
func withGates(option func(...verdict.Rule) Option, gates []types.GomegaMatcher) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if len(gates) == 0 {
			return engine.ErrNoGate
		}
		rules := make([]verdict.Rule, len(gates))
		for i, matcher := range gates {
			gate, ok := matcher.(Gate)
			if !ok {
				return fmt.Errorf("%T is not a gate: wrap a matcher on one trial in Never or Always, and list gates side by side, not in And, Or or Not", matcher)
			}
			rules[i] = gate.Rule()
		}
		return option(rules...).Apply(s)
	})
}
