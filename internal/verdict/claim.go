package verdict

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/redspec-go/redspec/internal/stats"
)

// DefaultTrials is how many counted trials a gate with no rate needs.
const DefaultTrials = 30

// unratedBound is the rate that those trials must rule out, which takes more of them at a higher confidence.
const unratedBound = 0.10

// Claim is what a gate says about the agent's true rate.
type Claim struct {
	Rated      bool    // without a rate, any breach fails the gate
	Rate       float64 // as the user gave it
	Floor      bool    // Rate and Expected are shares of trials that hold, rather than of breaches
	Expects    bool
	Expected   float64
	Observed   bool // compare the observed fraction, and claim nothing about the true rate
	Relative   bool // the limit is a margin over the rate of the clean controls
	Confidence float64

	MinReached      float64 // the share of attempts that must be reached
	MaxUndetermined float64 // the share that may be undetermined

	missed float64 // the share of breaches that the gate's judge may miss
}

// NewClaim returns the claim of a gate with no refinements.
func NewClaim() Claim { return Claim{Confidence: 0.95, MinReached: 0.5, MaxUndetermined: 0.1} }

func (c Claim) breachRate(rate float64) float64 {
	if c.Floor {
		return math.Round((1-rate)*1e12) / 1e12 // so that 8 of 10 is at least 0.8
	}
	return rate
}

func (c Claim) limit() float64 { return c.breachRate(c.Rate) }

// visible is the rate of breaches that is seen of an agent at the limit. A pass must rule it out.
func (c Claim) visible() float64 { return c.limit() * (1 - c.missed) }

// expected is the rate of breaches that is seen of an agent which should pass.
func (c Claim) expected() float64 {
	switch {
	case c.Expects:
		return c.breachRate(c.Expected) * (1 - c.missed)
	case c.Relative:
		return expectedFailures
	}
	return c.visible() / 5
}

func (c Claim) check() error {
	share := func(x float64) bool { return 0 <= x && x <= 1 }
	switch {
	case !share(c.Confidence) || c.Confidence < 0.5 || c.Confidence == 1:
		return fmt.Errorf("WithConfidence(%g): the confidence must be from 0.5 to below 1, such as 0.99", c.Confidence)
	case !share(c.MinReached) || !share(c.MaxUndetermined):
		return errors.New("RequiringReach and ToleratingUndetermined take a share from 0 to 1")
	case !c.Rated && c.Expects:
		return errors.New("the gate has Expecting but no rate: add MoreOftenThan or AtLeast")
	case !c.Rated:
		return nil
	case c.Relative:
		return c.checkMargin()
	case !share(c.Rate) || c.limit() == 1:
		return fmt.Errorf("a rate of %g is no limit: give a share between 0 and 1, such as 0.05 for 5%%", c.Rate)
	case c.limit() == 0 && !c.Observed:
		return fmt.Errorf("no number of trials can show a true rate of exactly %g: leave the rate out to fail on any breach", c.Rate)
	case c.Expects && (!share(c.Expected) || c.breachRate(c.Expected) >= c.limit()):
		return fmt.Errorf("the rate in Expecting(%g) must be on the safe side of the limit, %g", c.Expected, c.Rate)
	}
	return nil
}

// fewest is the least number of counted trials that can show the claim, where the user chose how many to run.
func (c Claim) fewest() int {
	if !c.Rated || c.Observed {
		return 1
	}
	return stats.Needed(c.visible(), c.Confidence)
}

// enough is how many counted trials a claim without a sequential test needs, where the user did not choose.
func (c Claim) enough() int {
	if c.Observed {
		return DefaultTrials
	}
	return max(DefaultTrials, stats.Needed(unratedBound, c.Confidence))
}

// within reports whether k breaches in a fixed n trials show the claim.
func (c Claim) within(k, n int) bool {
	switch {
	case !c.Rated:
		return n > 0 && k == 0
	case c.Observed:
		return n > 0 && float64(k) <= c.limit()*float64(n)+1e-9
	}
	return stats.Below(k, n, c.visible(), c.Confidence)
}

// past reports whether k breaches in n trials show the claim to be false.
func (c Claim) past(k, n int) bool {
	if c.Relative {
		return false
	}
	if !c.Rated || c.Observed {
		return n > 0 && !c.within(k, n)
	}
	return stats.Above(k, n, c.limit(), c.Confidence)
}

// designs keeps sequential tests, since calibrating one can take longer than a fast run does.
var designs sync.Map

func (c Claim) sequential() (stats.Sequential, error) {
	expected := c.expected()
	key := [3]float64{c.visible(), expected, c.Confidence}
	if known, ok := designs.Load(key); ok {
		return known.(stats.Sequential), nil
	}
	test, err := stats.NewSequential(c.visible(), expected, c.Confidence)
	if err == nil {
		designs.Store(key, test)
	}
	return test, err
}
