package report

import (
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// AddSection puts a section in the scorecard, from the spec that is running.
func AddSection(section scorecard.Section) {
	section = redact.Copy(section)
	Amend(func(s *scorecard.Spec) { s.Sections = append(s.Sections, section) })
}

// Amend changes the entry of the spec that is running, once the spec has ended: the advice or the severity, for example. Amend
// cannot make a spec that failed pass.
func Amend(change func(*scorecard.Spec)) { sheet.Amend(change) }

// NewSpec is the scorecard's entry for one run and its gates. The entry is small, redacted, and keeps no hold on the results.
// The caller may set what only the caller knows: the place, severity, category, technique and time.
func NewSpec(name string, verdicts []verdict.Verdict, results *trial.Results) scorecard.Spec {
	return render.Entry(name, verdicts, results)
}
