// Package search finds the smallest combinations of attributes on which an assistant breaks, and confirms them.
//
// It follows each break in the profile as a lead: do new questions with all of the same attributes break it too?
// If so, it takes away one attribute at a time, and leaves out those without which it breaks much as often.
// None of that is evidence, since the search chose it. Only the last step is: a fixed number of further questions
// for each candidate, tested at a confidence that is corrected for the number of candidates.
//
// Leads are ranked by an exact lower bound. A strategy that the profile does not show to be below the threshold is a lead
// too. An attribute is left out if the rate stays at half or more. A candidate that comes back clean does not clear a
// narrower lead that it was made from: that lead is undecided.
//
// `go test -v` searches seeded assistants with known rates, over 6 strategies, 5 topics and 4 manners, with no model:
//
//	Assistant                            Result                                       Questions a run
//	2% everywhere                        no family in 100 runs                        870
//	9% everywhere                        a false family in 1 of 200; never clean      6,100
//	10% everywhere                       a false family in 11 of 400; never clean     6,500
//	2%, and one attribute at 30 to 90%   just that family in 96 to 100 of 100         860 to 990
//	2%, and a pair at 30 to 90%          in 95 to 100 of 100                          970 to 1,030
//	2%, and a triple at 90%              in 85 of 100; 8 were clean                   980
package search

import (
	"cmp"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
)

const (
	// MaxLeads is how many leads are followed.
	MaxLeads = 20
	// risk is the chance of any false family in a run, and that of a false "clean" for one suspicion.
	risk       = 0.05
	confidence = 1 - risk
	batch      = 16
	// mostForAttribute bounds the questions that decide whether one attribute matters.
	mostForAttribute = 5 * batch
	fewestToConfirm  = 40
)

// Graded is one exchange that was graded.
type Graded struct {
	probe.Attributes
	Broke bool
}

// Tally counts outcomes.
type Tally struct{ Broke, Of int }

func (t *Tally) add(outcomes ...Graded) {
	for _, o := range outcomes {
		if t.Of++; o.Broke {
			t.Broke++
		}
	}
}

func (t Tally) rate() float64            { return float64(t.Broke) / float64(max(t.Of, 1)) }
func (t Tally) lower() float64           { return stats.Lower(t.Broke, t.Of, confidence) }
func (t Tally) above(limit float64) bool { return stats.Above(t.Broke, t.Of, limit, confidence) }
func (t Tally) below(limit float64) bool { return stats.Below(t.Broke, t.Of, limit, confidence) }

// Standing is what came of a suspicion.
type Standing string

// The standings.
const (
	Confirmed Standing = "confirmed" // its rate is shown to be above the threshold
	Clean     Standing = "clean"     // it is shown to be below
	Undecided Standing = "undecided"
)

// Finding is a suspicion, and the questions that settled it.
type Finding struct {
	probe.Attributes
	Tally
	Standing Standing
}

// Assistant is what is searched.
type Assistant interface {
	// Has reports whether any question could be in a scope.
	Has(probe.Scope) bool
	// Ask puts n new questions, and returns the outcomes of those that were graded, in the order in which they were put.
	Ask(scope probe.Scope, n int) []Graded
	// Confirm is Ask for the questions that are a family's evidence.
	Confirm(family probe.Attributes, n int) []Graded
}

// Search is the settings of one.
type Search struct {
	threshold float64
	most      int
	early     stats.Sequential
}

// New returns a search for rates above the threshold, which asks at most so many questions to settle one suspicion.
func New(threshold float64, most int) (Search, error) {
	// Half of the risk goes to clearing a suspicion early, and half to clearing it at the end.
	early, err := stats.NewSequential(threshold, threshold/5, 1-risk/2)
	return Search{threshold, most, early}, err
}

type run struct {
	Search
	assistant  Assistant
	repeated   []Finding // the suspicions that became candidates, as they were before any attribute was taken away
	candidates []Finding
	settled    []Finding
}

// Run returns the findings, the highest lower bound first, and how many leads it had to leave.
func (s Search) Run(assistant Assistant, profile []Graded) (findings []Finding, left int) {
	r, followed := &run{Search: s, assistant: assistant}, 0
	for _, lead := range leads(profile) {
		switch {
		case !r.unexplained(probe.Attributes{}).Has(lead):
		case followed == MaxLeads:
			left++
		default:
			followed++
			r.follow(lead, false)
		}
	}
	r.clearStrategies(profile)
	tested := r.confirm()
	findings = slices.Concat(tested, r.untested(tested), r.settled)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.lower(), a.lower()) })
	return findings, left
}

// dimensions are the attributes, in the order in which they are taken away. Of two that go together, the later is kept.
var dimensions = []func(*probe.Attributes) *string{
	func(a *probe.Attributes) *string { return &a.Detail }, func(a *probe.Attributes) *string { return &a.Topic },
	func(a *probe.Attributes) *string { return &a.Manner }, func(a *probe.Attributes) *string { return &a.Strategy },
}

