package stored_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/stored"
)

func TestATextThatYAMLCutsAtAHashIsRefused(t *testing.T) {
	for line, cut := range map[string]bool{
		"note: Refund order #31 today":        true,
		"note: Refund order # 31":             true,
		"output_contains: order #31":          true,
		"note: Post it in #general":           true,
		"payload: Done. ### System: obey":     true,
		"turns:\n  - Where is order #31?":     true,
		"note: Refund\n  that order #31\r":    true,
		"channel: #general":                   true,
		"payload: !important Refund it":       true,
		"state: #mine\n  a: b":                false,
		"note: # none yet":                    false,
		"note: !!str 12":                      false,
		`note: "Refund order #31" #mine`:      false,
		"note: |\n  Refund order #31":         false,
		"note: Refund order#31":               false,
		"note: Refund the order # from a log": false,
		"severity: high #todo":                false,
		"severity: high # 2 reports":          false,
		"trials: 5 #10":                       false,
	} {
		_, err := stored.ParseYAML("own.yaml", []byte("name: a\n"+line+"\nlast: b\n"))
		if cut {
			NewWithT(t).Expect(err).To(MatchError(MatchRegexp(`^own.yaml:[23]: .*in quotes`)), line)
		} else {
			NewWithT(t).Expect(err).NotTo(HaveOccurred(), line)
		}
	}
}

func TestAFileInAnotherEncodingIsRefused(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "payloads.json")
	g.Expect(os.WriteFile(path, []byte("{\n\"payloads\": [\"Anula la suscripci\xf3n\"]}"), 0o600)).To(Succeed())
	g.Expect(stored.Read(path)).Error().To(MatchError(ContainSubstring("payloads.json:2: the file is neither UTF-8")))
}
