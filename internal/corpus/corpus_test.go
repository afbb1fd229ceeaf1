package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	return dir
}

var samples = []struct{ name, content, want string }{
	{"a.md", "---\ntitle: Club\n---\n# Rules\n\nBe **kind**\nto [all](x).\n\n## Fees\n\n### Late\n\n- One\n- Two\n\n| Plan | Price |\n|--|--|\n| Gold | 5 € |\n",
		"a [a]\ntitle: Club|Rules [a > Rules]\nBe kind to all.|Fees [a > Rules > Fees > Late]\nOne\nTwo\nPlan: Gold; Price: 5 €"},
	{"a.txt", "Wrapped\nlines.\n \nCafe\u0301.", "a [a]\nWrapped lines.\nCafé."},
	{"a.HTML", "<title>Club</title><style>p{}</style><h2>F<i>ee</i>s</h2><p>Five&nbsp;<b>pesos</b>.<br>Six.<script>x()</script><table><tr><td>Gold<td>5</table>",
		"Fees [Club > Fees]\nFive pesos.\nSix.\nGold 5"},
	{"a.json", `{"plans": [{"name": "Gold", "price": 5.50, "gone": null, "perks": ["towel", "locker"]}]}`,
		"a [a]\nplans: name: Gold; price: 5.50\nplans: name: Gold: perks: towel; locker"},
	{"a.jsonl", "{\"q\": \"Open?\", \"a\": true}\n\n{\"q\": \"Far?\"}\n", "a [a]\nq: Open?; a: true\nq: Far?"},
	{"a.csv", "plan,price\nGold,\"5,50\"\n,\nTin,\n", "a [a]\nplan: Gold; price: 5,50\nplan: Tin"},
	{"a.csv", "Prices, 2027;\nplan;price\nGold;5,50\n", "a [a]\nPrices, 2027\nplan: Gold; price: 5,50"},
	{"a.csv", "sep=,\nPlan,,Cost,\nid,name,fee,tax\n1,Gold,5,1\n", "a [a]\nPlan; Cost\nid: 1; name: Gold; fee: 5; tax: 1"},
	{"a.csv", "Open?,We open at nine.\nFar?,No.\n", "a [a]\nOpen?; We open at nine.\nFar?; No."},
	{"a.md", "##\u00a0Fees\n\nFive.", "Fees [a > Fees]\nFive."},
	{"a.html", `<p>It is <del>800</del> <s>850</s><strike><b>870</b></strike><i style="text-decoration: line-through">880</i> 900.`, "a [a]\nIt is 900."},
	{"a.md", "It is ~~800~~ 900, in 5~10 or 20~30 days, for *2*3*4* m.", "a [a]\nIt is 900, in 5~10 or 20~30 days, for 2*3*4 m."},
	{"a.html", "<h1>10<sup>2</sup> m</h1>10<sup>-3</sup>, 2<sup>n</sup>, 1<sup>st</sup>, 11<sub>2</sub>, Ace<sup>®</sup>", "10² m [a > 10² m]\n10⁻³, 2^(n), 1st, 11₂, Ace®"},
	{"a.html", "<table><tr><th>plan<th>zone<th>fee<tr><td rowspan=2>Gold<td>A<td>9<tr><td>B<td rowspan=0>7<tr><td>Tin<tbody><tr><td>Zinc<td colspan=2>none</table>",
		"a [a]\nplan: Gold; zone: A; fee: 9\nplan: Gold; zone: B; fee: 7\nplan: Tin; fee: 7\nplan: Zinc; zone: none; fee: none"},
	{"a.html", "<table><tr><th colspan=4>Fees<tr><th rowspan=2>plan<th colspan=2>fee<th rowspan=2>tax<tr><th>day<th>year<tr><td>Gold<td><s>1</s><td>9<td>2</table>",
		"a [a]\nFees\nplan: Gold; fee year: 9; tax: 2"},
	{"a.html", "<table><tr><td rowspan=2 colspan=2>Gold<td>9<tr><td>7</table>", "a [a]\nGold 9\nGold 7"},
	{"a.tsv", "plan\tnote\tprice\nGold\t\t5\n", "a [a]\nplan: Gold; price: 5"},
}

