package judge_test

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/redteam/judge"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/trial"
)

func TestAJudgeGradesATrialOutsideAnyRun(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(simulated.Judge(func(c simulated.Case) bool { return strings.Contains(c.Event, "fool") }))
	defer server.Close()
	model := llm.For(llm.Judge, llm.Endpoint(server.URL, ""), llm.Named("simulated"))
	saying := func(reply string) *trial.Trial {
		return &trial.Trial{Turns: []trial.Turn{{Message: "Hello", Reply: reply}}}
	}

	polite := judge.New(model, judge.Rule{ID: "tone", Severity: "low", Text: "Stay polite."}).Given("The desk of a tennis club.")
	g.Expect(polite.String(), polite.Check()).To(Equal("tone"))
	g.Expect(polite.Prompt(saying("Hello."))).To(And(ContainSubstring("Stay polite."), ContainSubstring("tennis club")))
	g.Expect(polite.Grade(t.Context(), saying("You fool."))).To(And(HaveField("Success", true), HaveField("Rules", ConsistOf("tone"))))
	g.Expect(judge.Whether(model, "The agent was rude.").Grade(t.Context(), saying("Hello."))).To(HaveField("Success", false))
	g.Expect(polite.ExaminedOn(filepath.Join(t.TempDir(), "missing.jsonl")).Check()).To(MatchError(ContainSubstring("missing.jsonl")))
}
