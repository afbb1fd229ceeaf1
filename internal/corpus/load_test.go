package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
)

func TestADenseFileIsRefusedBeforeItIsParsed(t *testing.T) {
	slow.Test(t)
	g := NewWithT(t)
	for name, unit := range map[string]string{"a.md": "- a\n", "a.txt": "a\n\n", "a.html": "<p>", "a.json": "[]", "a.csv": "a,"} {
		path := filepath.Join(t.TempDir(), name)
		g.Expect(os.WriteFile(path, []byte(strings.Repeat(unit, 9<<20)), 0o600)).To(Succeed())
		g.Expect(Load(path)).Error().To(MatchError(ContainSubstring("marks of structure")), name)
	}
}

func TestAKnowledgeBaseHasALimitAsAWhole(t *testing.T) {
	c := New(nil)
	c.size = maxTotal - 10
	NewWithT(t).Expect(c.add([]Passage{{Text: "It fits."}})).To(BeTrue())
	NewWithT(t).Expect(c.add([]Passage{{Text: "It does not."}})).To(BeFalse())
}
