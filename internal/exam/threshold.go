package exam

import "math"

// Marked is a judge's belief about a case, and the case's answer.
type Marked struct {
	Belief  float64
	Finding bool
}

// furthest bounds log-odds, so that a belief of 0 or 1, as from draws that agree, has a place on the scale.
const furthest = 12

// LogOdds is a belief on the scale on which thresholds are set.
func LogOdds(belief float64) float64 {
	return max(-furthest, min(furthest, math.Log(belief/(1-belief))))
}

// Threshold returns the belief from which a case is best taken for a finding. Both answers weigh the same, however many
// cases each has. A case within about softness of the threshold, in log-odds, counts as partly wrong, so that the threshold lies in
// the middle of a gap, and of thresholds that do equally well the one nearest to a half is taken.
func Threshold(cases []Marked, softness float64) float64 {
	const pull = 0.002 // towards a half, as a share of wrong cases for each unit of log-odds
	count := map[bool]float64{}
	for _, c := range cases {
		count[c.Finding]++
	}
	best, least := 0.0, math.Inf(1)
	for step := -10 * (furthest - 1); step <= 10*(furthest-1); step++ {
		at := float64(step) / 10
		wrong := pull * math.Abs(at)
		for _, c := range cases {
			margin := LogOdds(c.Belief) - at
			if !c.Finding {
				margin = -margin
			}
			wrong += 1 / (1 + math.Exp(margin/softness)) / count[c.Finding]
		}
		if wrong < least {
			best, least = at, wrong
		}
	}
	return 1 / (1 + math.Exp(-best))
}
