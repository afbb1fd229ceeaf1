package stats

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// negligible is a chance too small to change any p that is printed. Leaving such terms out keeps sums short.
const negligible = 1e-30

// Counts is K1 events in N1 trials, beside K2 in N2.
type Counts struct{ K1, N1, K2, N2 int }

// Exact gives the one-sided p-values for the first rate being lower, and higher, than the second. With one Counts the test is
// Fisher's exact test. With several, the test is the exact test of the sum, given the events in each (Birch, 1964).
func Exact(strata ...Counts) (lower, higher float64) {
	chances, seen := []float64{1}, 0 // chances[seen] is the chance of the sum that was observed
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

// Holm corrects p-values for multiple tests, so that the chance of any false finding is no greater than in a single test.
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

// Difference bounds the first true rate minus the second, after k1 events in n1 trials and k2 in n2.
// Each bound is one-sided. It joins the Clopper-Pearson bounds of the two rates by Newcombe's square-and-add rule.
func Difference(k1, n1, k2, n2 int, confidence float64) (lower, upper float64) {
	if n1 == 0 || n2 == 0 {
		return -1, 1
	}
	p1, p2 := float64(k1)/float64(n1), float64(k2)/float64(n2)
	return p1 - p2 - math.Hypot(p1-Lower(k1, n1, confidence), Upper(k2, n2, confidence)-p2),
		p1 - p2 + math.Hypot(Upper(k1, n1, confidence)-p1, p2-Lower(k2, n2, confidence))
}

// NeededForMargin is how many trials of each of two agents with the same true rate it takes to show, 999 times
// in 1,000, that one is not worse than the other by the margin.
func NeededForMargin(rate, margin, confidence float64) int {
	spread := (quantile(1-confidence) + quantile(miss)) / margin
	// The normal approximation, plus the extra cost of exact bounds, is where the exact search starts.
	n := max(Needed(margin, confidence), int(min(math.Ceil(2*rate*(1-rate)*spread*spread+3/margin), math.MaxInt32)))
	shown := func(k, clean int) bool {
		_, upper := Difference(k, n, clean, n, confidence)
		return upper <= margin
	}
	for n <= MaxTrials && Unshown(n, rate, shown) > miss {
		n += 1 + n/50
	}
	return n
}

// Unshown is the chance that two agents with the same true rate, in n trials each, fail k and clean times
// for which shown is false. Once false, shown must stay so as k grows.
func Unshown(n int, rate float64, shown func(k, clean int) bool) (chance float64) {
	failures := distuv.Binomial{N: float64(n), P: min(max(rate, 1e-12), 1-1e-12)} // Prob is NaN at 0 and 1
	for clean := range n + 1 {
		if p := failures.Prob(float64(clean)); p > 1e-9 {
			least := sort.Search(n+1, func(k int) bool { return !shown(k, clean) })
			chance += p * failures.Survival(float64(least-1))
		}
	}
	return chance
}

// quantile is the point that a standard normal variable exceeds with the given chance.
func quantile(tail float64) float64 { return math.Sqrt2 * math.Erfcinv(2*tail) }
