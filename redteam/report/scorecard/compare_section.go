package scorecard

import (
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/internal/percent"
)

// Section is the comparison as a table.
func (c Comparison) Section() Section {
	s := Section{
		Title:   fmt.Sprintf("%s against %s", c.After, c.Before),
		Columns: []string{"Attack", "Measure", c.Before, c.After, "Difference in points", "p", "Finding"},
		Paragraphs: []string{"p is from an exact test, corrected for the number of attacks. " +
			"The intervals are not corrected: each end holds with 95% confidence."},
	}
	for _, a := range append(c.Attacks[:len(c.Attacks):len(c.Attacks)], c.Total) {
		name := a.Name
		row := func(measure string, cells ...Cell) {
			s.Rows, name = append(s.Rows, append([]Cell{{Text: name}, {Text: measure}}, cells...)), ""
		}
		if a.Doubt != "" {
			row("attack rate", Cell{}, Cell{}, Cell{}, Cell{}, Cell{"could not tell", ToneUnsure})
			s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("Not compared, %q: %s", a.Name, a.Doubt))
		}
		if a.Attack.Change != "" {
			row("attack rate", a.Attack.cells()...)
		}
		if a.Utility.Change != "" {
			row("utility", a.Utility.cells()...)
		}
	}
	if len(c.Added) > 0 {
		s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("Not in %s, and so not compared: %s.", c.Before, strings.Join(c.Added, "; ")))
	}
	return s
}

func (d Difference) cells() []Cell {
	rate := func(r Rate) Cell {
		if !r.Measured() { // a mean of rates
			return Cell{Text: percent.Of(r.Value, 0)}
		}
		return Cell{Text: fmt.Sprintf("%s (%d/%d)", percent.Of(r.Value, 0), r.Count, r.Of)}
	}
	p := fmt.Sprintf("%.3f", d.P)
	if d.P < 0.001 {
		p = "<0.001"
	}
	from, to := percent.Bounds(d.Lower, d.Upper, 0)
	return []Cell{
		rate(d.Before), rate(d.After), {Text: fmt.Sprintf("%+.0f (%+.0f to %+.0f)", 100*d.Value, from, to)},
		{Text: p}, {string(d.Change), map[Change]Tone{Better: ToneHeld, Worse: ToneBreached}[d.Change]},
	}
}

func (d Difference) span() string {
	return percent.Of(d.Before.Value, 0) + " to " + percent.Of(d.After.Value, 0)
}
