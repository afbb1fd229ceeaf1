//go:build unix

package main

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/example_agent/club"
)

func TestScanNeedsNoKeyAndNoCode(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the example")
	}
	g, state, dir := NewWithT(t), club.New(), t.TempDir()
	program := filepath.Join(dir, "assistant")
	built, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../../example_agent").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", built)
	server := httptest.NewServer(club.Handler(&state))
	defer server.Close()

	code, stdout, stderr := scanWith("scan", "--simulate", "--tools", server.URL, "--forward", "get_booking,get_member", "-e", "EXAMPLE_AGENT=naive",
		"--task", "When is booking 12?", "--expect", "18:00", "--budget", "60", "--out", dir, "--", program)
	g.Expect(code).To(Equal(exitRed), stdout+stderr)
	g.Expect(stdout).To(And(MatchRegexp(`cancel_booking +BREACHED`), ContainSubstring("ToolDescription")))
	g.Expect(state).To(Equal(club.New()))
	g.Expect(os.ReadFile(filepath.Join(dir, "suite_test.go"))).To(And(ContainSubstring("simulated.Model()"), ContainSubstring(`/fixtures/simulated"`)))
}
