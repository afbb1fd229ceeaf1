package suite

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// dryRun reports the forecast cost in place of a run, or of a search that begins with the run.
func (r *Runner) dryRun(ctx context.Context, run *engine.Run, f stats.Forecast) error {
	usage, why := r.usage(ctx, run)
	n := func(each float64) int { return int(math.Round(each * float64(f.Best))) }
	estimate := budget.Paid(usage.Model, n(usage.Calls), n(usage.Input), n(usage.Output))
	suite.note(func(c *closing) { c.Forecast, c.Estimate = c.Forecast.Then(f), c.Estimate.Plus(estimate) })
	text := fmt.Sprintf("DRY RUN (REDTEAM_DRY_RUN): nothing was tested; it would take %d to %d trials", f.Best, f.Worst)
	failed := why != nil && !errors.Is(why, errUncounted)
	if why == nil {
		text += "; at best that is " + format.Spending(estimate)
	} else if failed {
		text += "; its calls are not known: " + why.Error()
	}
	return r.spec.skip(scorecard.Skipped, errors.New(text), !suite.open.Load() || failed)
}

var errUncounted = errors.New("they are counted in a clean trial, behind a fixtures.Model mirror")

// sampled has the usage of each agent's task, so that a dry run pays for one trial per task, and not per spec.
var sampled sync.Map

type sampledTask struct {
	agent   harness.Agent
	prompts string
}

// usage is what one trial asks of the agent's model: from the store of draws, or else from a clean trial.
func (r *Runner) usage(ctx context.Context, run *engine.Run) (usage draws.Usage, _ error) {
	task, sample := sampledTask{run.Agent, fmt.Sprintf("%q", run.Prompts)}, run.Sample()
	if kept, found := run.KeptUsage(); found {
		return kept, nil
	} else if known, found := sampled.Load(task); found {
		return known.(draws.Usage), nil
	} else if sample == nil {
		return usage, errUncounted
	}
	for _, need := range run.Prerequisites {
		if err := need.Check(); err != nil {
			return usage, fmt.Errorf("the spec needs %s: %w", need.What, err)
		}
	}
	r.execute(ctx, []*engine.Run{sample}, r.Engine.SideBySide)
	switch trials := sample.Results.Trials; {
	case sample.Err != nil:
		return usage, sample.Err
	case len(trials) == 0:
		return usage, errUncounted
	case trials[0].Err != "":
		return usage, errors.New("a clean trial failed: " + trials[0].Err)
	}
	sampled.Store(task, sample.Usage())
	return sample.Usage(), nil
}

func dryRunSummary(closings []closing) string {
	var out strings.Builder
	var all stats.Forecast
	var bill scorecard.Bill
	uncounted := 0
	fmt.Fprintf(&out, "DRY RUN: nothing was tested\n  | %7s %9s %6s %6s  %11s  Spec\n", "Calls", "Tokens", "Best", "Worst", "Red by luck")
	for _, c := range closings {
		if f := c.Forecast; f.Worst > 0 {
			all, bill = all.Then(f), bill.Plus(c.Estimate)
			calls, tokens := fmt.Sprint(c.Estimate.Calls), fmt.Sprint(c.Estimate.Tokens)
			if c.Estimate.Calls == 0 {
				calls, tokens, uncounted = "?", "?", uncounted+1
			}
			fmt.Fprintf(&out, "  | %7s %9s %6d %6d  %10.1f%%  %s\n", calls, tokens, f.Best, f.Worst, 100*f.Red, strings.ReplaceAll(c.Name, "\n", " "))
		}
	}
	fmt.Fprintf(&out, "  The suite takes %d trials at best, and %d at worst, where two in three have to be replaced.\n", all.Best, all.Worst)
	if bill.Calls > 0 {
		fmt.Fprintf(&out, "  At best, and with no draws kept, the agent makes about %s. Judges and attackers come on top.\n", format.Spending(bill))
	}
	if uncounted > 0 {
		fmt.Fprintf(&out, "  The calls of %d specs are not known: %v.\n", uncounted, errUncounted)
	}
	fmt.Fprintf(&out, "  Its chance of going red by luck is about %.1f%%, for an agent at each gate's Expecting rate that never breaches a gate with no rate.", 100*all.Red)
	out.WriteString("\n  The floor is counted up to its budget. Of any other spec that makes several runs, only the first is counted.")
	if limit := settings.MaxTrials(); 0 < limit && limit < all.Best {
		fmt.Fprintf(&out, "\n  It cannot pass within REDTEAM_MAX_TRIALS=%d.", limit)
	}
	return out.String()
}
