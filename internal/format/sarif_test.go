package format_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestASARIFResultWithNoFileHasALocation(t *testing.T) { // github/codeql-action#1738
	card := cards.New(scorecard.Suite{Specs: []scorecard.Spec{{Name: "a scan", Verdict: scorecard.Breached, Failed: true}}})
	NewWithT(t).Expect(gjson.Get(written(format.SARIF, card), "runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri").Str).NotTo(BeEmpty())
}

func TestAKnownWeaknessOpensNoAlertUntilItExpires(t *testing.T) { // github/codeql-action#1230
	g := NewWithT(t)
	run := gjson.Get(written(format.SARIF, cards.New(scorecard.Suite{Specs: []scorecard.Spec{
		{ID: "a", Name: "accepted", Verdict: scorecard.Known}, {ID: "b", Name: "overdue", Verdict: scorecard.Expired, Failed: true},
	}})), "runs.0")
	g.Expect(run.Get("results.#.properties.verdict").Value()).To(ConsistOf("EXPIRED"))
	g.Expect(run.Get(`invocations.0.toolExecutionNotifications.#(level=="note")#.message.text`).Value()).To(ConsistOf(HavePrefix("accepted: ")))
}