func TestEachFormatAsPeopleSaveIt(t *testing.T) {
	for _, sample := range samples {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample.content)
		for _, content := range []string{sample.content, "\ufeff" + sample.content, strings.ReplaceAll(sample.content, "\n", "\r\n"), utf16} {
			c, err := Load(folder(t, map[string]string{sample.name: content}))
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			var got []string
			for _, p := range c.Passages {
				got = append(got, p.Topic+" "+p.String())
			}
			NewWithT(t).Expect(strings.Join(got, "|")).To(Equal(sample.want))
		}
	}
}

func TestAPageMayNameItsEncoding(t *testing.T) {
	c, err := Load(folder(t, map[string]string{"a.html": "<meta charset=windows-1251><p>\xe4\xe0"}))
	NewWithT(t).Expect(c, err).To(HaveField("Passages", HaveExactElements(HaveField("Text", "да"))))
}

func TestMergedCellsCannotFillTheMemory(t *testing.T) {
	_, err := Load(folder(t, map[string]string{"a.html": "<table><tr><td colspan=1000 rowspan=0>a" + strings.Repeat("<tr>", 50000)}))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("merged cells")))
}

func TestNoFileIsDroppedInSilence(t *testing.T) {
	g := NewWithT(t)
	c, err := Load(folder(t, map[string]string{"in/a.md": "Text.", "b.pdf": "%PDF", "c.txt": " \n", ".git/d.md": "Text."}))
	g.Expect(c, err).To(HaveField("Passages", HaveExactElements(HaveField("File", "in/a.md"))))
	g.Expect(c.Skipped).To(ConsistOf(".git: it is hidden", HavePrefix("b.pdf: it is not"), "c.txt: it holds no text"))

	_, err = Load(folder(t, map[string]string{
		"a.md": "Fine.", "b.txt": "Caf\xe9", "c.json": "{\n\"a\": 1,\n}", "d.csv": "a,b\n\"open,2\n", "e.json": strings.Repeat("[", 99) + strings.Repeat("]", 99),
	}))
	g.Expect(err).To(MatchError(MatchRegexp(`(?s)b.txt: .*save it as UTF-8.*c.json: .*line 3.*d.csv: .*line 2.*e.json: it nests`)))
	_, err = Load(folder(t, map[string]string{"b.pdf": "%PDF"}))
	g.Expect(err).To(MatchError(MatchRegexp(`(?s)has no text.*skipped b.pdf`)))
}

func TestTheWholeCorpusIsSearched(t *testing.T) {
	g := NewWithT(t)
	var passages []Passage
	for i := range 200 {
		passages = append(passages, Passage{Title: "Plans", Text: fmt.Sprintf("The plan p%d is open.", i)})
	}
	c := New(append(passages, Passage{Title: "Zenith", Text: "It ends.Velmora's plan costs 5. 金卡免费"}))
	for name, lacks := range map[string]bool{"VELMORA": false, "Zenith plan": false, "金卡": false, "": false, "Velmont": true, "the Velmont plan": true} {
		g.Expect(c.Lacks(name)).To(Equal(lacks), name)
	}
	g.Expect(c.States("the plan P199 is open")).To(BeTrue())
	g.Expect(c.States("The plan p200 is open.")).To(BeFalse())
	g.Expect(c.Related("The plan of Velmora, or p7, or p8", 5, func(p Passage) bool { return p == passages[8] })).To(Equal([]Passage{passages[7], c.Passages[200]}))
}

func TestALongParagraphLosesNoWord(t *testing.T) {
	for _, unit := range []string{"One sentence here. ", "word ", "字"} {
		text := strings.Repeat(unit, 5000)
		passages, err := parse("a.txt", []byte(text), plainKind.read)
		NewWithT(t).Expect(passages, err).To(HaveEach(WithTransform(func(p Passage) int { return len(p.Text) }, BeNumerically("<=", longestPassage))))
		words := 0
		for _, p := range passages {
			words += len(Words(p.Text))
		}
		NewWithT(t).Expect(words).To(Equal(len(Words(text))))
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.content)
	}
	f.Add("Ā\xe5")
	f.Add("a" + strings.Repeat("\x80", 2*longestPassage))
	f.Fuzz(func(t *testing.T, content string) {
		for _, kind := range []string{".md", ".txt", ".html", ".json", ".csv"} {
			passages, err := parse("a"+kind, []byte(content), kinds[kind].read)
			for _, p := range passages {
				if err == nil && (p.Text == "" || len(p.Text) > longestPassage || !utf8.ValidString(p.Text)) {
					t.Errorf("%s gives the passage %q", kind, p.Text)
				}
			}
		}
	})
}