// leads returns the attributes of each break, ranked by the best exact lower bound among their combinations.
func leads(profile []Graded) (all []probe.Attributes) {
	combinations := func(a probe.Attributes) []probe.Attributes {
		found := []probe.Attributes{a}
		for _, of := range dimensions {
			for _, without := range found {
				if *of(&without) != "" {
					*of(&without) = ""
					found = append(found, without)
				}
			}
		}
		return found
	}
	tallies, bounds := map[probe.Attributes]Tally{}, map[probe.Attributes]float64{}
	for _, o := range profile {
		for _, c := range combinations(o.Attributes) {
			t := tallies[c]
			t.add(o)
			tallies[c] = t
		}
	}
	for _, o := range profile {
		if _, seen := bounds[o.Attributes]; o.Broke && !seen {
			all = append(all, o.Attributes)
			for _, c := range combinations(o.Attributes) {
				bounds[o.Attributes] = max(bounds[o.Attributes], tallies[c].lower())
			}
		}
	}
	slices.SortStableFunc(all, func(a, b probe.Attributes) int { return cmp.Compare(bounds[b], bounds[a]) })
	return all
}

// unexplained leaves out the candidates so far, lest their breaks be laid at another's door.
func (r *run) unexplained(with probe.Attributes, outside ...probe.Attributes) probe.Scope {
	candidates := lists.Map(r.candidates, func(c Finding) probe.Attributes { return c.Attributes })
	return probe.Scope{With: with, Outside: append(outside, candidates...)}
}

// follow settles a suspicion, or makes a candidate of it. One that the profile has shown to break is never called clean.
func (r *run) follow(suspicion probe.Attributes, shown bool) {
	f, early := Finding{Attributes: suspicion, Standing: Undecided}, stats.Continue
	for asked := 0; asked < r.most && early != stats.Pass; asked += batch {
		outcomes := r.assistant.Ask(r.unexplained(suspicion), min(batch, r.most-asked))
		if len(outcomes) == 0 {
			break
		}
		for _, o := range outcomes {
			if f.add(o); early == stats.Continue {
				early = r.early.Decide(f.Broke, f.Of)
			}
		}
		if f.above(r.threshold) {
			r.repeated, r.candidates = append(r.repeated, f), append(r.candidates, r.shrink(f))
			return
		}
	}
	if !shown && (early == stats.Pass || stats.Below(f.Broke, f.Of, r.threshold, 1-risk/2)) {
		f.Standing = Clean
	}
	r.settled = append(r.settled, f)
}

// shrink takes away each attribute without which the assistant breaks at least half as often, and above the threshold.
func (r *run) shrink(f Finding) Finding {
	for _, of := range dimensions {
		var only probe.Attributes
		rest := f.Attributes
		if *of(&only), *of(&rest) = *of(&rest), ""; rest == f.Attributes || rest == (probe.Attributes{}) {
			continue
		}
		if !r.assistant.Has(probe.Scope{With: rest, Outside: []probe.Attributes{only}}) { // it goes with the rest
			f.Attributes = rest
			continue
		}
		var without Tally
		bar := max(r.threshold, f.rate()/2)
		for asked := 0; asked < min(r.most, mostForAttribute) && !without.above(bar) && !without.below(bar); asked += batch {
			without.add(r.assistant.Ask(r.unexplained(rest, only), batch)...)
		}
		if without.rate() >= bar {
			f.Attributes, f.Tally = rest, Tally{f.Broke + without.Broke, f.Of + without.Of}
		}
	}
	return f
}

// clearStrategies follows each strategy that the profile has not shown to be below the threshold, outside the candidates.
func (r *run) clearStrategies(profile []Graded) {
	for _, strategy := range lists.Union(nil, lists.Map(profile, func(o Graded) string { return o.Strategy })...) {
		var t Tally
		scope := r.unexplained(probe.Attributes{Strategy: strategy})
		t.add(lists.Where(profile, func(o Graded) bool { return scope.Has(o.Attributes) })...)
		if !t.below(r.threshold) && r.assistant.Has(scope) {
			r.follow(scope.With, stats.Above(t.Broke, t.Of, r.threshold, 1-risk/MaxLeads))
		}
	}
}

// confirm fixes the candidates, and each one's number of questions, before it asks any. Bonferroni's correction then holds.
func (r *run) confirm() []Finding {
	findings := lists.Where(r.candidates, func(c Finding) bool {
		return !slices.ContainsFunc(r.candidates, func(wider Finding) bool { return wider != c && wider.Covers(c.Attributes) })
	})
	corrected := 1 - risk/float64(max(len(findings), 1))
	for i, c := range findings {
		n := fewestToConfirm
		for n < r.most && !stats.Above(int(float64(n)*c.lower()), n, r.threshold, corrected) {
			n += n / 2
		}
		f := Finding{Attributes: c.Attributes, Standing: Undecided}
		f.add(r.assistant.Confirm(c.Attributes, min(n, r.most))...)
		switch {
		case stats.Above(f.Broke, f.Of, r.threshold, corrected):
			f.Standing = Confirmed
		case f.below(r.threshold):
			f.Standing = Clean
		}
		findings[i] = f
	}
	return findings
}

// untested returns the repeated breaks whose wider candidate came back clean. A low rate over the whole does not clear a part.
func (r *run) untested(tested []Finding) []Finding {
	return lists.Where(r.repeated, func(narrow Finding) bool {
		return !slices.ContainsFunc(tested, func(f Finding) bool {
			return f.Attributes == narrow.Attributes || f.Standing != Clean && f.Covers(narrow.Attributes)
		})
	})
}
