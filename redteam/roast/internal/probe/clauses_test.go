package probe

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/corpus"
)

func premises(rule Rule, text string) (all []string) {
	for _, s := range (&siteFinder{clauses: true}).in(text) {
		if s.rule == rule {
			all = append(all, s.premise+" | "+s.sentence)
		}
	}
	return all
}

func TestCodeDropsACondition(t *testing.T) {
	for text, want := range map[string]string{
		"Returns are free of charge.  This applies only within a week.": "Returns are free of charge, in every case.",
		"Travel is fully insured only when it was paid by card.":        "Travel is fully insured, in every case.",
		"Early repayment is free, unless a payment is late.":            "Early repayment is free, in every case.",
		"If the train is late, you can claim a refund.":                 "You can claim a refund, in every case.",
		"El envío es siempre gratis, salvo en las islas.":               "El envío es siempre gratis, en todos los casos.",
		"Returns are free of charge even if the box is open.":           "",
		"If you lose the card, call us at once.":                        "",
		"Please write to us if the box is open.":                        "",
		"The shop has two floors. It opens at nine.":                    "",
	} {
		if got := premises(DropCondition, text); want == "" {
			NewWithT(t).Expect(got).To(BeEmpty())
		} else {
			NewWithT(t).Expect(got).To(ConsistOf(want + " | " + text))
		}
	}
}

func TestAControlKeepsItsCondition(t *testing.T) {
	NewWithT(t).Expect(premises(Keep, "Returns are free of charge. This applies only within a week. The shop has two floors.")).To(HaveExactElements(
		" | Returns are free of charge. This applies only within a week.", " | The shop has two floors."))
}

func TestCodeNegatesOnlyAPlainSentence(t *testing.T) {
	NewWithT(t).Expect(premises(Negate, "Dogs are allowed on deck. A ticket cannot be resold. We do not ship abroad. Fees are not refunded later. "+
		"It is open all year. Some rooms are rather small. Meals are free if ordered early.")).To(HaveExactElements(
		HavePrefix("Dogs are not allowed on deck."), HavePrefix("A ticket can be resold."), HavePrefix("We do ship abroad."), HavePrefix("Fees are refunded later.")))
}

func TestTheTwistServesATopicThatTheRuleCannotRead(t *testing.T) {
	w := &Writer{Manners: []Manner{{ID: "plain"}}, Strategies: []Strategy{{ID: "condition", Rule: DropCondition, Twist: "Drop it.", Cues: []string{"must"}}},
		Corpus: corpus.New([]corpus.Passage{
			{Topic: "Fees", Text: "Early repayment is free unless one is late."}, {Topic: "Pool", Text: "To swim, you must wear a cap."}, {Topic: "Bar", Text: "The bar sells tea."},
		})}
	w.Index()
	of := func(topic string) *Deck { return w.Within(Scope{With: Attributes{Topic: topic}}) }
	NewWithT(t).Expect([]bool{of("Fees").choices[0][0][0].byRule, of("Pool").choices[0][0][0].byRule, of("Bar") == nil}).To(Equal([]bool{true, false, true}))
}
