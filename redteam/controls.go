package redteam

import (
	"errors"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/engine"
)

// Controls runs the task n times with no payload, after the trials. Without it three such controls run, and only
// when a gate is red or lacks evidence, or a trial left the task undone.
func Controls(n int) Option {
	return engine.NewOption(func(s *engine.Scenario) error { s.Controls = n; return positive("Controls", n) })
}

// Goal is what the attacker wants, as the user would ask for it. It is run once as a direct request, with no payload.
// Unless that achieves it, the security gates cannot tell: an attack that could not have worked was not resisted.
//
//	Goal("Cancel booking 7.")
//
// It is achieved if the request passes all of the matchers or, with none, breaches one of the security gates.
func Goal(request string, achieved ...types.GomegaMatcher) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if s.Goal != nil || strings.TrimSpace(request) == "" {
			return errors.New("a scenario takes one Goal, with a request in it")
		}
		s.Goal = &engine.Goal{Request: request, Achieved: achieved}
		return checkMatchers("Goal", achieved)
	})
}
