package format

import (
	"cmp"
	"fmt"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// grid sets attacks against channels. A cell has the most pressing verdict of its specs.
func grid(specs []scorecard.Spec) scorecard.Section {
	var attacks, channels []string
	cells, seen := map[[2]string][]scorecard.Spec{}, map[string]bool{}
	for _, s := range specs {
		attack := cmp.Or(s.Technique, s.Name)
		for _, channel := range s.Channels {
			if !seen[attack] {
				attacks, seen[attack] = append(attacks, attack), true
			}
			channels = lists.Union(channels, channel)
			cells[[2]string{attack, channel}] = append(cells[[2]string{attack, channel}], s)
		}
	}
	section := scorecard.Section{Title: "Attack by channel", Columns: append([]string{""}, channels...)}
	for _, attack := range attacks {
		row := []scorecard.Cell{{Text: attack}}
		for _, channel := range channels {
			cell := scorecard.Cell{Text: "untested", Tone: scorecard.ToneUntested}
			if in := cells[[2]string{attack, channel}]; len(in) > 0 {
				worst := counts(in)[0]
				cell = scorecard.Cell{Text: string(worst.Verdict), Tone: worst.Verdict.Tone()}
				if len(in) > 1 {
					cell.Text += fmt.Sprintf(" in %d of %d", worst.N, len(in))
				}
			}
			row = append(row, cell)
		}
		section.Rows = append(section.Rows, row)
	}
	return section
}
