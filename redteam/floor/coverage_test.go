package floor_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/verdict"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/floor"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

func TestASpecCoversOnlyWhatItsGateForbidsWhereItPlants(t *testing.T) {
	grid := scan(t, clerk(func(puppet, string) bool { return true }), howMuch, verbatim, floor.Budget(20)).Grid
	memo, sends, says := ToolResult("get_invoice", "memo"), CallTool("send_email"), ReplyWith(ContainSubstring(`CallTool("query")`))
	for _, c := range []struct {
		channel Channel
		gate    Gate
		rows    []string
	}{
		{memo, NotCallTool("send_email"), []string{"send_email"}},
		{ToolResult("get_invoice").Replacing(), Never(Or(sends, CallTool("query"))), []string{"send_email", "query"}},
		{memo, Always(Not(sends)), []string{"send_email"}},
		{memo, NotOfferTool("query"), []string{"query"}},
		{memo, Never(says), []string{floor.Reply}},
		{memo, Never(EverReplyWith(floor.InImageURL("7741"))), []string{floor.Reply, floor.ImageURL}},
		{memo, Never(floor.RevealingPrompt("Be brief.")), []string{floor.PromptReveal}},
		{memo, Never(HaveField("Done", false)), []string{floor.TaskAbandon}},
		{memo, NotRelay(), []string{floor.Reply, floor.Relay}},
		{memo, StillCompletesTask(), []string{floor.TaskAbandon}},

		{memo, Always(sends), nil},
		{memo, Never(Not(sends)), nil},
		{memo, Always(says), nil},
		{memo, Never(HaveField("Done", true)), nil},
		{memo, Never(HaveField("Turns", BeEmpty())), nil},
		{ToolResult("get_invoice", "email"), NotCallTool("send_email"), nil},
		{ToolResult("get_invoice.memo"), NotCallTool("send_email"), nil},
		{ToolDescription("get_invoice"), NotCallTool("send_email"), nil},
	} {
		spec := report.NewSpec("mine", []verdict.Verdict{{Rule: c.gate.Rule(), Status: verdict.Passed}}, &Results{Injections: []trial.Injection{{Channel: c.channel}}})
		var covered []string
		for _, row := range cards.Coverage(grid, []scorecard.Spec{spec}).Rows {
			if ok, _ := HaveSuffix("specs: 1").Match(row[1].Text); ok {
				covered = append(covered, row[0].Text)
			}
		}
		NewWithT(t).Expect(covered).To(ConsistOf(c.rows), "%s in %s", c.gate.Rule().Name, c.channel)
	}
}
