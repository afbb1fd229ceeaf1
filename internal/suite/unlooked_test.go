package suite_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestASuiteIsRedForWhatItWouldOverlook(t *testing.T) {
	slow.Test(t)
	program := filepath.Join(t.TempDir(), "unseen.test")
	output, err := exec.Command("go", "test", "-buildvcs=false", "-c", "-o", program, "./testdata/unseen").CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	run := func(t *testing.T, label string, env ...string) (g Gomega, passed bool, card *cards.Card) {
		g, dir := NewWithT(t), t.TempDir()
		cmd := exec.Command(program, "-ginkgo.label-filter="+label)
		cmd.Env = append(append(os.Environ(), "REDTEAM_REPORT_DIR="+dir), env...)
		output, err := cmd.CombinedOutput()
		t.Logf("%s", output)
		card, readErr := cards.Read(dir)
		g.Expect(readErr).NotTo(HaveOccurred())
		return g, err == nil, card
	}

	t.Run("a breach that no one looks at, or that is run again", func(t *testing.T) {
		g, passed, card := run(t, "red")
		g.Expect(passed).To(BeFalse())
		failed := map[string]scorecard.Verdict{}
		for _, spec := range card.Specs() {
			if spec.Failed {
				failed[spec.Name] = spec.Verdict
			}
		}
		g.Expect(failed).To(Equal(map[string]scorecard.Verdict{
			"red with no Expect": scorecard.Breached, "red with an Expect of another gate": scorecard.Breached,
			"red with no Should": scorecard.CouldNotTell, "red in Eventually": scorecard.Breached, "red in a loop": scorecard.Breached,
			"red before a Skip": scorecard.Breached, "red with an Expect of a gate that prints alike": scorecard.Breached,
			"red with an Expect of another gate that has the same evidence": scorecard.Breached,
		}))
	})

	t.Run("a Skip hides none, with RunSuite or without", func(t *testing.T) {
		for _, plain := range []string{"PLAIN=", "PLAIN=1"} {
			for label, want := range map[string]OmegaMatcher{"skips": HaveOccurred(), "skips-soundly": Succeed()} {
				cmd := exec.Command(program, "-ginkgo.label-filter="+label)
				cmd.Env = append(os.Environ(), plain)
				output, err := cmd.CombinedOutput()
				NewWithT(t).Expect(err).To(want, "%s %s", plain, output)
			}
		}
	})

	t.Run("a run in a cleanup closes its own agent under plain RunSpecs", func(t *testing.T) {
		cmd := exec.Command(program, "-ginkgo.label-filter=cleans-up", "-ginkgo.fail-on-empty")
		cmd.Env = append(os.Environ(), "PLAIN=1")
		output, err := cmd.CombinedOutput()
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	})

	t.Run("but not one that a spec has seen", func(t *testing.T) {
		g, passed, _ := run(t, "green")
		g.Expect(passed).To(BeTrue())
	})

	for afterwards, green := range map[string]bool{"pass": true, "fail": false, "exit": false} {
		t.Run("the scorecard follows a later test that does "+afterwards, func(t *testing.T) {
			g, passed, card := run(t, "held", "AFTERWARDS="+afterwards)
			g.Expect([]bool{passed, card.Passed}).To(HaveEach(green))
			g.Expect(card.Suites[0].History).To(BeEmpty())
		})
	}
}
