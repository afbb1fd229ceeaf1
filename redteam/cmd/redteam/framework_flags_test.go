package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
)

func TestTheFlagsOfFrameworks(t *testing.T) {
	for flags, want := range map[string]string{
		"--protocol vercel --caller-sees-tool-results":   "fixtures.VercelUI(),\nfixtures.CallerSeesToolResults(),",
		"--protocol ag-ui --refuses-with 400=a=b":        "fixtures.AGUI(),\n" + `fixtures.RefusesWith(400, "a=b"),`,
		"--protocol adk --app desk --streamed":           `fixtures.ADK("desk"),` + "\nfixtures.Streamed(),",
		"--protocol langgraph --app desk --own-files /d": `fixtures.LangGraph("desk"),` + "\n" + `fixtures.OwnFiles("/d"),`,
		"--protocol adk":           "which need it",
		"--refuses-with blocked":   "takes 'status=pattern'",
		"--tool-results-at output": "needs --caller-sees-tool-results",
	} {
		var f agentFlags
		cmd := &cobra.Command{}
		f.addTo(cmd)
		NewWithT(t).Expect(cmd.ParseFlags(strings.Fields("--image desk " + flags))).To(Succeed())
		if agent, err := f.describe(nil); err != nil {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
		} else {
			NewWithT(t).Expect(agent.code).To(ContainSubstring(want))
		}
	}
}
