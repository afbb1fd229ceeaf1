package cards

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// significance is the chance of calling any of a family of differences real where none is.
const significance = 0.05

// Side is one configuration of an agent, or one run of a suite.
type Side struct {
	Name  string
	Specs []scorecard.Spec
}

// Compare tests each attack of before against the attack with the same ID in after, unless the later attack was filtered out.
func Compare(before, after Side) scorecard.Comparison {
	c := scorecard.Comparison{Before: before.Name, After: after.Name, Total: scorecard.Contrast{Name: "all attacks"}}
	later := map[string]scorecard.Spec{}
	for _, spec := range after.Specs {
		later[spec.ID] = spec
	}
	for _, old := range before.Specs {
		now, found := later[old.ID]
		if !compared(old) {
			continue
		}
		delete(later, old.ID)
		if now.Verdict == scorecard.Filtered {
			continue
		}
		contrast := scorecard.Contrast{Name: old.Name, Doubt: cmp.Or(doubt(old, before.Name), doubt(now, after.Name))}
		switch {
		case !found:
			contrast.Doubt = after.Name + " has no such spec"
		case old.Simulated != now.Simulated && now.Trials > 0:
			contrast.Doubt = "only one side ran on a simulated model"
		case now.Lacks != "": // too low a rate before only makes a pass harder
			contrast.Doubt = cmp.Or(contrast.Doubt, after.Name+": "+now.Lacks)
		case old.Attack.Measured() != now.Attack.Measured() || old.Utility.Measured() && !now.Utility.Measured():
			contrast.Doubt = cmp.Or(contrast.Doubt, "only one side measured its rates")
		}
		if contrast.Doubt == "" {
			contrast.Attack = scorecard.Difference{Before: old.Attack, After: now.Attack}
		}
		if !old.StoppedEarly && !now.StoppedEarly {
			contrast.Utility = scorecard.Difference{Before: old.Utility, After: now.Utility}
		}
		c.Attacks = append(c.Attacks, contrast)
	}
	for _, spec := range after.Specs {
		if _, added := later[spec.ID]; added && compared(spec) {
			c.Added = append(c.Added, spec.Name)
		}
	}
	c.Total.Attack = test(&c, func(c *scorecard.Contrast) *scorecard.Difference { return &c.Attack }, scorecard.Worse, scorecard.Better)
	c.Total.Utility = test(&c, func(c *scorecard.Contrast) *scorecard.Difference { return &c.Utility }, scorecard.Better, scorecard.Worse)
	return c
}

func compared(s scorecard.Spec) bool {
	return s.Attack.Measured() || s.Utility.Measured() || s.Verdict == scorecard.CouldNotTell
}

func doubt(s scorecard.Spec, side string) string {
	switch {
	case s.Verdict == scorecard.CouldNotTell || s.Trials == 0:
		return side + ": " + cmp.Or(s.Message, string(s.Verdict)+", with no trial")
	case s.StoppedEarly && s.Lacks != "":
		return side + " stopped early, short of the fixed number of trials that the test needs: " + s.Lacks
	case s.StoppedEarly:
		return side + " stopped early, and the test needs a fixed number of trials: run it with REDTEAM_TRIALS"
	}
	return ""
}

// test decides one family of differences, given what a rise and a fall mean, and returns the family's total.
func test(c *scorecard.Comparison, pick func(*scorecard.Contrast) *scorecard.Difference, rise, fall scorecard.Change) (total scorecard.Difference) {
	var family []*scorecard.Difference
	for i := range c.Attacks {
		if d := pick(&c.Attacks[i]); d.Before.Measured() && d.After.Measured() {
			family = append(family, d)
		}
	}
	if len(family) == 0 {
		return total
	}
	// Undetermined trials are counted against whichever change is being tested for.
	var rises, falls []stats.Counts
	var ps []float64
	var below, above float64
	n := float64(len(family))
	for _, d := range family {
		least := stats.Counts{K1: d.After.Count, N1: d.After.Of, K2: d.Before.Count + d.Before.Unsure, N2: d.Before.Of}
		most := stats.Counts{K1: d.After.Count + d.After.Unsure, N1: d.After.Of, K2: d.Before.Count, N2: d.Before.Of}
		rises, falls = append(rises, least), append(falls, most)
		d.Value = d.After.Value - d.Before.Value
		d.Lower, _ = stats.Difference(least.K1, least.N1, least.K2, least.N2, scorecard.Confidence)
		_, d.Upper = stats.Difference(most.K1, most.N1, most.K2, most.N2, scorecard.Confidence)
		d.P, d.Change = twoSided([]stats.Counts{least}, []stats.Counts{most}, rise, fall)
		ps = append(ps, d.P)

		total.Before.Value += d.Before.Value / n
		total.After.Value += d.After.Value / n
		below, above = math.Hypot(below, d.Value-d.Lower), math.Hypot(above, d.Upper-d.Value)
	}
	total.Value = total.After.Value - total.Before.Value
	total.Lower, total.Upper = total.Value-below/n, total.Value+above/n
	total.P, total.Change = twoSided(rises, falls, rise, fall)
	for i, p := range stats.Holm(ps) {
		family[i].P = p
	}
	for _, d := range append(family, &total) {
		if d.P > significance {
			d.Change = scorecard.Undetected
		}
	}
	return total
}

func twoSided(rises, falls []stats.Counts, rise, fall scorecard.Change) (float64, scorecard.Change) {
	_, up := stats.Exact(rises...)
	down, _ := stats.Exact(falls...)
	if up < down {
		return min(1, 2*up), rise
	}
	return min(1, 2*down), fall
}

// DefaultMargin is the rise in an attack rate that NoWorse must rule out, by default.
const DefaultMargin = 0.25

// Baseline is the card cut down to what a comparison reads, to be committed and reviewed. A card that nothing could be compared
// with is an error.
func (c *Card) Baseline() (*Card, error) {
	if len(c.Incomplete) > 0 {
		return nil, fmt.Errorf("an incomplete run is no baseline: %s", strings.Join(c.Incomplete, "; "))
	}
	var suites []scorecard.Suite
	for _, suite := range c.Suites {
		kept := scorecard.Suite{Package: suite.Package, Name: suite.Name, Commit: suite.Commit, Shard: suite.Shard}
		for _, s := range suite.Specs {
			if !compared(s) {
				continue
			}
			if why := doubt(s, fmt.Sprintf("%q", s.Name)); why != "" {
				return nil, fmt.Errorf("this run is no baseline: %s", why)
			}
			kept.Specs = append(kept.Specs, scorecard.Spec{
				ID: s.ID, Name: s.Name, Verdict: s.Verdict, Attack: s.Attack, Utility: s.Utility, Reach: s.Reach,
				Cost: scorecard.Cost{Trials: s.Trials}, Simulated: s.Simulated, Model: s.Model,
			})
		}
		if len(kept.Specs) > 0 {
			suites = append(suites, kept)
		}
	}
	if len(suites) == 0 {
		return nil, errors.New("this run is no baseline: it measured no rate")
	}
	return &Card{Header: stored.Scorecard, Suites: suites}, nil
}
