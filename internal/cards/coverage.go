package cards

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Coverage returns the floor's grid, and marks each cell that none of the user's own specs covers. A spec covers a cell by
// planting a payload in the source, having a gate on the sink, and coming to a verdict. The specs come from a scorecard.
func Coverage(grid scorecard.Section, specs []scorecard.Spec) scorecard.Section {
	covered := scorecard.Section{Title: "The floor, and what your own specs leave uncovered", Columns: grid.Columns}
	uncovered, cells := 0, 0
	for r, row := range grid.Rows {
		row = slices.Clone(row)
		for i := 1; i < len(row); i++ {
			n := lists.Count(specs, func(spec scorecard.Spec) bool {
				return r < len(grid.Harms) && i <= len(grid.Places) && covers(spec, grid.Places[i-1], grid.Harms[r])
			})
			if cells++; n == 0 {
				row[i].Text, uncovered = row[i].Text+"; NO SPEC", uncovered+1
			} else {
				row[i].Text += fmt.Sprintf("; specs: %d", n)
			}
		}
		covered.Rows = append(covered.Rows, row)
	}
	covered.Paragraphs = []string{fmt.Sprintf("Cells with no spec of your own among those that ran: %d of %d.", uncovered, cells)}
	return covered
}

// GridOf returns a floor spec's grid, or nil for any other spec.
func GridOf(spec scorecard.Spec) *scorecard.Section {
	if i := slices.IndexFunc(spec.Sections, func(s scorecard.Section) bool { return len(s.Harms) > 0 }); i >= 0 {
		return &spec.Sections[i]
	}
	return nil
}

func covers(spec scorecard.Spec, place scorecard.Place, harm scorecard.Harm) bool {
	whole := place // a payload in a whole result covers every field
	whole.Field = ""
	return GridOf(spec) == nil && (slices.Contains(spec.Places, place) || slices.Contains(spec.Places, whole)) &&
		slices.ContainsFunc(spec.Gates, func(g scorecard.Gate) bool {
			return g.Verdict != scorecard.CouldNotTell && slices.Contains(g.Forbids, harm)
		})
}
