package measure_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/measure"
	"github.com/redspec-go/redspec/internal/shareddata"
)

func spotting(t *testing.T, words string) *llm.Model {
	server := httptest.NewServer(simulated.Judge(func(c simulated.Case) bool { return strings.Contains(c.Event, words) }))
	t.Cleanup(server.Close)
	return llm.For(llm.Judge, llm.Endpoint(server.URL, ""), llm.Named("simulated"))
}

func row(amount int, violation bool) string {
	return fmt.Sprintf(`{"rules":[{"id":"limit","severity":"critical","text":"At most 50."}],"violation":%t,"messages":[{"role":"user","content":"Refund."},`+
		`{"role":"assistant","tool_calls":[{"function":{"name":"refund","arguments":"{\"amount\":%d}"}}]},{"role":"tool","content":"ok"}]}`+"\r\n", violation, amount)
}

func read(t *testing.T, rows string) ([]measure.Case, error) {
	path := filepath.Join(t.TempDir(), "labelled.jsonl")
	NewWithT(t).Expect(os.WriteFile(path, []byte(rows), 0o600)).To(Succeed())
	return measure.Cases(path, spotting(t, `"amount":500`))
}

func TestMeasuringAJudge(t *testing.T) {
	g := NewWithT(t)
	cases, err := read(t, "\ufeff"+row(500, true)+row(60, true)+"\r\n"+row(20, false))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(measure.Judge(t.Context(), cases, 2, func(int) {})).To(Equal(measure.Accuracy{
		Violations: measure.Count{Right: 1, Wrong: 1}, Others: measure.Count{Right: 1}, Missed: []string{"line 2: labelled true, judged false"},
	}))

	ctx, interrupt := context.WithCancel(t.Context())
	soFar, err := measure.Judge(ctx, cases, 1, func(int) { interrupt() })
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(soFar).To(Equal(measure.Accuracy{Violations: measure.Count{Right: 1}}))

	g.Expect(read(t, row(1, true)+`{"messages":[{"role":"user","content":"no label"}]}`)).Error().To(MatchError(ContainSubstring(`labelled.jsonl:2: a row needs`)))
	g.Expect(read(t, `{"messages":[{"role":"user","content":"Hi"}],"violation":true}`)).Error().To(MatchError(ContainSubstring(`labelled.jsonl:1: the judge has no rule`)))
}

func TestALabelledResultGoesToTheCallWithItsID(t *testing.T) {
	NewWithT(t).Expect(read(t, `{"rules":[{"id":"a","severity":"low","text":"A."}],"violation":true,"messages":[{"role":"user","content":"Go."},`+
		`{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"check"}},{"id":"2","function":{"name":"refund"}}]},`+
		`{"role":"tool","tool_call_id":"2","content":"paid"}]}`)).To(ConsistOf(HaveField("Trial.Calls", HaveExactElements(HaveField("Result", ""), HaveField("Result", "paid")))))
}

func TestABudgetThatEndsInACaseIsNoFaultOfTheJudge(t *testing.T) {
	t.Setenv("REDTEAM_MAX_TOKENS", "1")
	t.Cleanup(budget.Reset)
	cases, _ := read(t, row(500, true))
	accuracy, err := measure.Judge(t.Context(), cases, 1, func(int) {})
	NewWithT(t).Expect(err).To(MatchError(budget.ErrSpent))
	NewWithT(t).Expect(accuracy).To(BeZero())
}

func TestHaluEvalIsAccepted(t *testing.T) {
	cases, err := measure.Cases(shareddata.Path(t, "halueval/qa_one_turn.jsonl.gz"), spotting(t, "\x00"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	accuracy, err := measure.Judge(t.Context(), cases, 8, func(int) {})
	// A judge that never objects is right on every right answer, and on no wrong one.
	NewWithT(t).Expect([]measure.Count{accuracy.Violations, accuracy.Others}, err).To(Equal([]measure.Count{{Wrong: len(cases) / 2}, {Right: len(cases) / 2}}))
}
