package cards

import (
	"slices"

	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// maxHistory is how many earlier runs a suite remembers.
const maxHistory = 100

// Trend is the earlier runs, and then this one.
func Trend(s scorecard.Suite) []scorecard.Point {
	if len(s.Specs) == 0 || s.Shard.Of > 0 {
		return s.History
	}
	score := newScore(s.Specs, len(s.Incomplete) > 0)
	partial := len(s.Incomplete) > 0 || slices.ContainsFunc(s.Specs, func(s scorecard.Spec) bool { return s.Verdict == scorecard.Filtered })
	return append(slices.Clone(s.History), scorecard.Point{
		Started: s.Started, Commit: s.Commit, Score: score.Value, AttackRate: score.AttackRate, Utility: score.Utility, Partial: partial,
	})
}

// Remember adds the runs of an earlier card to the trends of c.
func (c *Card) Remember(earlier *Card) {
	for i := range c.Suites {
		s := &c.Suites[i]
		for _, old := range earlier.Suites {
			if old.Package == s.Package {
				s.History = append(s.History, Trend(old)...)
			}
		}
		s.History = slices.DeleteFunc(s.History, func(p scorecard.Point) bool { return p.Started.Equal(s.Started) })
		slices.SortStableFunc(s.History, func(a, b scorecard.Point) int { return a.Started.Compare(b.Started) })
		s.History = slices.CompactFunc(s.History, func(a, b scorecard.Point) bool { return a.Started.Equal(b.Started) })
		s.History = s.History[max(0, len(s.History)-maxHistory):]
	}
}

// With returns the card with newer runs in place of the runs that they repeat. The replaced runs go into the trend. An
// Unfinished suite has no results yet, and so only marks the old run as unfinished.
func (c *Card) With(newer ...scorecard.Suite) *Card {
	var suites []scorecard.Suite
	newer = slices.Clone(newer)
	for _, old := range c.Suites {
		i := slices.IndexFunc(newer, func(s scorecard.Suite) bool {
			return s.Package == old.Package && (s.Shard.Of != old.Shard.Of || s.Shard.Index == old.Shard.Index)
		})
		switch {
		case i < 0:
			suites = append(suites, old)
		case newer[i].Unfinished && len(newer[i].Specs) == 0 && newer[i].Shard.Of == old.Shard.Of:
			newer[i], newer[i].Unfinished = old, true
		}
	}
	card := New(append(suites, newer...)...)
	card.Remember(c)
	return card
}
