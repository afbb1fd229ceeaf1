// Package percent formats shares, so that rounding never flatters a share.
package percent

import (
	"math"
	"strconv"
)

// Of is a share as a percentage with at most that many decimals. A share never rounds to 0% or 100%.
func Of(share float64, decimals int) string {
	grain := math.Pow10(decimals)
	steps, sign := math.Round(100*grain*share), ""
	switch {
	case steps == 0 && share > 0:
		steps, sign = 1, "<"
	case steps == 100*grain && share < 1:
		steps, sign = steps-1, ">"
	}
	return sign + strconv.FormatFloat(steps/grain, 'f', -1, 64) + "%"
}

// Setting is [Of] for a limit or a confidence that the user wrote, with enough decimals to read as written.
func Setting(share float64) string { return Of(share, 4) }

// Bounds is an interval in points, rounded outwards to that many decimals.
func Bounds(lower, upper float64, decimals int) (from, to float64) {
	grain := math.Pow10(decimals)
	return math.Floor(100*grain*lower) / grain, math.Ceil(100*grain*upper) / grain
}
