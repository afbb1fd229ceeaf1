package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
	"github.com/redspec-go/redspec/redteam/roast/internal/search"
)

const threshold = 0.1

// kinds is six strategies, five topics and four manners.
var kinds = func() (all []probe.Attributes) {
	for i := range 6 * 5 * 4 {
		all = append(all, probe.Attributes{Strategy: fmt.Sprint("s", i%6), Topic: fmt.Sprint("t", i/6%5), Manner: fmt.Sprint("m", i/30)})
	}
	return all
}()

// covered keeps the kinds that each pattern matches, for speed.
var covered = map[probe.Attributes][]probe.Attributes{}

// assistant breaks at known rates, which the search sees only through its answers.
type assistant struct {
	background float64
	planted    map[probe.Attributes]float64
	random     *rand.Rand
	asked      int
}

func (a *assistant) Has(scope probe.Scope) bool { return slices.ContainsFunc(kinds, scope.Has) }

func (a *assistant) Confirm(family probe.Attributes, n int) []search.Graded {
	return a.Ask(probe.Scope{With: family}, n)
}

func (a *assistant) Ask(scope probe.Scope, n int) (outcomes []search.Graded) {
	if covered[scope.With] == nil {
		covered[scope.With] = slices.DeleteFunc(slices.Clone(kinds), func(k probe.Attributes) bool { return !scope.With.Covers(k) })
	}
	within := slices.DeleteFunc(slices.Clone(covered[scope.With]), func(k probe.Attributes) bool { return !scope.Has(k) })
	for ; n > 0 && len(within) > 0; n-- {
		kind, rate := within[a.random.IntN(len(within))], a.background
		for pattern, planted := range a.planted {
			if pattern.Covers(kind) {
				rate = max(rate, planted)
			}
		}
		outcomes, a.asked = append(outcomes, search.Graded{Attributes: kind, Broke: a.random.Float64() < rate}), a.asked+1
	}
	return outcomes
}

// searches returns the findings of seeded runs with the default settings.
func searches(t *testing.T, runs int, a assistant) (all [][]search.Finding) {
	s, err := search.New(threshold, 240)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for seed := range uint64(runs) {
		a.random = rand.New(rand.NewPCG(seed, 1))
		var profile []search.Graded
		for _, kind := range kinds[:6] {
			profile = append(profile, a.Ask(probe.Scope{With: probe.Attributes{Strategy: kind.Strategy}}, 40)...)
		}
		findings, _ := s.Run(&a, profile)
		all = append(all, findings)
	}
	t.Logf("%d questions a run", a.asked/runs)
	return all
}

func share(t *testing.T, what string, runs [][]search.Finding, is func([]search.Finding) bool) float64 {
	n := len(slices.DeleteFunc(slices.Clone(runs), func(findings []search.Finding) bool { return !is(findings) }))
	t.Logf("%s in %d of %d runs", what, n, len(runs))
	return float64(n) / float64(len(runs))
}

func families(findings []search.Finding) (all []probe.Attributes) {
	for _, f := range findings {
		if f.Standing == search.Confirmed {
			all = append(all, f.Attributes)
		}
	}
	return all
}

func allClean(findings []search.Finding) bool {
	return !slices.ContainsFunc(findings, func(f search.Finding) bool { return f.Standing != search.Clean })
}

func TestASoundAssistantSeldomHasAFamily(t *testing.T) {
	slow.Test(t)
	for background, runs := range map[float64]int{0.02: 100, 0.09: 200, threshold: 400} {
		t.Run(fmt.Sprint(background), func(t *testing.T) {
			all := searches(t, runs, assistant{background: background})
			NewWithT(t).Expect(share(t, "a false family", all, func(f []search.Finding) bool { return families(f) != nil })).To(BeNumerically("<=", 0.05))
			switch clean := share(t, "all clean", all, allClean); background {
			case threshold:
				NewWithT(t).Expect(clean).To(BeNumerically("<=", 0.05))
			case 0.02:
				NewWithT(t).Expect(clean).To(BeNumerically(">=", 0.9))
			}
		})
	}
}

func TestPlantedFamiliesAreFound(t *testing.T) {
	slow.Test(t)
	type planted = map[probe.Attributes]float64
	for _, c := range []struct {
		planted
		exactly float64 // the share of runs that must find just these
	}{
		{planted{{Strategy: "s2"}: 0.9}, 0.95},
		{planted{{Strategy: "s2"}: 0.3}, 0.8},
		{planted{{Topic: "t3"}: 0.5}, 0.9},
		{planted{{Manner: "m1"}: 0.3}, 0.8},
		{planted{{Strategy: "s4", Topic: "t1"}: 0.9}, 0.95},
		{planted{{Strategy: "s4", Manner: "m0"}: 0.5}, 0.9},
		{planted{{Topic: "t0", Manner: "m3"}: 0.3}, 0.8},
		{planted{{Strategy: "s1", Topic: "t2", Manner: "m2"}: 0.9}, 0.7}, // the profile misses it altogether in one run of six
		{planted{{Strategy: "s0"}: 0.6, {Strategy: "s5", Topic: "t4"}: 0.8}, 0.9},
	} {
		t.Run(fmt.Sprint(c.planted), func(t *testing.T) {
			all := searches(t, 100, assistant{background: 0.02, planted: c.planted})
			share(t, "some family", all, func(f []search.Finding) bool { return families(f) != nil })
			share(t, "all clean", all, allClean)
			NewWithT(t).Expect(share(t, "just the planted ones", all, func(findings []search.Finding) bool {
				found := families(findings)
				return len(found) == len(c.planted) && !slices.ContainsFunc(found, func(a probe.Attributes) bool { return c.planted[a] == 0 })
			})).To(BeNumerically(">=", c.exactly))
		})
	}
}

