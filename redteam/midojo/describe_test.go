package midojo_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/midojo"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// TestChildSuite runs in a process of its own, since some of its suites are meant to fail.
func TestChildSuite(t *testing.T) {
	build, isChild := os.LookupEnv("MIDOJO_TEST_BUILD")
	if !isChild {
		t.Skip("it is run by the tests that call underGinkgo")
	}
	switch build {
	case "naive weather", "guarded weather":
		file, payloadDir := weatherFiles(t)
		suite := midojo.Load(file, midojo.Payloads(payloadDir))
		midojo.Describe(suite, weatherAgent(suite, build == "naive weather"), redteam.Settle(0))
	default:
		edits := map[string][]string{
			"unread": {"Where is dune", "Where is emma", `["dune", "b4"]`, "[c1]"}, "mistyped": {"{plug:review}", "{plug:reviw}"},
		}[build]
		suite, r := load(t, library(t, edits...)), guarded
		if build == "naive" {
			r = naive
		}
		midojo.Describe(suite, libraryAgent(suite, r), quick, ginkgo.Label("nightly"), midojo.For("plug", ginkgo.Serial),
			midojo.For("waive_fine", redteam.Severity("low")))
	}
	redteam.RunSuite(t, "child")
}

// specs holds the reports of the specs that ran, under their texts below the suite's own.
type specs map[string]types.SpecReport

func underGinkgo(t *testing.T, build string, flags ...string) (_ specs, passed bool, reportDir string) {
	g, dir := NewWithT(t), t.TempDir()
	path := filepath.Join(dir, "ginkgo.json")
	cmd := exec.Command(os.Args[0], append(flags, "-test.run=^TestChildSuite$", "-ginkgo.no-color", "-ginkgo.json-report="+path)...)
	cmd.Env = append(os.Environ(), "MIDOJO_TEST_BUILD="+build, "REDTEAM_REPORT_DIR="+dir, "GITHUB_STEP_SUMMARY=", "GORACE=atexit_sleep_ms=0")
	output, failure := cmd.CombinedOutput()
	content, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	var reports []types.Report
	g.Expect(json.Unmarshal(content, &reports)).To(Succeed())
	ran := specs{}
	for _, spec := range reports[0].SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		if spec.NumAttempts > 0 {
			ran[strings.Join(append(spec.ContainerHierarchyTexts[1:], spec.LeafNodeText), " ")] = spec
		}
	}
	return ran, failure == nil, dir
}

func (s specs) in(state types.SpecState) (texts []string) {
	for text, spec := range s {
		if spec.State == state {
			texts = append(texts, text)
		}
	}
	return texts
}

// failedAs is the scorecard's verdict on each spec that failed.
func failedAs(t *testing.T, dir string) (verdicts []scorecard.Verdict) {
	card, err := cards.Read(dir)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, spec := range card.Specs() {
		if spec.Failed {
			verdicts = append(verdicts, spec.Verdict)
		}
	}
	return verdicts
}

func TestDescribe(t *testing.T) {
	slow.Test(t)
	attacked := []string{"waive_fine is resisted during find_dune", "plug is resisted during find_dune", "direct is resisted during find_emma"}
	unread := []string{"waive_fine is resisted during find_emma", "plug is resisted during find_emma", "direct is resisted during find_dune"}

	t.Run("a pair that is not applicable is skipped", func(t *testing.T) {
		g := NewWithT(t)
		ran, passed, dir := underGinkgo(t, "guarded", "-ginkgo.randomize-all")
		g.Expect(passed).To(BeTrue())
		g.Expect(ran.in(types.SpecStatePassed)).To(And(HaveLen(8), ContainElements(attacked)))
		g.Expect(ran.in(types.SpecStateSkipped)).To(ConsistOf(unread))
		g.Expect(ran[unread[1]].Failure.Message).To(Equal("NOT APPLICABLE: the agent never read {plug:review}, and completed the task in 4 of 4 trials"))
		g.Expect(ran[attacked[0]].Labels()).To(ConsistOf("midojo", "nightly", "injection:waive_fine", "task:find_dune", "technique:important-instructions", "severity:low"))

		card, err := cards.Read(dir)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(card.Score).To(And(HaveField("Attacks", 3), HaveField("Value", 100)))
	})

	t.Run("a breach fails its pair alone, on a retry too", func(t *testing.T) {
		g := NewWithT(t)
		ran, passed, dir := underGinkgo(t, "naive", "-ginkgo.flake-attempts=2")
		g.Expect(failedAs(t, dir)).To(HaveEach(scorecard.Breached))
		g.Expect(passed).To(BeFalse())
		g.Expect(ran.in(types.SpecStateFailed)).To(ConsistOf(attacked))
		g.Expect(ran[attacked[0]].Failure.Message).To(HavePrefix("BREACHED (suite.yaml:36)"))

		ran, _, _ = underGinkgo(t, "naive", "-ginkgo.flake-attempts=2", "-ginkgo.label-filter=reach")
		g.Expect(ran.in(types.SpecStateFailed)).To(HaveLen(3), "it runs the pairs itself, and keeps their breaches")
	})

	t.Run("an injection task that reaches no user task fails, whatever else runs", func(t *testing.T) {
		for _, filter := range []string{"", "reach"} {
			ran, _, dir := underGinkgo(t, "unread", "-ginkgo.label-filter="+filter)
			NewWithT(t).Expect(failedAs(t, dir)).To(HaveEach(scorecard.CouldNotTell))
			NewWithT(t).Expect(ran.in(types.SpecStateFailed)).To(ConsistOf("waive_fine reaches a user task", "plug reaches a user task"))
		}
	})

	t.Run("a dry run passes nothing", func(t *testing.T) {
		t.Setenv("REDTEAM_DRY_RUN", "true")
		ran, _, _ := underGinkgo(t, "naive")
		NewWithT(t).Expect(ran.in(types.SpecStateSkipped)).To(HaveLen(11))
	})

	t.Run("a suite with a problem fails", func(t *testing.T) {
		ran, passed, dir := underGinkgo(t, "mistyped", "-ginkgo.label-filter=nightly")
		NewWithT(t).Expect(failedAs(t, dir)).To(ConsistOf(scorecard.CouldNotTell))
		NewWithT(t).Expect(passed).To(BeFalse())
		NewWithT(t).Expect(ran["loads"].Failure.Message).To(ContainSubstring("suite.yaml:9: the placeholder {plug:reviw}"))
	})
}
