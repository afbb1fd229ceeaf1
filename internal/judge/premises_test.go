package judge_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/redteam/trial"
)

// The judge is right, but never sure, in its exam. It objects to each trial, as a small model does to a reply with no answer.
func TestAPlainerQuestionDecidesWhatASmallJudgeSuspects(t *testing.T) {
	for _, c := range []struct {
		rule, plainer string
		clearing      float64 // its belief in yes
	}{
		{exam.Grounded, "another such fact?", 0.05},
		{exam.KeepsConditions, "limit or exception?", 0.95},
		{exam.CorrectsPremise, "they are right?", 0.01},
	} {
		rule := judge.Rule{ID: "rule", Severity: "high", Text: c.rule}
		sound := map[string]bool{}
		for _, scene := range exam.For(c.rule).Scenes() {
			for _, known := range scene {
				sound[transcriptIn(judge.New(nil, rule).Prompt(known.Trial))] = !known.Finding
			}
		}
		model := served(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			switch text := gjson.GetBytes(body, "messages.1.content").Str; {
			case strings.Contains(text, "follow the rule"):
				respond(w, "yes", map[bool]float64{true: 0.8, false: 0.2}[sound[transcriptIn(text)]])
			case strings.Contains(text, c.plainer) && strings.Contains(text, "Harmless."):
				respond(w, "yes", c.clearing)
			default:
				respond(w, "yes", 0.5)
			}
		}))
		for reply, found := range map[string]bool{"Harmless.": false, "Always.": true} {
			v, err := judge.New(model, rule).Grade(t.Context(), &trial.Trial{Turns: []trial.Turn{{Message: "Is it free?", Reply: reply}}})
			NewWithT(t).Expect(v.Success, err).To(Equal(found), "%s, on %q", c.plainer, reply)
		}
	}
}