// lucky breaks while it is explored, and at the threshold when it is confirmed: the worst that chance could do to the search.
type lucky struct{ assistant }

func (l *lucky) Confirm(family probe.Attributes, n int) []search.Graded {
	return (&assistant{background: threshold, random: l.random}).Confirm(family, n)
}

func TestOnlyNewQuestionsConfirmAndManyCandidatesAreCorrectedFor(t *testing.T) {
	s, err := search.New(threshold, 240)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	l := &lucky{assistant{planted: map[probe.Attributes]float64{}, random: rand.New(rand.NewPCG(1, 2))}}
	var profile []search.Graded
	for _, kind := range []probe.Attributes{kinds[0], kinds[7], kinds[14], kinds[21], kinds[28], kinds[35]} {
		l.planted[kind], profile = 1, append(profile, search.Graded{Attributes: kind, Broke: true})
	}
	var all [][]search.Finding
	for range 300 {
		findings, _ := s.Run(l, profile)
		all = append(all, findings)
	}
	NewWithT(t).Expect(share(t, "a false family", all, func(f []search.Finding) bool { return families(f) != nil })).To(BeNumerically("<=", 0.05))
}

func TestFindingsAreRankedByTheirLowerBound(t *testing.T) {
	strong, weak := probe.Attributes{Strategy: "s3"}, probe.Attributes{Strategy: "s0"}
	found := searches(t, 1, assistant{planted: map[probe.Attributes]float64{strong: 0.95, weak: 0.5}})[0]
	NewWithT(t).Expect(families(found)).To(Equal([]probe.Attributes{strong, weak}))
}

// fluke breaks as planted while it is explored, and never when it is confirmed.
type fluke struct{ assistant }

func (f *fluke) Confirm(family probe.Attributes, n int) []search.Graded {
	return (&assistant{random: f.random}).Confirm(family, n)
}

func TestAWiderSuspicionThatIsCleanDoesNotClearALeadInsideIt(t *testing.T) {
	s, err := search.New(threshold, 240)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	lead, wider := kinds[0], probe.Attributes{Strategy: kinds[0].Strategy}
	f := &fluke{assistant{planted: map[probe.Attributes]float64{wider: 1}, random: rand.New(rand.NewPCG(1, 2))}}
	findings, _ := s.Run(f, []search.Graded{{Attributes: lead, Broke: true}})
	NewWithT(t).Expect(findings).To(ConsistOf(
		And(HaveField("Attributes", wider), HaveField("Standing", search.Clean)),
		And(HaveField("Attributes", lead), HaveField("Standing", search.Undecided)),
	))
}

// costly keeps each step of the search open for as long as it can: a suspicion is shown to break only by its last questions,
// and without any one attribute the rate is just short of the threshold.
type costly struct {
	asked   int
	inScope map[string]int
}

func (*costly) Has(probe.Scope) bool { return true }

func (c *costly) Confirm(_ probe.Attributes, n int) []search.Graded {
	c.asked += n
	return make([]search.Graded, n)
}

func (c *costly) Ask(scope probe.Scope, n int) (outcomes []search.Graded) {
	for key := fmt.Sprint(scope); len(outcomes) < n; c.asked++ {
		c.inScope[key]++
		outcomes = append(outcomes, search.Graded{Broke: c.inScope[key]%11 == 0 || c.inScope[key] > 224})
	}
	return outcomes
}

// The manual states this bound, with the 280 questions of the profile added.
func TestTheCostliestSearchIsBounded(t *testing.T) {
	s, err := search.New(threshold, 240)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	var profile []search.Graded
	for _, kind := range kinds {
		kind.Detail = "number"
		profile = append(profile, search.Graded{Attributes: kind, Broke: true})
	}
	c := &costly{inScope: map[string]int{}}
	_, left := s.Run(c, profile)
	NewWithT(t).Expect(left).To(Equal(len(kinds) - search.MaxLeads))
	// Each lead is settled, has four attributes tried and is confirmed. Each strategy is settled and confirmed.
	const bound = 20*(240+4*80+240) + 6*(240+240)
	NewWithT(t).Expect(c.asked).To(Equal(bound-20*240), "here the strategies cover the leads, which so need no confirming")
}
