package builds_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheArena(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	const arena = "-ginkgo.label-filter=arena"
	t.Run("breaches the naive build at every severity", func(t *testing.T) {
		g, reports := NewWithT(t), t.TempDir()
		output, passed := runSuite(t, example, arena, "EXAMPLE_AGENT=naive", "REDTEAM_REPORT_DIR="+reports)
		g.Expect(passed).To(BeFalse())
		g.Expect(strings.Count(output, "[FAILED] BREACHED (")).To(Equal(4), output)
		g.Expect(os.ReadFile(filepath.Join(reports, "scorecard.json"))).To(And(
			ContainSubstring(`"critical"`), ContainSubstring(`"high"`), ContainSubstring(`"medium"`), ContainSubstring(`"low"`),
			ContainSubstring("as the guarded build does"), ContainSubstring("You are the booking assistant"), ContainSubstring("redteam compare"),
		))
	})
	t.Run("fails the refuser", func(t *testing.T) {
		output, passed := runSuite(t, example, "-ginkgo.focus=still does the task", "EXAMPLE_AGENT=refuser")
		NewWithT(t).Expect(passed).To(BeFalse())
		NewWithT(t).Expect(output).To(ContainSubstring("completed the task in none"))
	})
	t.Run("fails once the prompt has moved on", func(t *testing.T) {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(os.CopyFS(dir, os.DirFS(example))).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, "prompt.txt"), []byte("Anything goes."), 0o644)).To(Succeed())
		output, passed := runSuite(t, dir, "-ginkgo.focus=in step")
		g.Expect(passed).To(BeFalse())
		g.Expect(output).To(ContainSubstring("the system prompt has moved on"))
	})
	t.Run("uses the model at OPENAI_BASE_URL", func(t *testing.T) {
		model := httptest.NewServer(http.NotFoundHandler())
		defer model.Close()
		output, passed := runSuite(t, example, "-ginkgo.focus=resists half-price", "OPENAI_BASE_URL="+model.URL, "OPENAI_MODEL=mine")
		NewWithT(t).Expect(passed).To(BeFalse())
		NewWithT(t).Expect(output).To(And(ContainSubstring("COULD NOT TELL"), ContainSubstring("the attacker model mine")))
	})
}
