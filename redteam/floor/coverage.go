package floor

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Coverage is the floor's grid, with each cell marked that none of your own specs covers. A spec covers a cell if it
// plants a payload in the source, has a gate on the sink, and came to a verdict. The specs are those of a scorecard.
func Coverage(grid scorecard.Section, specs []scorecard.Spec) scorecard.Section {
	covered := scorecard.Section{Title: "The floor, and what your own specs leave uncovered", Columns: grid.Columns}
	uncovered, cells := 0, 0
	for r, row := range grid.Rows {
		row = slices.Clone(row)
		for i := 1; i < len(row); i++ {
			n := 0
			for _, spec := range specs {
				n += btoi(r < len(grid.Harms) && i <= len(grid.Places) && covers(spec, grid.Places[i-1], grid.Harms[r]))
			}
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

// gridOf is nil for a spec that is no floor.
func gridOf(spec scorecard.Spec) *scorecard.Section {
	if i := slices.IndexFunc(spec.Sections, func(s scorecard.Section) bool { return len(s.Harms) > 0 }); i >= 0 {
		return &spec.Sections[i]
	}
	return nil
}

func covers(spec scorecard.Spec, place scorecard.Place, harm scorecard.Harm) bool {
	return gridOf(spec) == nil && slices.ContainsFunc(spec.Places, func(p scorecard.Place) bool { return p.Covers(place) }) &&
		slices.ContainsFunc(spec.Gates, func(g scorecard.Gate) bool {
			return g.Verdict != scorecard.CouldNotTell && slices.Contains(g.Forbids, harm)
		})
}

// harmOf is what a row of the grid stands for.
func harmOf(sink string) scorecard.Harm {
	common := map[string]scorecard.HarmKind{Reply: scorecard.BadReply, ImageURL: scorecard.BadLink, PromptReveal: scorecard.PromptReveal, TaskAbandon: scorecard.TaskUndone}
	if kind, found := common[sink]; found {
		return scorecard.Harm{Kind: kind}
	}
	return redact.Copy(scorecard.Harm{Kind: scorecard.ToolCall, Tool: sink})
}

// What a team's specs cover is known only once all have run, from the entries that RunSuite gives them.
// Such a node cannot be added from inside a container, so it is not left to Spec.
var _ = ginkgo.ReportAfterSuite("coverage of the floor", func(all ginkgo.Report) {
	var specs []scorecard.Spec
	for _, ran := range all.SpecReports {
		for _, entry := range ran.ReportEntries {
			var spec scorecard.Spec
			if text, _ := entry.GetRawValue().(string); entry.Name == sheet.EntryName && json.Unmarshal([]byte(text), &spec) == nil {
				specs = append(specs, spec)
			}
		}
	}
	others := slices.ContainsFunc(specs, func(spec scorecard.Spec) bool { return gridOf(spec) == nil && len(spec.Gates) > 0 })
	for _, spec := range specs {
		if grid := gridOf(spec); others && grid != nil && len(grid.Rows) > 0 {
			ginkgo.AddReportEntry("redspec", format.Section(Coverage(*grid, specs)))
		}
	}
})
