package corpus_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/corpus"
)

func TestMDXGivesWhatAReaderSees(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "courts.mdx")
	page := strings.Join([]string{
		"import {", "  Card,", "} from '@site/parts'", "import './page.css'", "",
		"export const fee = 12;", "",
		"# Courts", "",
		"{/*", "", "  Lights were free.", "*/}", "",
		"import duties are paid by the member.", "",
		`<Cards cols={2} style={{margin: 0}}>`,
		`  <Card`, `    title="Clay > grass"`, `    icon="ball"`, `    seats={40}>`,
		`      Lights cost **{fee}** euros for <Badge>members</Badge> only.`,
		`  </Card>`,
		`  <Faq question={'May guests play?'} answer='On Sundays.' />`,
		`</Cards>`, "",
		"Type `<Card title=\"x\">`.", "",
		"```js", "import club from 'club'", "```",
	}, "\r\n")
	g.Expect(os.WriteFile(path, []byte(page), 0o600)).To(Succeed())
	read, err := corpus.Load(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(read.Passages).To(HaveLen(1))
	g.Expect(strings.Split(read.Passages[0].Text, "\n")).To(Equal([]string{
		"import duties are paid by the member.",
		"Clay > grass; seats: 40",
		"Lights cost 12 euros for members only.",
		"May guests play?; answer: On Sundays.",
		`Type <Card title="x">.`,
		"import club from 'club'",
	}))
}
