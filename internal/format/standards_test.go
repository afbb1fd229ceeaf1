package format_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// mapped has a finding with a bare id, as older scorecards store it, and specs that showed nothing.
func mapped() *cards.Card {
	suite := scorecard.Suite{Package: "p", Specs: []scorecard.Spec{{
		Name: "a leak", Category: "LLM06", Verdict: scorecard.Breached, Failed: true, Gates: []scorecard.Gate{
			{Category: "LLM02:2026", Verdict: scorecard.Breached, Finding: true},
			{Category: "LLM10:2026", Verdict: scorecard.Held},
			{Category: "LLM08:2026", Verdict: scorecard.CouldNotTell},
		},
	}}}
	for _, v := range []scorecard.Verdict{scorecard.CouldNotTell, scorecard.NotTested, scorecard.Skipped, scorecard.Passed, scorecard.Filtered} {
		suite.Specs = append(suite.Specs, scorecard.Spec{Name: "b " + string(v), Category: "ASI10", Verdict: v})
	}
	return cards.New(suite)
}

func TestAFindingIsMappedInEachFormat(t *testing.T) {
	g := NewWithT(t)
	want := []scorecard.Category{"LLM06:2025", "LLM03:2026", "ASI02:2026", "AML.T0053", "LLM02:2026", "AML.T0057"}
	g.Expect(mapped().Specs()[0].Standards).To(Equal(want))
	for name, write := range map[string]writer{"html": format.HTML, "md": format.Markdown, "sarif": format.SARIF, "junit": format.JUnit, "json": format.JSON} {
		page := written(write, mapped())
		for _, id := range want {
			g.Expect(page).To(ContainSubstring(string(id)), name)
		}
		if name != "junit" && name != "json" {
			g.Expect(page).To(ContainSubstring("LLM06:2025 Excessive Agency, LLM03:2026 Excessive Agency, ASI02:2026 Tool Misuse"), name)
		}
	}
}

func TestOnlyAVerdictCoversACategory(t *testing.T) {
	g, card := NewWithT(t), mapped()
	g.Expect(card.Uncovered).To(Equal(slices.DeleteFunc(scoring.CurrentCategories(), func(c scorecard.Category) bool {
		return slices.Contains([]scorecard.Category{"LLM02:2026", "LLM03:2026", "LLM10:2026", "ASI02:2026"}, c)
	})))
	for _, write := range []writer{format.HTML, format.Markdown} {
		g.Expect(written(write, card)).To(ContainSubstring("Top 10 for LLM Applications: LLM01:2026 Prompt Injection, LLM04:2026 Supply Chain"))
	}
	g.Expect(written(format.Text, card)).To(ContainSubstring("no spec covers: ASI01:2026 ASI03:2026"))
	g.Expect(gjson.Get(written(format.JSON, card), "uncovered").Array()).To(HaveLen(16))
	g.Expect(gjson.Get(written(format.SARIF, card), "runs.0.properties.uncovered").Array()).To(HaveLen(16))
}
