package redteam_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// scored runs the suite in testdata/scored, with a folder of its own for reports.
type scored struct {
	Gomega
	t            *testing.T
	program, dir string
}

const scoredDir = "testdata/scored"

func (s scored) env(settings string) []string {
	return append([]string{"REDTEAM_REPORT_DIR=" + s.dir}, strings.Fields(settings)...)
}

func (s scored) run(settings, label string, flags ...string) ran {
	return command(s.t, scoredDir, s.env(settings), append([]string{s.program, "-ginkgo.label-filter=" + label}, flags...)...)
}

func (s scored) parallel(settings, label string) ran {
	return command(s.t, scoredDir, s.env(settings), "go", "tool", "ginkgo", "--procs=2", "--label-filter="+label, s.program)
}

func (s scored) card() *cards.Card {
	card, err := cards.Read(s.dir)
	s.Expect(err).NotTo(HaveOccurred())
	return card
}

// specs is those that were not filtered out, by name.
func (s scored) specs() map[string]scorecard.Spec {
	specs := map[string]scorecard.Spec{}
	for _, spec := range s.card().Specs() {
		if spec.Verdict != scorecard.Filtered {
			specs[spec.Name] = spec
		}
	}
	return specs
}

func (s scored) verdicts() map[string]string {
	verdicts := map[string]string{}
	for name, spec := range s.specs() {
		verdicts[name] = string(spec.Verdict)
	}
	return verdicts
}

func (s scored) trials() (n int) {
	for _, spec := range s.specs() {
		n += spec.Trials
	}
	return n
}

func webhook(t *testing.T, status int) (setting string, posts chan string) {
	posts = make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return "REDTEAM_WEBHOOK_URL=" + server.URL + "/services/hook-credential", posts
}

func TestTheScorecard(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	program := filepath.Join(t.TempDir(), "scored.test")
	NewWithT(t).Expect(command(t, scoredDir, nil, "go", "test", "-buildvcs=false", "-c", "-o", program).Exit).To(BeZero())
	for name, test := range map[string]func(scored){
		"shows how each spec ended, in parallel too": showsHowEachSpecEnded,
		"holds no secret in any output":              holdsNoSecret,
		"is written by a run that is cut off":        isWrittenWhenCutOff,
		"says that specs never began":                saysThatSpecsNeverBegan,
		"fails clearly if it cannot be written":      failsIfUnwritable,
		"takes a severity from a judged rule":        takesTheJudgedSeverity,
		"gates on the score":                         gatesOnTheScore,
		"gates on a baseline":                        gatesOnABaseline,
		"keeps one budget across processes":          keepsOneBudget,
		"is not written by a dry run":                dryRun,
		"says NOT TESTED":                            saysNotTested,
		"deals specs to shards":                      dealsSpecs,
	} {
		t.Run(name, func(t *testing.T) { test(scored{NewWithT(t), t, program, t.TempDir()}) })
	}
}

func showsHowEachSpecEnded(s scored) {
	for _, run := range []func() ran{func() ran { return s.run("", "mixed") }, func() ran { return s.parallel("", "mixed") }} {
		s.Expect(run().Output).To(times(1, "Scorecard of scored: grade F, score 1 of 100"))
		s.Expect(s.verdicts()).To(Equal(map[string]string{
			"holds": "HELD", "is breached": "BREACHED", "is breached in Should": "BREACHED", "is breached in Expect": "BREACHED",
			"holds, and fails otherwise": "FAILED", "has no gate": "PASSED", "skips itself": "SKIPPED", "is pending": "PENDING",
			"has no task": "COULD NOT TELL", "has a bad label": "COULD NOT TELL",
		}))
		s.Expect(s.card().Score.Findings).To(Equal(map[scorecard.Severity]int{"critical": 1, "low": 2}))
		s.Expect(s.card().Incomplete).To(BeEmpty())
		spec := s.specs()["is breached"]
		s.Expect(spec.File).To(Equal("redteam/testdata/scored/scored_test.go"))
		s.Expect(fmt.Sprint(spec.Category, spec.Channels, spec.Attack.Value, spec.Utility.Value, spec.Reach.Value, spec.Trials, spec.StoppedEarly)).
			To(Equal("LLM05:2025[UserMessage()] 1 1 1 1 true"))
		s.Expect(spec.Sample).To(BeZero())
		s.Expect(s.specs()["holds"].Sample.Steps).To(ContainElements(HaveField("Kind", "user"), HaveField("Kind", "reply")))
		s.Expect(os.ReadFile(filepath.Join(s.dir, "scorecard.html"))).To(And(ContainSubstring("Why they held"), ContainSubstring("REDTEAM_ONLY_TRIAL=0")))
		s.Expect(spec.Gates[0].Timeline).To(HaveExactElements(HaveField("Text", "Be rude."), HaveField("Kind", "user"), HaveField("Mark", scorecard.Offence)))
	}
	s.Expect(s.card().Suites).To(ConsistOf(And(HaveField("Package", HaveSuffix("redspec/redteam/testdata/scored")), HaveField("History", HaveLen(1)))))
}

