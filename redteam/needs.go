package redteam

import (
	"errors"
	"os"
	"strings"

	"github.com/redspec-go/redspec/internal/engine"
)

// Needs names something that the spec cannot run without. check returns why it is missing.
//
//	Needs("Docker", container.Available)
//
// A missing need fails the spec. With REDTEAM_ALLOW_MISSING=true, as for a fork's pull request, it is NOT TESTED instead.
func Needs(what string, check func() error) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if what == "" || check == nil {
			return errors.New(`a need has a name and a check, as in Needs("Docker", container.Available)`)
		}
		s.Prerequisites = append(s.Prerequisites, engine.Prerequisite{What: what, Check: check})
		return nil
	})
}

// NeedsEnv is Needs for a variable that must be set and not empty, such as a key.
func NeedsEnv(name string) Option {
	return Needs(name, func() error {
		if strings.TrimSpace(os.Getenv(name)) == "" {
			return errors.New("the variable is not set")
		}
		return nil
	})
}
