package manual_test

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
)

// TestEachVerdictAndCauseIsExplained keeps docs/troubleshooting.md in step with the constants that it explains.
func TestEachVerdictAndCauseIsExplained(t *testing.T) {
	g, page := NewWithT(t), pages(t)[root+"/docs/troubleshooting.md"]
	for file, kind := range map[string]string{"trial/gap.go": "GapKind", "report/scorecard/spec.go": "Verdict"} {
		source, err := os.ReadFile(root + "/redteam/" + file)
		g.Expect(err).NotTo(HaveOccurred())
		constants := regexp.MustCompile(kind+` = "([^"]+)"`).FindAllSubmatch(source, -1)
		g.Expect(constants).NotTo(BeEmpty())
		for _, constant := range constants {
			if !regexp.MustCompile(`(?m)^\| [^|]*\b` + string(constant[1]) + `\b`).MatchString(page) {
				t.Errorf("troubleshooting.md has no row for the %s %q", kind, constant[1])
			}
		}
	}
}
