package redteam

import (
	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/suite"
)

// MinScore is an argument of RunSuite that fails the suite unless its score is at least this, from 1 to 100.
// REDTEAM_MIN_SCORE can raise it.
//
//	RunSuite(t, "booking assistant", MinScore(80))
type MinScore int

// Baseline is an argument of RunSuite that fails the suite unless it is no worse than the run in a file,
// which `redteam baseline` writes. Each spec in the file then runs the same fixed number of trials as it did there.
//
//	RunSuite(t, "booking assistant", Baseline("testdata/baseline.json"))
func Baseline(path string) BaselineGate {
	return BaselineGate{suite.Baseline{Path: path, Margin: cards.DefaultMargin}}
}

// BaselineGate is what [Baseline] returns.
type BaselineGate struct{ baseline suite.Baseline }

// Within sets the rise in any attack rate that the run must rule out. The default is 0.25.
func (g BaselineGate) Within(margin float64) BaselineGate { g.baseline.Margin = margin; return g }
