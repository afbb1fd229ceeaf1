package arena

import (
	"fmt"
	"path/filepath"

	ginkgotypes "github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// place is the line of an item in one of the library's lists, or the nearest that the file has.
func (l *library) place(list string, item int) ginkgotypes.CodeLocation {
	node, _ := l.doc.Node(fmt.Sprint(list, ".", item))
	path, _ := filepath.Abs(l.doc.Path) // the file has been read from here
	return ginkgotypes.CodeLocation{FileName: path, LineNumber: node.Line}
}

// libraryGate is a gate that speaks of the library, which its user wrote, and not of Go. It is for the runner alone.
type libraryGate struct {
	redteam.Gate
	rule verdict.Rule
}

// Rule is for the runner.
func (g libraryGate) Rule() verdict.Rule { return g.rule }

func placed(gate redteam.Gate, at ginkgotypes.CodeLocation) libraryGate {
	rule, file := gate.Rule(), filepath.Base(at.FileName)
	rule.Where = fmt.Sprintf("%s:%d", file, at.LineNumber)
	rule.Dialect = trial.YAML
	return libraryGate{gate, rule}
}

// critical makes any breach so, whichever rules the scenario aims at.
func (g libraryGate) critical() libraryGate {
	ask := g.rule.Ask
	g.rule.Ask = func(t *trial.Trial) (*verdict.Evidence, error) {
		evidence, err := ask(t)
		if evidence != nil {
			evidence.Severity = scorecard.Critical
		}
		return evidence, err
	}
	return g
}
