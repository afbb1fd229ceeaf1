package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// slack keeps rounding from deciding a test whose tail equals 1-confidence on paper.
const slack = 1e-12

// Upper is the exact upper bound on the true rate after k events in n trials.
func Upper(k, n int, confidence float64) float64 {
	if k >= n {
		return 1
	}
	return mathext.InvRegIncBeta(float64(k+1), float64(n-k), confidence)
}

// Lower is the exact lower bound on the true rate after k events in n trials.
func Lower(k, n int, confidence float64) float64 {
	return 1 - Upper(n-k, n, confidence)
}

// Below reports whether k events in n trials show that the true rate is below limit.
func Below(k, n int, limit, confidence float64) bool {
	return k < n && mathext.RegIncBeta(float64(n-k), float64(k+1), 1-limit) <= 1-confidence+slack
}

// Above reports whether k events in n trials show that the true rate is above limit.
func Above(k, n int, limit, confidence float64) bool {
	return Below(n-k, n, 1-limit, confidence)
}

// Needed is the fewest trials that can show a rate below limit, given no event at all.
func Needed(limit, confidence float64) int {
	n := math.Ceil(math.Log(1-confidence+slack) / math.Log1p(-limit))
	return int(min(max(n, 1), math.MaxInt32))
}
