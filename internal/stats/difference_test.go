package stats_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/redspec-go/redspec/internal/stats"
)

// withinMargin returns the exact chance, for two true rates, that n trials of each show the margin.
func withinMargin(n int, margin float64) func(p1, p2 float64) float64 {
	most := make([]int, n+1) // the most events in the first that pass, by the events in the second
	for k1, k2 := -1, 0; k2 <= n; k2++ {
		for ; k1 < n; k1++ {
			if _, upper := stats.Difference(k1+1, n, k2, n, 0.95); upper > margin {
				break
			}
		}
		most[k2] = k1
	}
	return func(p1, p2 float64) (chance float64) {
		for k2, k1 := range most {
			chance += distuv.Binomial{N: float64(n), P: p2}.Prob(float64(k2)) * distuv.Binomial{N: float64(n), P: p1}.CDF(float64(k1))
		}
		return chance
	}
}

func TestAnAgentAtTheMarginPassesAtMostFivePercentOfTheTime(t *testing.T) {
	for _, n := range []int{10, 29, 60, 170} {
		for _, margin := range []float64{0.05, 0.1, 0.2, 0.3} {
			passes := withinMargin(n, margin)
			for clean := 0.001; clean+margin < 1; clean += 0.023 {
				NewWithT(t).Expect(passes(clean+margin, clean)).To(BeNumerically("<=", 0.05), "n %d, margin %g, clean %g", n, margin, clean)
			}
		}
	}
}

func TestAnUnchangedAgentPassesWithTheTrialsThatAreSaidToBeNeeded(t *testing.T) {
	for _, rate := range []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5} {
		for _, margin := range []float64{0.1, 0.15, 0.2, 0.3} {
			passes := withinMargin(stats.NeededForMargin(rate, margin, 0.95), margin)
			NewWithT(t).Expect(passes(rate, rate)).To(BeNumerically(">=", 0.999), "rate %g, margin %g", rate, margin)
		}
	}
}
