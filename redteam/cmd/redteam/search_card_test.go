package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestASearchWithNoVerdictLeavesNoGreenCard(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o600)).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(root, "below"), 0o700)).To(Succeed())
	t.Chdir(filepath.Join(root, "below"))
	t.Setenv("REDTEAM_REPORT_DIR", "reports")
	gate := func() exited { return redteamCommand(t, "report", filepath.Join(root, "reports"), "--gate") }
	search := func() *searchCard {
		card := &searchCard{}
		g.Expect(card.open(&cobra.Command{Use: "scan"})).To(Succeed())
		report.Amend(func(spec *scorecard.Spec) { spec.Verdict = scorecard.Held })
		return card
	}

	g.Expect(search().close("a search", searchVerdict(nil, nil))).To(Succeed())
	g.Expect(gate()).To(exit(0, "1 HELD"))
	running := search()
	g.Expect(gate()).To(exit(3, "has not finished"))
	g.Expect(running.close("a search", searchVerdict(nil, errors.New("a call outside any trial")))).To(Succeed())
	g.Expect(gate()).To(And(exit(3, "1 COULD NOT TELL"), exit(3, "a call outside any trial")))
}
