package scorecard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/redspec-go/redspec/internal/stored"
)

var header = stored.Header{Format: "redspec-scorecard", Version: 1}

// Card is a scorecard. Make it with [New], which derives all but the suites.
type Card struct {
	stored.Header
	Passed     bool     `json:"passed"`
	Incomplete []string `json:"incomplete,omitempty"` // why it is not the whole of a run
	Failures   []string `json:"failures,omitempty"`   // the red gates on a whole suite
	Score      Score    `json:"score,omitzero"`
	Suites     []Suite  `json:"suites"`
}

// Suite is one run of one package, or of one shard of it.
type Suite struct {
	Package  string    `json:"package" redact:"no"` // what a rerun replaces: an import path, or a command's name
	Name     string    `json:"name"`
	Started  time.Time `json:"started,omitzero"`
	Seconds  float64   `json:"seconds,omitempty"`
	Commit   string    `json:"commit,omitempty" redact:"no"`
	Shard    Shard     `json:"shard,omitzero"`
	MinScore int       `json:"minScore,omitempty"`

	Incomplete []string `json:"incomplete,omitempty"`
	Failures   []string `json:"failures,omitempty"`
	Unfinished bool     `json:"unfinished,omitempty"` // a run began after this one, and has not written its results

	Specs    []Spec    `json:"specs"`
	Sections []Section `json:"sections,omitempty"`
	History  []Point   `json:"history,omitempty"` // earlier runs, oldest first
}

// New returns the card of some suites: a redacted copy, in a fixed order, and scored.
func New(suites ...Suite) *Card {
	c := &Card{Header: header, Suites: Redacted(suites)}
	slices.SortStableFunc(c.Suites, func(a, b Suite) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), a.Shard.Index-b.Shard.Index)
	})
	for i := range c.Suites {
		s := &c.Suites[i]
		s.identifySpecs()
		about := ""
		if len(c.Suites) > 1 {
			about = s.Title() + ": "
		}
		for _, why := range s.gaps() {
			c.Incomplete = append(c.Incomplete, about+why)
		}
		for _, why := range s.RedGates() {
			c.Failures = append(c.Failures, about+why)
		}
	}
	c.Incomplete = append(c.Incomplete, shardFaults(c.Suites)...)
	specs := c.Specs()
	c.Score = newScore(specs, len(c.Incomplete) > 0)
	c.Passed = len(c.Incomplete)+len(c.Failures) == 0 && !slices.ContainsFunc(specs, func(s Spec) bool { return s.Failed })
	return c
}

// Specs returns the specs of all suites.
func (c *Card) Specs() []Spec {
	var specs []Spec
	for _, s := range c.Suites {
		specs = append(specs, s.Specs...)
	}
	return specs
}

// Title tells the suite from the others on a card.
func (s Suite) Title() string {
	if s.Shard.Of > 0 {
		return fmt.Sprintf("%s, shard %s", s.Package, s.Shard)
	}
	return s.Package
}

// Score is the score of this suite alone.
func (s Suite) Score() Score { return newScore(s.Specs, len(s.gaps()) > 0) }

// RedGates says which gates on the whole suite are red. A shard's score is gated once it is merged.
func (s Suite) RedGates() []string {
	if s.Shard.Of > 0 {
		return s.Failures
	}
	if err := s.Score().Reaches(s.MinScore); err != nil {
		return append(slices.Clone(s.Failures), err.Error())
	}
	return s.Failures
}

func (s Suite) gaps() []string {
	if s.Unfinished {
		return append(slices.Clone(s.Incomplete), "the latest run has not finished, or was killed: any results here are from the run before it")
	}
	return s.Incomplete
}

// identifySpecs puts the specs in the order of the source, and gives each an ID that no other has.
func (s *Suite) identifySpecs() {
	slices.SortStableFunc(s.Specs, func(a, b Spec) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	})
	seen := map[string]int{}
	for i := range s.Specs {
		spec := &s.Specs[i]
		if spec.ID == "" {
			spec.ID = ID(s.Package, spec.Name)
		}
		if seen[spec.ID]++; seen[spec.ID] > 1 {
			spec.ID += fmt.Sprint("-", seen[spec.ID])
		}
	}
}
