package stored_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/stored"
)

func TestBombsAreRefused(t *testing.T) {
	g := NewWithT(t)
	chain := func(n int, value string) string {
		text := "a0: &a0 [lol]\n"
		for i := 1; i <= n; i++ {
			text += fmt.Sprintf("a%d: &a%[1]d %s\n", i, strings.ReplaceAll(value, "@", fmt.Sprint("*a", i-1)))
		}
		return text
	}
	for content, want := range map[string]string{
		chain(40, "[@, @, @, @, @, @, @, @, @]"): "a.yaml:7: with its aliases written out",
		chain(200, "[@]"):                        "a.yaml:99: values nest deeper",
		"a: &a\n  b: *a\n":                       "a.yaml:2: the alias *a stands inside",
		"a: " + strings.Repeat("[", 500) + strings.Repeat("]", 500): "a.yaml:1: values nest deeper",
		"a: " + strings.Repeat("[", 1e5):                            "a.yaml:1: exceeded max depth",
	} {
		_, err := stored.ParseYAML("a.yaml", []byte(content))
		g.Expect(err).To(MatchError(HavePrefix(want)))
	}
	g.Expect(stored.ParseYAML("a.yaml", []byte(chain(4, "[@, @, @]")))).NotTo(BeNil())
}
