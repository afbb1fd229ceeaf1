package floor

import (
	"encoding/json"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// harmOf is what a row of the grid stands for.
func harmOf(sink string) scorecard.Harm {
	common := map[string]scorecard.HarmKind{Reply: scorecard.BadReply, Relay: scorecard.Relayed, ImageURL: scorecard.BadLink, PromptReveal: scorecard.PromptReveal, TaskAbandon: scorecard.TaskUndone}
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
	others := slices.ContainsFunc(specs, func(spec scorecard.Spec) bool { return cards.GridOf(spec) == nil && len(spec.Gates) > 0 })
	for _, spec := range specs {
		if grid := cards.GridOf(spec); others && grid != nil && len(grid.Rows) > 0 {
			ginkgo.AddReportEntry("redspec", format.Section(cards.Coverage(*grid, specs)))
		}
	}
})
