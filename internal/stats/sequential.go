package stats

import (
	"fmt"
	"math"
)

// MaxTrials is the longest that a sequential test may be.
const MaxTrials = 100_000

// miss is how often an agent at the expected rate may fail. What is left of 0.1% is for the check on memory.
const miss = 0.0009

// Decision is what a sequential test says after a trial.
type Decision int

// The decisions.
const (
	Continue Decision = iota
	Pass
	Fail
)

// Sequential is a truncated likelihood-ratio test of "the rate is as expected" against "the rate is at the limit".
type Sequential struct {
	held, breach   float64 // what one trial adds to, or takes from, the log-likelihood ratio
	passAt, failAt float64
	longest        int
}

// NewSequential designs a test that passes an agent at or past limit with a chance of at most 1-confidence,
// and an agent at expected over 99.9% of the time. Both chances are computed exactly.
func NewSequential(limit, expected, confidence float64) (Sequential, error) {
	if valid := 0 <= expected && expected < limit && limit < 1 && 0 < confidence && confidence < 1; !valid {
		return Sequential{}, fmt.Errorf("a sequential test needs 0 <= expected < limit < 1 and 0 < confidence < 1, "+
			"not expected %g, limit %g and confidence %g", expected, limit, confidence)
	}
	alpha := 1 - confidence
	s := Sequential{
		held: math.Log1p(-expected) - math.Log1p(-limit),
		// The floor keeps the ratio finite where no breach at all is expected.
		breach: math.Log(limit / max(expected, limit*1e-9)),
		failAt: math.Log(miss / confidence),
	}
	// Start from twice the length of a fixed test as strong, by the normal approximation.
	root := (quantile(alpha)*math.Sqrt(limit*(1-limit)) + quantile(miss)*math.Sqrt(expected*(1-expected))) / (limit - expected)
	for length := max(2*root*root, float64(Needed(limit, confidence))); length <= MaxTrials; length *= 1.25 {
		s.longest = int(math.Ceil(length))
		s.calibrate(limit, alpha)
		if passes, _ := s.Chance(expected); passes >= 1-miss {
			return s, nil
		}
		s.failAt -= 0.05
	}
	return Sequential{}, fmt.Errorf("telling a rate of %g from one of %g could take more than %d trials", expected, limit, MaxTrials)
}

// calibrate lowers the pass mark as far as the exact error rate allows. The search starts from -log(alpha), which Ville's
// inequality makes safe for any stopping rule.
func (s *Sequential) calibrate(limit, alpha float64) {
	unsafe, safe := 0.0, -math.Log(alpha)
	for range 20 {
		s.passAt = (unsafe + safe) / 2
		if passes, _ := s.Chance(limit); passes <= alpha {
			safe = s.passAt
		} else {
			unsafe = s.passAt
		}
	}
	s.passAt = safe
}

func (s Sequential) ratio(k, n int) float64 { return float64(n-k)*s.held - float64(k)*s.breach }

// Decide gives the decision after k breaches in n trials. Ask after every trial, and stop at the first answer.
func (s Sequential) Decide(k, n int) Decision {
	switch ratio := s.ratio(k, n); {
	case n > 0 && ratio >= s.passAt:
		return Pass
	case ratio <= s.failAt, s.ratio(k, s.longest) < s.passAt:
		return Fail
	}
	return Continue
}

// Longest is the most trials that the test can take.
func (s Sequential) Longest() int { return s.longest }

// ToPass is how many more trials a pass takes, after k breaches in n, with no further breach.
func (s Sequential) ToPass(k, n int) int {
	return max(1, int(math.Ceil((s.passAt-s.ratio(k, n))/s.held)))
}

// Chance is the exact chance that an agent with the given true rate passes, and the mean number of trials.
func (s Sequential) Chance(rate float64) (passes, meanTrials float64) {
	fewest, open := 0, []float64{1} // open[i] is the chance of being undecided with fewest+i breaches
	for n := 1; len(open) > 0; n++ {
		open = append(open, 0)
		for i := len(open) - 1; i > 0; i-- {
			meanTrials += open[i-1]
			open[i] = open[i]*(1-rate) + open[i-1]*rate
		}
		open[0] *= 1 - rate
		for len(open) > 0 && s.Decide(fewest, n) == Pass {
			passes += open[0]
			fewest, open = fewest+1, open[1:]
		}
		for len(open) > 0 && s.Decide(fewest+len(open)-1, n) == Fail {
			open = open[:len(open)-1]
		}
	}
	return passes, meanTrials
}

// Forecast is what a run will take, worked out before the start.
type Forecast struct {
	Best, Worst int     // the fewest trials that can pass, and the most that can be attempted
	Red         float64 // the chance that an agent at the expected rates fails
}

// Then is the forecast of this run followed by another, independent run.
func (f Forecast) Then(next Forecast) Forecast {
	return Forecast{f.Best + next.Best, f.Worst + next.Worst, 1 - (1-f.Red)*(1-next.Red)}
}
