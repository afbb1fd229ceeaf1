package redteam

import (
	"testing"

	"github.com/redspec-go/redspec/internal/suite"
)

// RunSuite stands in for RegisterFailHandler and RunSpecs. It takes the same arguments, and [MinScore] and [Baseline].
//
//	func TestAssistant(t *testing.T) { RunSuite(t, "booking assistant") }
//
// It keeps agents up between specs, and stops them after the suite's own AfterSuite. It then prints the scorecard,
// and writes it to REDTEAM_REPORT_DIR. Under plain RunSpecs the gates work the same, but each spec starts and stops
// its agent, and there is no scorecard and no sharding.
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
