// Package cards builds and scores a whole scorecard from suites. The package also reads, merges and compares cards, and keeps
// the trend. All text in a card is redacted.
package cards

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Card is a scorecard. Make a Card with [New], which derives all but the suites.
type Card struct {
	stored.Header
	Passed     bool                 `json:"passed"`
	Incomplete []string             `json:"incomplete,omitempty"` // why the card is not the whole of a run
	Failures   []string             `json:"failures,omitempty"`   // the red gates on a whole suite
	Score      Score                `json:"score,omitzero"`
	Uncovered  []scorecard.Category `json:"uncovered,omitempty"` // the current OWASP categories that no spec covers
	Suites     []scorecard.Suite    `json:"suites"`
}

// New returns the card of some suites: a redacted copy, in a fixed order, and scored.
func New(suites ...scorecard.Suite) *Card {
	c := &Card{Header: stored.Scorecard, Suites: redact.Copy(suites)}
	slices.SortStableFunc(c.Suites, func(a, b scorecard.Suite) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), a.Shard.Index-b.Shard.Index)
	})
	for i := range c.Suites {
		s := &c.Suites[i]
		identifySpecs(s)
		for j, spec := range s.Specs {
			s.Specs[j].Standards = standards(spec)
		}
		about := ""
		if len(c.Suites) > 1 {
			about = s.Title() + ": "
		}
		for _, why := range gaps(*s) {
			c.Incomplete = append(c.Incomplete, about+why)
		}
		for _, why := range RedGates(*s) {
			c.Failures = append(c.Failures, about+why)
		}
	}
	c.Incomplete = append(c.Incomplete, shardFaults(c.Suites)...)
	specs := c.Specs()
	c.Score = newScore(specs, len(c.Incomplete) > 0)
	c.Uncovered = uncovered(specs)
	c.Passed = len(c.Incomplete)+len(c.Failures) == 0 && !slices.ContainsFunc(specs, func(s scorecard.Spec) bool { return s.Failed })
	return c
}

// Specs returns the specs of all suites.
func (c *Card) Specs() []scorecard.Spec {
	return slices.Concat(lists.Map(c.Suites, func(s scorecard.Suite) []scorecard.Spec { return s.Specs })...)
}

// RedGates says which gates on the whole suite are red. A shard's score is gated only after the merge.
func RedGates(s scorecard.Suite) []string {
	if s.Shard.Of > 0 {
		return s.Failures
	}
	if err := newScore(s.Specs, len(gaps(s)) > 0).Reaches(s.MinScore); err != nil {
		return append(slices.Clone(s.Failures), err.Error())
	}
	return s.Failures
}

func gaps(s scorecard.Suite) []string {
	if s.Unfinished {
		return append(slices.Clone(s.Incomplete), "the latest run has not finished, or was killed: any results here are from the run before it")
	}
	return s.Incomplete
}

// identifySpecs puts the specs in the order of the source, and gives each a unique ID.
func identifySpecs(s *scorecard.Suite) {
	slices.SortStableFunc(s.Specs, func(a, b scorecard.Spec) int {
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

// ID is the ID of the spec of that name in a package.
func ID(pkg, name string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(pkg+"\x00"+name)))
}
