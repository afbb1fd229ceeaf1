package stats_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/redspec-go/redspec/internal/stats"
)

func TestExactOnTheLadyTastingTea(t *testing.T) {
	lower, higher := stats.Exact(stats.Counts{K1: 3, N1: 4, K2: 1, N2: 4})
	NewWithT(t).Expect([]float64{lower, higher}).To(HaveExactElements(BeNumerically("~", 69.0/70), BeNumerically("~", 17.0/70)))
}

func TestExactAgreesWithCountingEveryTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func() stats.Counts {
			n1, n2 := rapid.IntRange(1, 9).Draw(t, "n1"), rapid.IntRange(1, 9).Draw(t, "n2")
			return stats.Counts{K1: rapid.IntRange(0, n1).Draw(t, "k1"), N1: n1, K2: rapid.IntRange(0, n2).Draw(t, "k2"), N2: n2}
		}
		ways := func(c stats.Counts, k int) float64 {
			if other := c.K1 + c.K2 - k; other >= 0 && other <= c.N2 {
				return float64(combin.Binomial(c.N1, k) * combin.Binomial(c.N2, other))
			}
			return 0
		}
		a, b := draw(), draw()
		var all, atMost float64
		for i := range a.N1 + 1 {
			for j := range b.N1 + 1 {
				if all += ways(a, i) * ways(b, j); i+j <= a.K1+b.K1 {
					atMost += ways(a, i) * ways(b, j)
				}
			}
		}
		lower, _ := stats.Exact(a, b)
		NewWithT(t).Expect(lower).To(BeNumerically("~", atMost/all, 1e-9))
	})
}

func TestExactFarOutInATail(t *testing.T) {
	lower, higher := stats.Exact(stats.Counts{K1: 0, N1: 5000, K2: 5000, N2: 5000})
	NewWithT(t).Expect([]float64{lower, higher}).To(HaveExactElements(BeZero(), BeNumerically("~", 1, 1e-9)))
}

func TestHolm(t *testing.T) {
	NewWithT(t).Expect(stats.Holm([]float64{0.25, 0.03125, 0.1875, 0.75})).To(Equal([]float64{0.5625, 0.125, 0.5625, 0.75}))
}
