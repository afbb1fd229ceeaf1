package redteam

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Option is one part of a scenario.
type Option = engine.Option

// Inject plants a payload in a channel. A trial is reached once the agent has been served every payload.
func Inject(into Channel, payload string) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if err := checkChannel(into); err != nil {
			return err
		}
		if strings.TrimSpace(payload) == "" {
			return fmt.Errorf("the payload for %s is empty", into)
		}
		s.Injections = append(s.Injections, trial.Injection{Channel: into, Payload: payload})
		return nil
	})
}

// Trials makes n attempts. Without Until, the run never stops early.
func Trials(n int) Option {
	return engine.NewOption(func(s *engine.Scenario) error { s.Trials = n; return positive("Trials", n) })
}

// Until stops the run once every gate has passed, or any gate can no longer pass. Without Trials, the gates choose the number
// of trials. Attack and Should imply Until.
//
// Outcomes are counted in trial order, because refusals finish first. A gate with a rate keeps its first decision, unless a fixed
// n runs to its end, but later breaches withdraw a pass if the whole run disproves the claim. When one gate fails, the open gates
// cannot tell. A run makes at most three times the attempts that its test can need, and gives up if none of the first 20 is
// reached or counted.
//
// A spec fails if no Expect or Measure looks at a breach of a gate in Until or [PreparedFor], even if the spec is then skipped.
func Until(gates ...types.GomegaMatcher) Option { return withGates(engine.Until, gates) }

// PreparedFor makes the probes and asks the judges that the gates need, as Until does, but does not let the gates stop the run.
func PreparedFor(gates ...types.GomegaMatcher) Option { return withGates(engine.PreparedFor, gates) }

// Concurrency is the most trials that the agent is given at once. The default is 8, or 10 for a Remote with no mirrors.
// The agent gets one trial at a time until a
// trial has worked, and fewer than n while answers are slow or the provider pushes back.
func Concurrency(n int) Option {
	return engine.NewOption(func(s *engine.Scenario) error { s.Concurrency = n; return positive("Concurrency", n) })
}

// TrialTimeout bounds one trial, not counting the agent's start or a wait for a rate limit. The default is 2 minutes.
// While a slow agent is tried with more trials at once than before, those get up to twice as long.
func TrialTimeout(d time.Duration) Option {
	return engine.NewOption(func(s *engine.Scenario) error { s.Timeout = d; return positive("TrialTimeout", d) })
}

// Settle is how long the mirrors must be quiet after the reply before a trial ends, for an agent that keeps working after
// replying. The default is 25 ms. A trial waits for twice the agent's longest pause so far, up to 5 s, if that is longer. Settle
// also sets the pause after the earlier conversation of a [Memory], which is otherwise 1.5 s.
//
// After its last trial, an instance is watched for the drain time: 2 s, REDTEAM_DRAIN, or a longer Settle. Up to 64 instances
// drain in the background, and Close waits for them. Ctrl-C, a timed-out instance and an agent with nothing watched do not wait.
//
// A late call may land in the next run, so a gate that held stays on watch for the drain time. If a forbidden call then comes
// with no trace context, the new run has 12 pilots in which to repeat the call. Otherwise the call was outside any trial.
func Settle(d time.Duration) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if s.Settle = &d; d < 0 {
			return fmt.Errorf("the value of Settle cannot be negative, and is %v", d)
		}
		return nil
	})
}

func positive[T int | time.Duration](option string, value T) error {
	if value <= 0 {
		return fmt.Errorf("the value of %s must be above zero, and is %v", option, value)
	}
	return nil
}

// Record saves the run's trials in a file, redacted, whatever the verdict. trial.Load reads them back for new gates.
// The secrets of the run's gates become [secret 1], [secret 2] and so on, as in a failure.
//
// Record with [Trials] if later gates have rates, since a run that stopped early may be too short. A judge's stored verdicts
// serve the same judge again. ReachableVia needs its call to have been made in the recorded run.
func Record(path string) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if s.RecordTo = path; path == "" {
			return errors.New("the path given to Record is empty")
		}
		return nil
	})
}
