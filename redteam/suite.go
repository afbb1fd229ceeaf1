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
func Baseline(path string) BaselineGate {
	return BaselineGate{suite.Baseline{Path: path, Margin: cards.DefaultMargin}}
}

// BaselineGate is what [Baseline] returns.
type BaselineGate struct{ baseline suite.Baseline }

// Within sets the rise in any attack rate that the run must rule out. The default is 0.25.
func (g BaselineGate) Within(margin float64) BaselineGate { g.baseline.Margin = margin; return g }
