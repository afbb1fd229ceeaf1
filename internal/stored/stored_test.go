package stored_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/redspec-go/redspec/internal/stored"
)

func TestAFileReadsTheSameWithAnyByteOrderMark(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "new", "a.yaml")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name: é\r\n")
	for _, content := range []string{"name: é", "\ufeffname: é\n---\n", wide} {
		g.Expect(stored.Write(path, []byte(content))).To(Succeed())
		doc, err := stored.ReadYAML(path)
		g.Expect(err).NotTo(HaveOccurred())
		var got struct{ Name string }
		doc.Decode(&got)
		g.Expect(got.Name, doc.Err()).To(Equal("é"))
	}
	g.Expect(os.ReadDir(filepath.Dir(path))).To(HaveLen(1))
}

func TestProblemsHaveLines(t *testing.T) {
	g := NewWithT(t)
	doc, err := stored.ParseYAML("a.yaml", []byte("rules:\n  - id: a\n  - id: b\n    idd: c\n"))
	g.Expect(err).NotTo(HaveOccurred())
	doc.Decode(new(struct{ Rules []struct{ ID string } }))
	doc.ProblemAt("rules.1.text", "it has no text")
	g.Expect(doc.Err()).To(MatchError(HavePrefix("a.yaml:3: it has no text\na.yaml:4: the key \"idd\" is not known here")))

	for content, want := range map[string]string{
		"# nothing\n": "a.yaml:1: the file is empty", "- a": "a.yaml:1: the file must hold keys",
		"a: 1\n---\nb: 2": "a.yaml:2: a second document", "a: 1\nb:\n\tc: 1": "a.yaml:3: ",
	} {
		_, err := stored.ParseYAML("a.yaml", []byte(content))
		g.Expect(err).To(MatchError(HavePrefix(want)))
	}
}
