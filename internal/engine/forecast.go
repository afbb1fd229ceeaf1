package engine

import (
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Forecast is what the run would take. Its gates share the trials, and the chances that they fail are added up.
func (r *Run) Forecast() stats.Forecast {
	trials := stats.Forecast{Best: r.Results.Planned, Worst: r.Results.Planned}
	if len(r.counters) == 0 && trials.Best == 0 {
		trials = stats.Forecast{Best: verdict.DefaultTrials, Worst: 3 * verdict.DefaultTrials}
	}
	controls := stats.Forecast{Best: r.Controls, Worst: r.Controls}
	if r.Controls == 0 && r.unclean() == nil {
		controls.Worst = explainingControls
	}
	for _, counter := range r.counters {
		t, c := counter.Forecast()
		trials = stats.Forecast{Best: max(trials.Best, t.Best), Worst: max(trials.Worst, t.Worst), Red: min(1, trials.Red+t.Red)}
		controls = stats.Forecast{Best: max(controls.Best, c.Best), Worst: max(controls.Worst, c.Worst)}
	}
	if r.Goal != nil {
		controls = controls.Then(stats.Forecast{Best: 1, Worst: goalAttempts})
	}
	return trials.Then(controls)
}
