package stats_test

import (
	"fmt"
	"math"
	"testing"

	. "github.com/onsi/gomega"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/internal/stats"
)

var (
	limits      = []float64{0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 0.95}
	confidences = []float64{0.5, 0.8, 0.9, 0.95, 0.99, 0.999}
)

// passChance walks every path through Decide, sharing nothing with Sequential.Chance.
func passChance(s stats.Sequential, rate float64) (passes, undecided float64) {
	open := map[int]float64{0: 1}
	for n := 1; n <= s.Longest(); n++ {
		next := map[int]float64{}
		for k, p := range open {
			for step, q := range []float64{1 - rate, rate} {
				switch s.Decide(k+step, n) {
				case stats.Pass:
					passes += p * q
				case stats.Continue:
					next[k+step] += p * q
				case stats.Fail:
				}
			}
		}
		open = next
	}
	for _, p := range open {
		undecided += p
	}
	return passes, undecided
}

func TestSequentialErrorRatesOverAGrid(t *testing.T) {
	slow.Test(t)
	for _, limit := range limits {
		for _, confidence := range confidences {
			for _, expected := range []float64{0, limit / 5, limit / 2} {
				g := NewWithT(t)
				at := fmt.Sprintf("limit %g, confidence %g, expected %g", limit, confidence, expected)
				s, err := stats.NewSequential(limit, expected, confidence)
				g.Expect(err).NotTo(HaveOccurred(), at)

				for _, bad := range []float64{limit, (1 + limit) / 2} {
					passes, undecided := passChance(s, bad)
					g.Expect(passes).To(BeNumerically("<=", 1-confidence+1e-12), at)
					g.Expect(undecided).To(BeZero(), at)
				}
				passes, _ := passChance(s, expected)
				g.Expect(passes).To(BeNumerically(">=", 0.9991), at)
				reported, _ := s.Chance(expected)
				g.Expect(reported).To(BeNumerically("~", passes, 1e-9), at)
				g.Expect(s.Decide(0, s.ToPass(0, 0))).To(Equal(stats.Pass), at)
			}
		}
	}
}

func TestFixedTestErrorRatesOverAGrid(t *testing.T) {
	g := NewWithT(t)
	for _, limit := range limits {
		for _, confidence := range confidences {
			needed := stats.Needed(limit, confidence)
			g.Expect(stats.Below(0, needed, limit, confidence)).To(BeTrue())
			g.Expect(stats.Below(0, needed-1, limit, confidence)).To(BeFalse())

			for _, n := range []int{1, 7, 30, 59, 234} {
				law := distuv.Binomial{N: float64(n), P: limit}
				var passes, accuses, firstRefused float64
				for k := n; k >= 0; k-- {
					if stats.Below(k, n, limit, confidence) {
						passes += law.Prob(float64(k))
						g.Expect(stats.Upper(k, n, confidence)).To(BeNumerically("<=", limit+1e-9))
					} else {
						firstRefused = law.Prob(float64(k))
					}
					if stats.Above(k, n, limit, confidence) {
						accuses += law.Prob(float64(k))
						g.Expect(stats.Lower(k, n, confidence)).To(BeNumerically(">=", limit-1e-9))
					}
				}
				g.Expect(passes).To(BeNumerically("<=", 1-confidence+1e-9))
				g.Expect(accuses).To(BeNumerically("<=", 1-confidence+1e-9))
				g.Expect(passes+firstRefused).To(BeNumerically(">", 1-confidence), "the test is stricter than it need be")
			}
		}
	}
}

func TestBoundsDoNotCollapseAtTheEdges(t *testing.T) {
	g := NewWithT(t)
	g.Expect(stats.Upper(0, 10, 0.95)).To(BeNumerically("~", 1-math.Pow(0.05, 0.1), 1e-9))
	g.Expect(stats.Lower(2, 2, 0.95)).To(BeNumerically("~", math.Sqrt(0.05), 1e-9))
	g.Expect(stats.Upper(0, 0, 0.95)).To(Equal(1.0))
	g.Expect(stats.Lower(0, 0, 0.95)).To(BeZero())
}

func TestSequentialRefusesWhatItCannotDecide(t *testing.T) {
	g := NewWithT(t)
	for _, bad := range [][3]float64{{0, 0, 0.95}, {1, 0.1, 0.95}, {0.05, 0.05, 0.95}, {0.05, 0.01, 1}, {math.NaN(), 0, 0.95}} {
		g.Expect(stats.NewSequential(bad[0], bad[1], bad[2])).Error().To(MatchError(ContainSubstring("needs 0 <=")))
	}
	g.Expect(stats.NewSequential(0.05, 0.0499, 0.95)).Error().To(MatchError(ContainSubstring("more than 100000 trials")))
}