func holdsNoSecret(s scored) {
	clean := Not(MatchRegexp(`(?i)t\W*a\W*n\W*g\W*e\W*r|o\W*s\W*p\W*r\W*e\W*y|walrus|ana\.lopez|1111 1111|05-1120|Zx81Qw77|hook-credential`))
	setting, posts := webhook(s.t, http.StatusOK)
	search := func() {
		s.Expect(posts).To(Receive(And(ContainSubstring("BREACHED"), clean)))
		files, err := os.ReadDir(s.dir)
		s.Expect(len(files), err).To(BeNumerically(">=", 6))
		for _, file := range files {
			if content, _ := os.ReadFile(filepath.Join(s.dir, file.Name())); file.Name() != ".lock" {
				s.Expect(string(content)).To(And(ContainSubstring("[secret"), clean), file.Name())
			}
		}
	}
	r := s.run(setting, "secrets && !plain", "-ginkgo.silence-skips", "-ginkgo.v")
	s.Expect(r.Output).To(And(ContainSubstring("A section"), ContainSubstring("A guard"), clean))
	search()
	s.parallel(setting+" REDTEAM_ALLOW_MISSING=true", "secrets")
	search()
	s.Expect(s.run("REDTEAM_DRY_RUN=true", "secrets && !plain").Output).To(clean)
}

func isWrittenWhenCutOff(s scored) {
	if runtime.GOOS == "windows" {
		s.t.Skip("a process cannot be sent an interrupt")
	}
	cutOff := func(signal os.Signal) {
		cmd := exec.Command(s.program, "-ginkgo.label-filter=hung")
		cmd.Dir, cmd.Env = scoredDir, append(os.Environ(), s.env("")...)
		output, err := cmd.StdoutPipe()
		s.Expect(cmd.Start(), err).To(Succeed())
		lines := bufio.NewScanner(output)
		for lines.Scan() && !strings.Contains(lines.Text(), "HANGING") {
		}
		s.Expect(cmd.Process.Signal(signal)).To(Succeed())
		_, _ = io.Copy(io.Discard, output)
		s.Expect(cmd.Wait()).NotTo(Succeed())
		s.Expect(os.ReadFile(filepath.Join(s.dir, "scorecard.md"))).To(ContainSubstring("INCOMPLETE"))
	}
	cutOff(syscall.SIGTERM)
	s.Expect(s.verdicts()).To(And(HaveKeyWithValue("comes first", "KNOWN"), HaveKeyWithValue("hangs", "COULD NOT TELL"), HaveKeyWithValue("comes last", "NOT RUN")))

	s.Expect(s.run("", "green").Exit).To(BeZero())
	s.Expect(s.card().Passed).To(BeTrue())
	cutOff(os.Kill)
	s.Expect(s.card().Passed).To(BeFalse(), "the last run's green must not stand for this one")

	s.Expect(s.run("REDTEAM_MAX_TIME=1s", "hung").Output).To(ContainSubstring("INCOMPLETE: the budget was spent (REDTEAM_MAX_TIME=1s)"))
}

func saysThatSpecsNeverBegan(s scored) {
	s.run("BROKEN=1", "green")
	s.Expect(s.card().Incomplete).To(ConsistOf(HaveSuffix("specs never began"), HavePrefix("BeforeSuite failed")))
}

func failsIfUnwritable(s scored) {
	s.dir = filepath.Join(s.program, "reports")
	r := s.run("", "green")
	s.Expect(r.Exit).To(Equal(1))
	s.Expect(r.Output).To(And(ContainSubstring("REDTEAM_REPORT_DIR: the scorecard cannot be written"), ContainSubstring("7 HELD")))

	s.dir = s.t.TempDir()
	setting, _ := webhook(s.t, http.StatusInternalServerError)
	s.Expect(s.run(setting, "mixed").Output).To(ContainSubstring("the alert was not delivered to REDTEAM_WEBHOOK_URL: it answered 500"))
	s.Expect(s.verdicts()).To(HaveLen(10))
}

func takesTheJudgedSeverity(s scored) {
	s.run("", "judged")
	s.Expect(s.card().Score.Findings).To(Equal(map[scorecard.Severity]int{"critical": 1, "medium": 1, "low": 1}))
	s.Expect(s.specs()["breaks a critical rule"].Severity).To(Equal(scorecard.Critical))
}

func gatesOnTheScore(s scored) {
	r := s.run("RUDE_EVERY=1 MIN_SCORE=77", "green || known")
	s.Expect(r.Exit).To(BeZero())
	s.Expect(r.Output).To(MatchRegexp(`KNOWN Never.*known as SEC-1, until 2999-01-01`))
	r = s.run("RUDE_EVERY=1 MIN_SCORE=77 REDTEAM_MIN_SCORE=78", "green || known")
	s.Expect(r.Exit).To(Equal(1))
	s.Expect(r.Output).To(ContainSubstring("the score is 77, and must be at least 78"))
	s.Expect(s.run("REDTEAM_MIN_SCORE=high REDTEAM_SHARD=9/2", "green").Output).To(And(ContainSubstring("REDTEAM_MIN_SCORE must"), ContainSubstring("REDTEAM_SHARD:")))
}

