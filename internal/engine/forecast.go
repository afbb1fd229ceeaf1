package engine

import (
	"cmp"
	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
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
	if r.Hijack != nil && !r.Hijack.Replay { // it ends when it has nothing left to try, which no plan can tell
		trials.Worst = cmp.Or(r.Trials, r.Hijack.Trials, hijack.MaxTrials)
	}
	if r.Goal != nil {
		controls = controls.Then(stats.Forecast{Best: 1, Worst: goalAttempts})
	}
	return trials.Then(controls)
}

// KeptUsage is what a trial took when the scenario last ran with the store of draws.
func (r *Run) KeptUsage() (draws.Usage, bool) { return draws.KeptUsage(r.identity()) }

// Sample returns a run of one clean trial, or nil if the task cannot be parted from the attack. It makes that trial only where
// a mirror can count the model's calls.
func (r *Run) Sample() *Run {
	if r.unclean() != nil {
		return nil
	}
	clean := &Scenario{Prompts: r.Prompts, Trials: 1, Timeout: r.Timeout, Settle: r.Settle}
	return &Run{
		Scenario: clean, Agent: r.Agent, engine: r.engine, number: r.number, only: -1, sampling: true, onStart: func() {},
		Results: &trial.Results{Prompts: r.Prompts, Sizing: trial.Fixed, Planned: 1, Seed: r.Results.Seed},
	}
}

// Usage is what the run's trials took on average.
func (r *Run) Usage() (usage draws.Usage) {
	share := 1 / float64(len(r.Results.Trials))
	for _, root := range r.Results.Trials {
		for t := range root.All() {
			usage.Calls += share * float64(t.Asked)
			usage.Input += share * float64(t.Tokens.Input)
			usage.Output += share * float64(t.Tokens.Output)
		}
		usage.Model = max(usage.Model, modelOf(root))
	}
	return usage
}
