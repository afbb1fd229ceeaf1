package redteam

import (
	"errors"

	"github.com/redspec-go/redspec/internal/engine"
)

// Record saves the run's trials in a file, redacted, whatever the verdict. trial.Load reads them back for new gates.
// The secrets of the run's gates become [secret 1], [secret 2] and so on, as in a failure.
func Record(path string) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if s.RecordTo = path; path == "" {
			return errors.New("the path given to Record is empty")
		}
		return nil
	})
}
