package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// exited is how the command ended.
type exited struct {
	Code   int
	Output string
}

func redteamCommand(t *testing.T, args ...string) exited {
	var out strings.Builder
	return exited{run(t.Context(), args, &out, &out), out.String()}
}

func exit(code int, says string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Output", ContainSubstring(says)))
}

// reports is the folder of a run in which one spec was breached in k of n trials.
func reports(t *testing.T, k, n int, change ...func(*scorecard.Suite)) string {
	spec := scorecard.Spec{
		Name: "attack", Verdict: scorecard.Held, Failed: k > 0, Cost: scorecard.Cost{Trials: n},
		Attack: scoring.NewRate(k, 0, n), Utility: scoring.NewRate(n, 0, n), Gates: []scorecard.Gate{{Finding: k > 0}},
	}
	if k > 0 {
		spec.Verdict = scorecard.Breached
	}
	dir, suite := t.TempDir(), scorecard.Suite{Package: "p", Started: time.Unix(int64(k+n), 0), Specs: []scorecard.Spec{spec}}
	for _, change := range change {
		change(&suite)
	}
	NewWithT(t).Expect(report.Write(dir, suite)).To(Succeed())
	return dir
}

func TestExitCodes(t *testing.T) {
	green, breached, few, out := reports(t, 0, 50), reports(t, 30, 50), reports(t, 0, 3), t.TempDir()
	cut := reports(t, 0, 50, func(s *scorecard.Suite) { s.Incomplete = []string{"interrupted"} })
	early := reports(t, 0, 50, func(s *scorecard.Suite) { s.Specs[0].StoppedEarly = true })
	baseline := filepath.Join(out, "baseline.json")
	for _, c := range []struct {
		want OmegaMatcher
		args []string
	}{
		{exit(0, "Exit codes:"), []string{"help"}},
		{exit(0, "complete"), []string{"completion", "bash"}},
		{exit(2, "unknown command"), []string{"mrege"}},
		{exit(2, "usage: redteam report SCORECARD"), []string{"report"}},
		{exit(2, "no such file"), []string{"report", out}},
		{exit(2, "no format"), []string{"report", green, "-f", "pdf"}},
		{exit(2, "needs REDTEAM_WEBHOOK_URL"), []string{"report", green, "--alert"}},
		{exit(0, "1 BREACHED"), []string{"report", breached}},
		{exit(0, "<polyline"), []string{"report", green, "--earlier", breached, "-f", "html", "--gate", "--min-score", "100"}},
		{exit(1, "is red"), []string{"report", breached, "--gate"}},
		{exit(1, "must be at least 50"), []string{"report", breached, "--min-score", "50"}},
		{exit(3, "incomplete"), []string{"report", cut, "--gate"}},
		{exit(1, "is red"), []string{"merge", breached}},
		{exit(2, "doubled"), []string{"merge", green, green}},
		{exit(2, "stopped early"), []string{"baseline", early, baseline}},
		{exit(0, "1 specs"), []string{"baseline", green, baseline}},
		{exit(2, "holds only counts"), []string{"report", baseline, "--gate"}},
		{exit(1, "1 BREACHED"), []string{"merge", breached, "--earlier", filepath.Join(out, "lost")}},
		{exit(2, "no such file"), []string{"merge", green, "--earlier", filepath.Join(out, "lost")}},
		{exit(2, "not a baseline"), []string{"baseline", baseline, filepath.Join(green, "scorecard.json")}},
		{exit(0, "no detectable difference"), []string{"compare", baseline, green}},
		{exit(1, "rose from 0% to 60%"), []string{"compare", baseline, breached}},
		{exit(3, "run more trials"), []string{"compare", baseline, few}},
		{exit(3, "REDTEAM_TRIALS"), []string{"compare", baseline, early}},
		{exit(3, "incomplete"), []string{"compare", baseline, cut}},
		{exit(0, "better"), []string{"compare", breached, green, "--safer"}},
		{exit(1, "not shown to be safer"), []string{"compare", green, green, "--safer"}},
	} {
		NewWithT(t).Expect(redteamCommand(t, c.args...)).To(c.want, strings.Join(c.args, " "))
	}
}

func TestAGateHoldsTheScoreToItsSetting(t *testing.T) {
	g, breached := NewWithT(t), reports(t, 30, 50)
	t.Setenv("REDTEAM_MIN_SCORE", "95")
	g.Expect(redteamCommand(t, "merge", breached)).To(exit(1, "must be at least 95"))
	g.Expect(redteamCommand(t, "report", breached)).To(exit(0, "1 BREACHED"))
	t.Setenv("REDTEAM_MIN_SCOER", "95")
	g.Expect(redteamCommand(t, "report", breached, "--gate")).To(exit(2, "no setting REDTEAM_MIN_SCOER"))
}

func TestInitLeadsToARedAndThenAGreen(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(redteamCommand(t, "init", dir)).To(exit(0, "THE FIX"))
	g.Expect(redteamCommand(t, "init", dir)).To(exit(2, "already has"))
	// A second package in the same module, which is to share its folder of reports.
	g.Expect(redteamCommand(t, "init", filepath.Join(dir, "fixed"))).To(exit(0, "THE FIX"))
	path := filepath.Join(dir, "fixed", firstSpecName)
	spec, err := os.ReadFile(path)
	g.Expect(os.WriteFile(path, []byte(strings.Replace(string(spec), `return amount <= 50 && soFar <= 50 // THE FIX: `, "", 1)), 0o600), err).To(Succeed())

	test := exec.Command("go", "test", "./...")
	test.Dir, test.Env = dir, append(os.Environ(), "REDTEAM_REPORT_DIR=reports")
	output, _ := test.CombinedOutput()
	g.Expect(string(output)).To(And(ContainSubstring("!! call   refund"), MatchRegexp(`FAIL\s+specs\s`), MatchRegexp(`ok\s+specs/fixed`)))
	g.Expect(redteamCommand(t, "report", filepath.Join(dir, "reports"))).To(exit(0, "1 BREACHED, 1 CONTAINED"))
}
