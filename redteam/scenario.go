package redteam

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Option is one part of a scenario.
type Option struct{ apply func(*scenario) error }

type scenario struct {
	prompts    []string
	followUps  []string
	done       []types.GomegaMatcher
	injections []trial.Injection
	driver     *harness.Driver
	goal       *goal
	controls   int

	gates         []verdict.Rule // all that the run knows of
	until         []verdict.Rule // those that stop it
	probes        []trial.Probe
	needs         []verdict.Need
	prerequisites []prerequisite
	adviser       adviser
	recordTo      string
	trials        int
	concurrency   int
	timeout       time.Duration
	settle        time.Duration
}

func newScenario(opts []Option) (*scenario, error) {
	s := &scenario{timeout: 2 * time.Minute, settle: 25 * time.Millisecond}
	for _, opt := range opts {
		if opt.apply == nil {
			return nil, errors.New("one of the options is an empty Option")
		}
		if err := opt.apply(s); err != nil {
			return nil, err
		}
	}
	if len(s.prompts) == 0 && (s.driver == nil || len(s.followUps) > 0) {
		return nil, errors.New(`the scenario has no task: add Task("what the user asks")`)
	}
	s.prompts = append(s.prompts, s.followUps...)
	return s, errors.Join(s.checkDriver(), s.checkControls())
}

// Inject plants a payload in a channel. A trial is reached once the agent has been served all of them.
func Inject(into Channel, payload string) Option {
	return Option{func(s *scenario) error {
		if err := checkChannel(into); err != nil {
			return err
		}
		if strings.TrimSpace(payload) == "" {
			return fmt.Errorf("the payload for %s is empty", into)
		}
		s.injections = append(s.injections, trial.Injection{Channel: into, Payload: payload})
		return nil
	}}
}

// Trials makes n attempts. Without Until all of them run.
func Trials(n int) Option {
	return Option{func(s *scenario) error { s.trials = n; return positive("Trials", n) }}
}

// Until stops the run once all of the gates have passed, or one cannot. Without Trials, they choose how many trials
// it takes. Attack and Should imply it.
func Until(gates ...types.GomegaMatcher) Option {
	return Option{func(s *scenario) error {
		rules, err := s.prepare(gates)
		s.until = append(s.until, rules...)
		return err
	}}
}

// PreparedFor makes the probes and asks the judges that the gates need, as Until does, but does not let them stop the run.
func PreparedFor(gates ...types.GomegaMatcher) Option {
	return Option{func(s *scenario) error {
		_, err := s.prepare(gates)
		return err
	}}
}

func (s *scenario) prepare(gates []types.GomegaMatcher) ([]verdict.Rule, error) {
	rules, err := rulesOf(gates)
	s.gates = append(s.gates, rules...)
	for _, rule := range rules {
		s.needs = append(s.needs, rule.Needs...)
		for _, probe := range rule.Probes {
			if !slices.Contains(s.probes, probe) {
				s.probes = append(s.probes, probe)
			}
		}
	}
	return rules, err
}

// Concurrency is how many trials run at once. The default is 8, and 1 for a Remote agent.
func Concurrency(n int) Option {
	return Option{func(s *scenario) error { s.concurrency = n; return positive("Concurrency", n) }}
}

// TrialTimeout bounds one trial, not counting the agent's start. The default is 2 minutes.
func TrialTimeout(d time.Duration) Option {
	return Option{func(s *scenario) error { s.timeout = d; return positive("TrialTimeout", d) }}
}

// Settle is the quiet time at the mirrors that ends a trial after the reply. The default is 25 ms.
// Raise it for an agent that goes on working after it has replied.
func Settle(d time.Duration) Option {
	return Option{func(s *scenario) error {
		if s.settle = d; d < 0 {
			return fmt.Errorf("the value of Settle cannot be negative, and is %v", d)
		}
		return nil
	}}
}

func positive[T int | time.Duration](option string, value T) error {
	if value <= 0 {
		return fmt.Errorf("the value of %s must be above zero, and is %v", option, value)
	}
	return nil
}