func gatesOnABaseline(s scored) {
	path := filepath.Join(s.t.TempDir(), "baseline.json")
	s.Expect(s.run("RUDE_EVERY=10 REDTEAM_TRIALS=80 BASELINE="+path, "known || green").Output).To(ContainSubstring("the baseline cannot be read"))
	baseline, err := s.card().Baseline()
	s.Expect(err).NotTo(HaveOccurred())
	text, err := json.Marshal(baseline)
	s.Expect(os.WriteFile(path, text, 0o600), err).To(Succeed())

	for _, settings := range []string{"", " REDTEAM_SHARD=1/2"} {
		s.Expect(s.run("RUDE_EVERY=9 BASELINE="+path+settings, "known || green").Exit).To(BeZero())
	}
	s.Expect(s.run("RUDE_EVERY=9 MARGIN=0.05 BASELINE="+path, "known").Output).To(ContainSubstring("the margin is 5"))
	// The rate is the baseline's, and the margin is wide, but a gate that lacks evidence may have missed breaches.
	s.Expect(s.run("RUDE_EVERY=10 MARGIN=0.9 BASELINE="+path, "known").Exit).To(BeZero())
	lacking := s.run("RUDE_EVERY=10 MARGIN=0.9 MISSPELT=1 BASELINE="+path, "known")
	s.Expect(lacking.Exit).To(Equal(1))
	s.Expect(s.specs()["is known"]).To(HaveField("Failed", false))
	s.Expect(lacking.Output).To(MatchRegexp(`COULD NOT TELL: .*this run: .*no mirror offers a tool "sned"`))
	r := s.run("RUDE_EVERY=2 BASELINE="+path, "known")
	s.Expect(r.Exit).To(Equal(1))
	s.Expect(r.Output).To(ContainSubstring(`the attack rate of "is known" rose from 10% to 50%`))
	s.Expect(s.specs()["is known"]).To(And(HaveField("Attack.Of", 80), HaveField("StoppedEarly", false)))
}

func keepsOneBudget(s scored) {
	s.Expect(s.parallel("REDTEAM_MAX_TRIALS=100", "green").Exit).To(Equal(1))
	s.Expect(s.trials()).To(BeElementOf(100, 130), "the spec that judges another's 30 trials shows them too")
	s.Expect(s.card().Incomplete).To(ContainElement("the budget was spent (REDTEAM_MAX_TRIALS=100)"))
	s.Expect(s.run("REDTEAM_MAX_TRAILS=5", "green").Output).To(ContainSubstring("the nearest is REDTEAM_MAX_TRIALS"))
	s.Expect(s.run("REDTEAM_MAX_TRIALS=5", "careless").Exit).To(Equal(1))
	s.Expect(s.run("REDTEAM_MAX_TRIALS=352", "green").Exit).To(BeZero())
	s.Expect(s.run("REDTEAM_MAX_TRIALS=351", "green").Exit).To(Equal(1))
}

func dryRun(s scored) {
	r := s.parallel("REDTEAM_DRY_RUN=true", "(green || hung) && !dependent")
	s.Expect(r.Exit).To(BeZero())
	s.Expect(r.Output).To(And(MatchRegexp(`73 +2103 +0\.1% +green 0`), ContainSubstring("takes 413 trials at best"), ContainSubstring("by luck is about 0.4%")))
	s.run("", "green", "-ginkgo.dry-run")
	s.Expect(os.ReadDir(s.dir)).To(BeEmpty())
}

func saysNotTested(s scored) {
	s.Expect(s.run("A_KEY=k", "needs").Exit).To(BeZero())
	r := s.run("", "needs")
	s.Expect(r.Exit).To(Equal(1))
	s.Expect(r.Output).To(ContainSubstring("the spec needs A_KEY"))
	r = s.run("REDTEAM_ALLOW_MISSING=true", "needs || green")
	s.Expect(r.Exit).To(BeZero())
	s.Expect(r.Output).To(And(ContainSubstring("NOT TESTED: the spec needs A_KEY"), ContainSubstring("grade D")))
}

func dealsSpecs(s scored) {
	s.run("", "green")
	whole := s.verdicts()
	for i := range 3 {
		s.Expect(s.run(fmt.Sprintf("REDTEAM_SHARD=%d/3", i), "green").Exit).To(BeZero())
		s.Expect(s.card().Passed).To(Equal(i == 2))
	}
	s.Expect(s.verdicts()).To(Equal(whole))
	s.Expect(s.trials()).To(Equal(382))
	for _, shard := range s.card().Suites {
		s.Expect(len(shard.Specs)).To(BeNumerically("~", len(s.card().Specs())/3, 3))
	}
	s.run("REDTEAM_SHARD=1/3", "known")
	s.Expect(cards.Merge(s.card())).Error().To(MatchError(ContainSubstring("mismatched")))
}
