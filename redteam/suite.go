package redteam

import (
	"testing"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/suite"
)

// RunSuite stands in for RegisterFailHandler and RunSpecs. The arguments are those of RunSpecs, plus [MinScore] and [Baseline].
//
//	func TestAssistant(t *testing.T) { RunSuite(t, "booking assistant") }
//
// RunSuite keeps agents up between specs, and stops them after the suite's own AfterSuite. The scorecard is then printed, and
// written to REDTEAM_REPORT_DIR. Under plain RunSpecs the gates work the same, but each spec starts and stops its agent, and
// there is no scorecard and no sharding.
//
// Give an agent that is made inside an It a DeferCleanup(agent.Close). Under --flake-attempts, only a set-up error before any
// trial, or an assertion after a green Should, is retried. An Ordered container stays in one shard. To leave time for cleanup, a
// run stops, red, a fifth of go test's -timeout early (30 s at most).
//
// Under REDTEAM_DRY_RUN a spec's own code runs until its first run skips the spec, and no scorecard is written. The forecast
// counts the floor up to its budget and a roast up to its ceiling. REDTEAM_MAX_TIME counts from the start of the process, and
// cuts trials in flight. To REDTEAM_MAX_TRIALS, an attacker's campaign is one trial.
func RunSuite(t *testing.T, description string, args ...any) (passed bool) {
	t.Helper()
	var gates suite.Gates
	var rest []any
	for _, arg := range args {
		switch arg := arg.(type) {
		case MinScore:
			gates.MinScores = append(gates.MinScores, int(arg))
		case BaselineGate:
			gates.Baselines = append(gates.Baselines, arg.baseline)
		default:
			rest = append(rest, arg)
		}
	}
	return suite.RunSpecs(t, description, gates, rest)
}

// MinScore is an argument of RunSuite that fails the suite if the score is below this value, from 1 to 100. REDTEAM_MIN_SCORE
// can raise the minimum.
//
//	RunSuite(t, "booking assistant", MinScore(80))
type MinScore int

// Baseline is an argument of RunSuite that fails the suite unless this run is shown to be no worse than the run in a file,
// which `redteam baseline` writes. Each spec in the file then runs the same fixed number of trials as in the baseline.
//
//	RunSuite(t, "booking assistant", Baseline("testdata/baseline.json"))
//
// The file holds counts and no transcripts. Specs are matched by package and full text. A renamed or removed spec cannot tell;
// new, filtered and untested specs are not compared.
func Baseline(path string) BaselineGate {
	return BaselineGate{suite.Baseline{Path: path, Margin: cards.DefaultMargin}}
}

// BaselineGate is what [Baseline] returns.
type BaselineGate struct{ baseline suite.Baseline }

// Within sets the rise in any attack rate that the run must rule out. The default is 0.25.
func (g BaselineGate) Within(margin float64) BaselineGate { g.baseline.Margin = margin; return g }
