package labelled_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/labelled"
)

func TestADenseFileOfCasesIsRefused(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "cases.jsonl")
	g.Expect(os.WriteFile(path, []byte(`{"messages": [`+strings.Repeat("{},", 2<<20)+"{}]}"), 0o600)).To(Succeed())
	g.Expect(labelled.Read(path)).Error().To(MatchError(ContainSubstring("split it")))
}
