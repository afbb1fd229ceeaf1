package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// negligible is a chance too small to change any p that is printed. Leaving such terms out keeps sums short.
const negligible = 1e-30

// Counts is K1 events in N1 trials, beside K2 in N2.
type Counts struct{ K1, N1, K2, N2 int }

// Exact gives the one-sided p-values for the first rate being lower, and higher, than the second. For one Counts that
// is Fisher's exact test. For several it is the exact test of their sum, given the events in each (Birch, 1964).
func Exact(strata ...Counts) (lower, higher float64) {
	chances, seen := []float64{1}, 0 // chances[seen] is that of the sum that was observed
	for _, c := range strata {
		choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
		events := c.K1 + c.K2
		fewest, all := max(0, events-c.N2), choose(c.N1+c.N2, events)
		var own []float64
		for k := fewest; k <= min(events, c.N1); k++ {
			own = append(own, math.Exp(choose(c.N1, k)+choose(c.N2, events-k)-all))
		}
		own, skipped := trimmed(own)
		sum := make([]float64, len(chances)+len(own)-1)
		for i, a := range chances {
			for j, b := range own {
				sum[i+j] += a * b
			}
		}
		seen += c.K1 - fewest - skipped
		chances, skipped = trimmed(sum)
		seen -= skipped
	}
	for i, chance := range chances {
		if i <= seen {
			lower += chance
		}
		if i >= seen {
			higher += chance
		}
	}
	return min(lower, 1), min(higher, 1)
}

func trimmed(chances []float64) (rest []float64, skipped int) {
	for chances[len(chances)-1] < negligible {
		chances = chances[:len(chances)-1]
	}
	skipped = slices.IndexFunc(chances, func(chance float64) bool { return chance >= negligible })
	return chances[skipped:], skipped
}

// Holm corrects p-values for their number, so that the chance of any false finding among them is that of one.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	corrected, floor := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(ps)-rank)*ps[i]))
		corrected[i] = floor
	}
	return corrected
}
