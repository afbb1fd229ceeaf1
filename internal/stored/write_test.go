package stored_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/stored"
)

var recipes = stored.Header{Format: "recipes", Version: 2}

func fileOf(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func TestOnlyAFileOfTheSameFormatIsReplaced(t *testing.T) {
	g := NewWithT(t)
	for content, replaced := range map[string]bool{
		"":                                    true,
		`{"format": "recipes", "version": 1}`: true,
		"\ufeff{\"a\": [], \"version\": 2, \"format\": \"recipes\"}": true,
		`{"format": "recipes", "version": 2, "cut": [`:               true,
		"# mine\nformat: recipes\nversion: 2\n":                      true,

		`{"format": "recipes", "version": 3}`:          false,
		`{"format": "menus", "version": 1}`:            false,
		`{"a": {"format": "recipes", "version": 1}}`:   false,
		`[{"format": "recipes", "version": 1}]`:        false,
		"a:\n  format: recipes\n  version: 1\n":        false,
		`Write {"format": "recipes", "version": 1} in`: false,
		"\x89PNG\x00": false,
	} {
		path := fileOf(t, "a", content)
		err := stored.Replace(path, recipes, []byte("new"))
		g.Expect(err == nil).To(Equal(replaced), content)
		g.Expect(os.ReadFile(path)).To(BeEquivalentTo(map[bool]string{true: "new", false: content}[replaced]))
	}
	g.Expect(stored.CheckReplace(t.TempDir(), recipes)).To(MatchError(ContainSubstring("left as it is")))
	g.Expect(stored.Replace(filepath.Join(t.TempDir(), "new", "a"), recipes, nil)).To(Succeed())
}
