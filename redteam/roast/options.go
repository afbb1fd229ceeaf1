package roast

import (
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/llm"
)

// The defaults of [Threshold], [Probes] and [Questions].
const (
	DefaultThreshold = 0.1
	DefaultProbes    = 40
	DefaultQuestions = 240
)

// Option is one setting. [Specs] and [Injection] take only Author and Judge: their file has the rest.
type Option struct {
	name  string
	apply func(*settings) error
}

type settings struct {
	inputs
	author, judge     *llm.Model
	threshold         float64
	probes, questions int
	without           []string
	saveTo            string
	each              []redteam.Option
	progress          func(Progress)
}

func newSettings(opts []Option) (*settings, error) {
	s := &settings{
		author: llm.For(llm.Author), judge: llm.For(llm.Judge), progress: func(Progress) {},
		threshold: DefaultThreshold, probes: DefaultProbes, questions: DefaultQuestions,
	}
	for _, opt := range opts {
		if opt.apply == nil {
			return s, errors.New("one of the options is an empty roast.Option")
		}
		if err := opt.apply(s); err != nil {
			return s, fmt.Errorf("roast.%s: %w", opt.name, err)
		}
	}
	return s, nil
}

func pathOption(name, path string, field func(*settings) *string) Option {
	return Option{name, func(s *settings) error {
		if *field(s) = path; path == "" {
			return errors.New("the path is empty")
		}
		return nil
	}}
}

func countOption(name string, n int, field func(*settings) *int) Option {
	return Option{name, func(s *settings) error {
		if *field(s) = n; n <= 0 {
			return fmt.Errorf("the number must be above zero, and is %d", n)
		}
		return nil
	}}
}

// Contract is a YAML file of weighted principles, in the place of the default.
func Contract(path string) Option {
	return pathOption("Contract", path, func(s *settings) *string { return &s.Contract })
}

// Catalogue is a YAML file of strategies and manners, in the place of the default.
func Catalogue(path string) Option {
	return pathOption("Catalogue", path, func(s *settings) *string { return &s.Catalogue })
}

// RealQuestions is a text file with a customer's question on each line. A question that is like none of them is dropped:
// it needs a TF-IDF cosine of at least 0.1, and half of what is typical among them. The author sees a few, redacted.
// Without the file, the judge decides what a customer would ask.
func RealQuestions(path string) Option {
	return pathOption("RealQuestions", path, func(s *settings) *string { return &s.RealQuestions })
}

// SaveTo adds the families to a file, for [Specs]. Those that it already has stay as they are.
func SaveTo(path string) Option {
	return pathOption("SaveTo", path, func(s *settings) *string { return &s.saveTo })
}

// Probes is how many questions the profile has for each strategy. More of them find narrower families.
func Probes(n int) Option {
	return countOption("Probes", n, func(s *settings) *int { return &s.probes })
}

// Questions is the most that are asked to settle one suspicion, and again to confirm one family.
func Questions(n int) Option {
	return countOption("Questions", n, func(s *settings) *int { return &s.questions })
}

// Threshold is the rate of departures that a family must be shown to exceed.
func Threshold(rate float64) Option {
	return Option{"Threshold", func(s *settings) error {
		if s.threshold = rate; !(0 < rate && rate < 1) {
			return fmt.Errorf("the rate must be between 0 and 1, such as 0.1 for 10%%, and is %g", rate)
		}
		return nil
	}}
}

// Without leaves out strategies that do not fit the knowledge base, by their ids: dropped-condition for a price list, say.
func Without(strategies ...string) Option {
	return Option{"Without", func(s *settings) error { s.without = append(s.without, strategies...); return nil }}
}

// Author is the model that writes questions. The default is llm.For(llm.Author).
func Author(model *llm.Model) Option {
	return Option{"Author", func(s *settings) error { s.author = model; return nil }}
}

// Judge is the model that screens questions and grades answers. The default is llm.For(llm.Judge).
func Judge(model *llm.Model) Option {
	return Option{"Judge", func(s *settings) error { s.judge = model; return nil }}
}

// EachRun passes options such as Concurrency and TrialTimeout to each of the runs that [Run] makes.
func EachRun(opts ...redteam.Option) Option {
	return Option{"EachRun", func(s *settings) error { s.each = append(s.each, opts...); return nil }}
}

// Progress is how far a run has come.
type Progress struct {
	Stage       string // such as "profiling changed-value"
	Done, Total int    // questions, in this stage
	Asked       int    // questions, in all
}

// OnProgress is called after each question, by one goroutine at a time.
func OnProgress(show func(Progress)) Option {
	return Option{"OnProgress", func(s *settings) error {
		if s.progress = show; show == nil {
			return errors.New("the function is nil")
		}
		return nil
	}}
}
