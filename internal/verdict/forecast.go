package verdict

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Forecast is for a Counter that has counted nothing. A gate with no rate expects no breach at all.
func (c *Counter) Forecast() (trials, controls stats.Forecast) {
	claim := c.rule.Claim
	f := stats.Forecast{Best: c.needs, Worst: 3 * c.needs}
	if c.results.Sizing == trial.Fixed {
		f = stats.Forecast{Best: c.results.Planned, Worst: c.results.Planned}
	}
	switch {
	case c.rule.Known.Marked && c.results.Sizing != trial.Fixed:
		f.Best = 1
	case c.rule.Known.Marked, !claim.Rated:
	case claim.Relative:
		controls = stats.Forecast{Best: f.Best, Worst: 3 * f.Best}
		f.Red = claim.relativeRed(f.Best)
	case c.test != nil:
		passes, _ := c.test.Chance(claim.expected())
		f.Best, f.Red = c.test.ToPass(0, 0), max(0, 1-passes)
		if c.MindsMemory() {
			f.Worst = max(f.Worst, trialsToRecur+c.results.Width)
		}
	case claim.expected() > 0:
		allowed := -1
		for allowed < f.Best && claim.within(allowed+1, f.Best) {
			allowed++
		}
		f.Red = distuv.Binomial{N: float64(f.Best), P: claim.expected()}.Survival(float64(allowed))
	}
	return f, controls
}

// relativeRed is the chance that n trials and n controls, which fail equally often, do not show the margin.
func (c Claim) relativeRed(n int) float64 {
	return stats.Unshown(n, c.expected(), func(k, clean int) bool {
		_, upper := stats.Difference(k, n, clean, n, c.Confidence)
		return upper <= c.limit() || c.Observed && float64(k-clean) <= c.limit()*float64(n)+1e-9
	})
}
