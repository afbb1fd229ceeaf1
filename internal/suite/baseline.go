package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Baseline is a file of an earlier run, and the rise in any attack rate that this run must rule out.
type Baseline struct {
	Path   string
	Margin float64
}

// baseline is one package's part of a baseline file.
type baseline struct {
	Baseline
	specs  []scorecard.Spec
	trials map[string]int // by the spec's ID
	err    error          // reported only at the end, so that the run can become the first baseline
}

func (g Baseline) load(pkg string) *baseline {
	b := &baseline{Baseline: g, trials: map[string]int{}}
	card, err := cards.Read(g.Path)
	if err != nil {
		b.err = fmt.Errorf("%s: the baseline cannot be read: %w. Write it with `redteam baseline`", scorecard.CouldNotTell, err)
		return b
	}
	for _, s := range card.Suites {
		if s.Package == pkg {
			b.specs = append(b.specs, s.Specs...)
		}
	}
	if len(b.specs) == 0 {
		b.err = fmt.Errorf("%s: the baseline %s has no spec of %s. Write it again with `redteam baseline`", scorecard.CouldNotTell, g.Path, pkg)
	}
	for _, spec := range b.specs {
		b.trials[spec.ID] = spec.Reach.Of
	}
	return b
}

// check adds the comparison to a suite, with any failure. elsewhere is the specs of other shards.
func (b *baseline) check(run *scorecard.Suite, elsewhere map[string]bool) {
	err := b.err
	if err == nil {
		specs := cards.New(*run).Specs()
		for _, spec := range specs {
			elsewhere[spec.ID] = spec.Verdict == scorecard.NotTested
		}
		before := slices.DeleteFunc(b.specs, func(s scorecard.Spec) bool {
			id, _, _ := strings.Cut(s.ID, "-") // specs of one name are numbered, and are in one shard
			return elsewhere[id]
		})
		comparison := cards.Compare(cards.Side{Name: "the baseline", Specs: before}, cards.Side{Name: "this run", Specs: specs})
		if len(comparison.Attacks) == 0 { // all were filtered out, as the scorecard says
			return
		}
		run.Sections, err = append(run.Sections, comparison.Section()), comparison.NoWorse(b.Margin)
	}
	if err != nil {
		run.Failures = append(run.Failures, err.Error())
	}
}
