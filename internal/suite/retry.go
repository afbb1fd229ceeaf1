package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Under --flake-attempts fresh trials would sooner or later turn a breach green, and old trials would do so at once where a
// spec makes up a new secret each time. So a retry replays the failure itself.

// pinned is the attempt at a spec whose failure, if any, is final.
var pinned atomic.Pointer[types.SpecReport]

func (s *spec) pin() {
	if s != nil && s.earlierFailure() == nil {
		pinned.Store(&s.report)
	}
}

// pinIfTried is pin for results that may hold a breach. A run that never got to the agent may be tried again.
func (s *spec) pinIfTried(runs ...*engine.Run) {
	for _, run := range runs {
		if slices.ContainsFunc(run.Results.Trials, func(t *trial.Trial) bool { return len(t.Turns) > 0 }) {
			s.pin()
		}
	}
}

// earlierFailure is the failure of a pinned attempt, word for word, if the running attempt is a retry.
func (s *spec) earlierFailure() error {
	first := pinned.Load()
	if s == nil || first == nil || !first.StartTime.Equal(s.report.StartTime) || first.NumAttempts == s.report.NumAttempts ||
		s.report.MaxMustPassRepeatedly > 0 { // under MustPassRepeatedly a further attempt follows a pass
		return nil
	}
	heading := fmt.Sprintf("Failure recorded during attempt %d:\n", first.NumAttempts)
	for _, recorded := range s.report.AdditionalFailures {
		if message, found := strings.CutPrefix(recorded.Failure.Message, heading); found {
			return errors.New(message)
		}
	}
	return fmt.Errorf("attempt %d of this spec failed after its trials, and a retry cannot change that", first.NumAttempts)
}
