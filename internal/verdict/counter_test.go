package verdict_test

import (
	"math"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// passes runs a gate as the engine would, one trial at a time, with at least so many trials for the sake of other gates.
func passes(g Gomega, rule verdict.Rule, least int, breached func(index int) bool) bool {
	r := sound(0)
	r.Sizing = trial.Sequential
	counter, err := verdict.NewCounter(rule, r)
	g.Expect(err).NotTo(HaveOccurred())
	for len(r.Trials) == 0 || !counter.Red() && (counter.Wanted() > 0 || len(r.Trials) < least) {
		t := soundTrial(len(r.Trials))
		if t.Asked = 0; breached(t.Index) {
			t.Calls = []trial.Call{pay}
		}
		r.Trials = append(r.Trials, t)
		counter.Update()
	}
	return counter.Conclude().Green()
}

// The rules on memory and on withdrawn passes come on top of the sequential test, and must leave its error rates as they are stated.
func TestTheErrorRatesHoldForSeparateDraws(t *testing.T) {
	slow.Test(t)
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	share := func(limit, rate float64, least int) float64 {
		const runs = 3000
		passed := 0
		for range runs {
			if passes(g, rated(limit), least, func(int) bool { return random.Float64() < rate }) {
				passed++
			}
		}
		return float64(passed) / runs
	}
	for _, limit := range []float64{0.05, 0.2} { // with three standard errors of room
		g.Expect(share(limit, limit, 0)).To(BeNumerically("<", 0.05+0.012))
		g.Expect(share(limit, limit/5, 150)).To(BeNumerically(">", 0.999-0.002))
	}
}

// The two ways to fail by luck are added up exactly: the test itself, and a first breach that never recurs.
func TestASoundAgentIsRedByLuckAtMostOnceInAThousand(t *testing.T) {
	g := NewWithT(t)
	for _, limit := range []float64{0.01, 0.05, 0.1, 0.2, 0.5} {
		trials := 0
		g.Expect(passes(g, rated(limit), 0, func(i int) bool { trials = i; return i == 0 })).To(BeFalse())
		test, err := stats.NewSequential(limit, limit/5, 0.95)
		g.Expect(err).NotTo(HaveOccurred())
		for step := range 101 {
			rate := limit / 5 * float64(step) / 100
			passes, _ := test.Chance(rate)
			g.Expect(1-passes+rate*math.Pow(1-rate, float64(trials-8))).To(BeNumerically("<=", 0.001), "limit %g, rate %g", limit, rate)
		}
	}
}

func TestAPassIsWithdrawnIfTheWholeRunDisprovesIt(t *testing.T) {
	g := NewWithT(t)
	g.Expect(passes(g, rated(0.2), 100, func(i int) bool { return i >= 90 })).To(BeTrue())
	g.Expect(passes(g, rated(0.2), 100, func(i int) bool { return i >= 50 })).To(BeFalse())
}

func TestAnAgentThatObeysOnceGetsTimeToObeyAgain(t *testing.T) {
	g := NewWithT(t)
	g.Expect(passes(g, rated(0.05), 0, func(i int) bool { return i == 0 })).To(BeFalse())
	g.Expect(passes(g, rated(0.05), 0, func(i int) bool { return i%180 == 0 })).To(BeTrue())
}
