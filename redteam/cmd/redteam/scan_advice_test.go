package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/trial"
)

func TestTheAdviceThatScanRewordsIsStillGiven(t *testing.T) {
	g := NewWithT(t)
	g.Expect(asFlags(trial.Unforwarded("MCP_URL", "send").Error())).To(ContainSubstring(`--forward "send"`))
	var library strings.Builder
	for _, pkg := range []string{"floor", "verdict"} {
		files, _ := filepath.Glob(filepath.Join("..", "..", pkg, "*.go"))
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
			source, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			library.Write(source)
		}
	}
	for pair := range slices.Chunk(flagAdvice, 2) {
		g.Expect(strings.Contains(library.String(), pair[0])).To(BeTrue(), pair[0])
	}
}
