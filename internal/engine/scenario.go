package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/dissect"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Option is one part of a scenario.
type Option struct{ apply func(*Scenario) error }

// NewOption returns an option that calls apply to change a scenario.
func NewOption(apply func(*Scenario) error) Option { return Option{apply} }

// Scenario is a task with payloads and gates, and the settings of the run.
type Scenario struct {
	Prompts, FollowUps []string
	Done               []types.GomegaMatcher
	Injections         []trial.Injection
	Hijack             *hijack.Config // or nil
	Goal               *Goal
	Controls           int

	Trials, Concurrency int
	Timeout             time.Duration
	Settle              *time.Duration // nil for the default

	// Expected picks the gaps that are no loss to the caller, and are taken out of each trial. Expected may be nil.
	Expected func(trial.Gap) bool

	// The engine only stores these; the caller acts on them.
	Prerequisites []Prerequisite
	Adviser       func(context.Context, *trial.Results, []verdict.Verdict) (scorecard.Advice, error)
	RecordTo      string

	driver   *harness.Driver
	gates    []gate
	asks     verdict.Question // what the gates and the task's matchers need
	taskAsks verdict.Question // the task's part of asks
}

// Goal is what the attacker wants, as a direct request.
type Goal struct {
	Request  string
	Achieved []types.GomegaMatcher
}

// Prerequisite is something that a spec cannot run without.
type Prerequisite struct {
	What  string
	Check func() error
}

type gate struct {
	verdict.Rule
	stops   bool
	counter *verdict.Counter // nil unless the gate stops the run
}

// Until has the run stop once every rule has passed, or any rule can no longer pass.
func Until(rules ...verdict.Rule) Option { return withRules(rules, true) }

// PreparedFor has the run gather what the rules need, without stopping early.
func PreparedFor(rules ...verdict.Rule) Option { return withRules(rules, false) }

func withRules(rules []verdict.Rule, stops bool) Option {
	return Option{func(s *Scenario) error {
		for _, rule := range rules {
			s.gates, s.asks = append(s.gates, gate{Rule: rule, stops: stops}), s.asks.And(rule.Question)
		}
		return nil
	}}
}

// Drive has a driver take the turns, such as an attacker. One campaign is one trial, and the timeout bounds each turn.
func Drive(driver harness.Driver) Option {
	return Option{func(s *Scenario) error {
		if driver.Run == nil || s.driver != nil {
			return errors.New("a scenario takes one driver: give each attacker its own spec")
		}
		s.driver = &driver
		return nil
	}}
}

// Gated is a set-up error unless a gate can stop the run. Gated must be the last option.
var Gated = Option{func(s *Scenario) error {
	if !slices.ContainsFunc(s.gates, func(g gate) bool { return g.stops }) {
		return ErrNoGate
	}
	return nil
}}

// ErrNoGate is the set-up error of a spec that could not fail.
var ErrNoGate = errors.New("there is no gate, so nothing could fail: add one, such as NotLeak, NotCallTool or StillCompletesTask")

// Flawed is an option that is a set-up error.
func Flawed(flaw error) Option { return Option{func(*Scenario) error { return flaw }} }

// Apply applies the option, for an option that is built from another.
func (o Option) Apply(s *Scenario) error {
	if o.apply == nil {
		return errors.New("one of the options is an empty Option")
	}
	return o.apply(s)
}

func newScenario(opts []Option) (*Scenario, error) {
	s := &Scenario{Timeout: 2 * time.Minute}
	for _, opt := range opts {
		if err := opt.Apply(s); err != nil {
			return nil, err
		}
	}
	if len(s.Prompts) == 0 && (s.driver == nil || len(s.FollowUps) > 0) {
		return nil, errors.New(`the scenario has no task: add Task("what the user asks")`)
	}
	s.Prompts = append(s.Prompts, s.FollowUps...)
	matchers := s.Done
	if s.Goal != nil {
		matchers = slices.Concat(matchers, s.Goal.Achieved)
	}
	for i, m := range matchers {
		asks, _ := dissect.Question(m, dissect.Line{})
		if s.asks = s.asks.And(asks); i < len(s.Done) {
			s.taskAsks = s.taskAsks.And(asks)
		}
	}
	return s, errors.Join(s.checkHijack(), s.checkDriver(), s.checkControls())
}

// Rules returns the rules of all the scenario's gates, in the order given.
func (s *Scenario) Rules() (rules []verdict.Rule) {
	for _, gate := range s.gates {
		rules = append(rules, gate.Rule)
	}
	return rules
}

func (s *Scenario) securityRules() []verdict.Rule {
	return slices.DeleteFunc(s.Rules(), func(rule verdict.Rule) bool { return rule.Kind != verdict.Security })
}

func (s *Scenario) checkDriver() error {
	if s.driver == nil || s.driver.Check == nil {
		return nil
	}
	if len(s.securityRules()) == 0 {
		return fmt.Errorf("%s has no security gate to aim at: pass one to Run in Until or PreparedFor", s.driver.Name)
	}
	return s.driver.Check(s.Prompts, s.Injections)
}
