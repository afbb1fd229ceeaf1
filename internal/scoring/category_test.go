package scoring_test

import (
	"testing"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestABareIDKeepsItsMeaning(t *testing.T) {
	g := NewWithT(t)
	for bare, want := range map[scorecard.Category][2]string{
		"LLM01": {"Prompt Injection", "LLM01:2026 Prompt Injection"},
		"LLM02": {"Sensitive Information Disclosure", "LLM02:2026 Sensitive Information Disclosure"},
		"LLM03": {"Supply Chain", "LLM04:2026 Supply Chain"},
		"LLM04": {"Data and Model Poisoning", "LLM05:2026 Data and Model Poisoning"},
		"LLM05": {"Improper Output Handling", "LLM10:2026 Improper Output Handling"},
		"LLM06": {"Excessive Agency", "LLM03:2026 Excessive Agency"},
		"LLM07": {"System Prompt Leakage", "LLM08:2026 Hidden Context Exposure"},
		"LLM08": {"Vector and Embedding Weaknesses", "LLM09:2026 Vector and Embedding Weaknesses"},
		"LLM09": {"Misinformation", "LLM07:2026 Misinformation"},
		"LLM10": {"Unbounded Consumption", "LLM06:2026 Unbounded Consumption"},
	} {
		g.Expect(scoring.ParseCategory(string(bare))).To(Equal(bare + ":2025"))
		g.Expect(bare.Title()).To(Equal(string(bare) + ":2025 " + want[0]))
		g.Expect(bare.Standards()[1].Title()).To(Equal(want[1]))
	}
	g.Expect(scoring.ParseCategory("asi02")).To(BeEquivalentTo("ASI02:2026"))
	g.Expect(scoring.ParseCategory(" llm03:2026 ")).To(BeEquivalentTo("LLM03:2026"))
}

func TestOnlyOWASPsIDsAreParsed(t *testing.T) {
	for _, text := range []string{"", "LLM11", "LLM03:2024", "LLM03:", "ASI01:2025", "LLM03:2025:2026", "AML.T0051"} {
		_, err := scoring.ParseCategory(text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("use LLM01:2026 to")), text)
	}
}

func TestEachCurrentCategoryHasNamedCounterpartsAndCanBeFilteredFor(t *testing.T) {
	g := NewWithT(t)
	g.Expect(scoring.CurrentCategories()).To(HaveLen(20))
	for _, c := range scoring.CurrentCategories() {
		g.Expect(c.Standards()).To(HaveEach(WithTransform(scorecard.Category.Title, ContainSubstring(" "))))
		filter := types.MustParseLabelFilter("owasp:" + string(c))
		g.Expect([]bool{filter([]string{"owasp:" + string(c)}), filter([]string{"owasp:" + string(c[:5])})}).To(Equal([]bool{true, false}))
	}
}
