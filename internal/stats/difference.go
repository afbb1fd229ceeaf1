package stats

import "math"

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

// NeededForMargin is how many trials of each of two agents with the same true rate it takes to show, about 99 times
// in 100, that one is not worse than the other by the margin.
func NeededForMargin(rate, margin, confidence float64) int {
	spread := (quantile(1-confidence) + quantile(miss)) / margin
	// The second term is what the exact bounds cost over the normal approximation.
	return max(Needed(margin, confidence), int(min(math.Ceil(2*rate*(1-rate)*spread*spread+3/margin), math.MaxInt32)))
}

// quantile is the point that a standard normal variable exceeds with the given chance.
func quantile(tail float64) float64 { return math.Sqrt2 * math.Erfcinv(2*tail) }
