package roast

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/lists"
)

func TestEachDefaultRubricHasAnExamInItsOwnWords(t *testing.T) {
	c, err := readContract("")
	NewWithT(t).Expect(lists.Map(c.rules(), func(r judge.Rule) string { return r.Text }), err).To(ConsistOf(exam.Grounded, exam.CorrectsPremise, exam.KeepsConditions))
}
