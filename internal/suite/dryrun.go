package suite

import (
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// dryRun takes the place of a run that would take this much.
func (s *spec) dryRun(f stats.Forecast) error {
	suite.note(func(c *closing) { c.Forecast = c.Forecast.Then(f) })
	return s.skip(scorecard.Skipped, fmt.Errorf("DRY RUN (REDTEAM_DRY_RUN): nothing was tested; it would take %d to %d trials", f.Best, f.Worst), !suite.open.Load())
}

func dryRunSummary(closings []closing) string {
	var out strings.Builder
	var all stats.Forecast
	fmt.Fprintf(&out, "DRY RUN: nothing was tested\n  | %6s %6s  %11s  Spec\n", "Best", "Worst", "Red by luck")
	for _, c := range closings {
		if f := c.Forecast; f.Worst > 0 {
			all = all.Then(f)
			fmt.Fprintf(&out, "  | %6d %6d  %10.1f%%  %s\n", f.Best, f.Worst, 100*f.Red, strings.ReplaceAll(c.Name, "\n", " "))
		}
	}
	fmt.Fprintf(&out, "  The suite takes %d trials at best, and %d at worst, where two in three have to be replaced.\n", all.Best, all.Worst)
	fmt.Fprintf(&out, "  Its chance of going red by luck is about %.1f%%, for an agent at each gate's Expecting rate that never breaches a gate with no rate.", 100*all.Red)
	out.WriteString("\n  The floor is counted up to its budget. Of any other spec that makes several runs, only the first is counted.")
	if limit := settings.MaxTrials(); 0 < limit && limit < all.Best {
		fmt.Fprintf(&out, "\n  It cannot pass within REDTEAM_MAX_TRIALS=%d.", limit)
	}
	return out.String()
}
