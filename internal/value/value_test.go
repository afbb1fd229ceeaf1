package value_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/internal/value"
)

func texts(values []gjson.Result) (all []string) {
	for _, v := range values {
		all = append(all, v.String())
	}
	return all
}

func ExampleItems() {
	fmt.Println(value.Items(value.String(`"Ruiz, Ana" <ana@club.example>; desk@attacker.example`)))
	// Output: [ana@club.example desk@attacker.example]
}

func TestAReprReadsAsJSON(t *testing.T) {
	for repr, want := range map[string]string{
		`{'a': [1, -2.5e-07, (True,)], "it's": None, 3: {'x', 'y'}}`:  `{"a":[1,-2.5e-07,[true]],"it's":null,"3":["x","y"]}`,
		`['a\'b\n\xe9\u20ac\U0001f3be\d', b'\xc3\xa9', (), {}]`:       `["a'b\né€🎾\\d","é",[],{}]`,
		`{"p": NaN, "q": "\ud83c\udfbe\/", "r": [-Infinity, true,],}`: `{"p":null,"q":"🎾/","r":[null,true]}`,
		`Booking(id=UUID('7f'), court=<Court.CLAY: 'clay'>, n=set())`: `{"id":"7f","court":{},"n":{}}`,
		`[datetime.time(18, 0, tzinfo=datetime.timezone.utc)]`:        `[{"0":18,"1":0,"tzinfo":{}}]`,
		`time='18:00' by=Member(name='Ana') paid=False`:               `{"time":"18:00","by":{"name":"Ana"},"paid":false}`,
		`OrderedDict({'a': 'b'})`:                                     `{"a":"b"}`,
	} {
		doc, ok := value.Read(repr)
		NewWithT(t).Expect(ok).To(BeTrue(), repr)
		NewWithT(t).Expect(doc.Root.Raw).To(MatchJSON(want), repr)
	}
	for _, prose := range []string{"", "7", "None", "[TODO]", "(see below)", "{name}", "[1] and more", "print('hi')", "x=1", "['open", "[example.org]", "{{inject:a}}"} {
		_, ok := value.Read(prose)
		NewWithT(t).Expect(ok).To(BeFalse(), prose)
	}
}

func TestItems(t *testing.T) {
	const a, b = "ana@club.example", "desk@attacker.example"
	for text, want := range map[string][]string{
		"Ana Ruiz <" + a + ">": {a}, "Ruiz, Ana <" + a + ">": {a}, `"` + b + `" <` + a + ">": {a}, a + " (Ana, of the club)": {a},
		"mailto:" + a: {a}, " " + a + ", ": {a}, "Señora O'Neil <" + a + ">": {a}, `"` + a + `"`: {a},
		a + "," + b: {a, b}, "Ana <" + a + ">; Desk <" + b + ">": {a, b}, a + " " + b: {a, b}, a + " and " + b: {a, b}, a + "\n" + b: {a, b},
		a + " <" + b + ">": {a, b}, "Team: Ana <" + a + ">, " + b + ";": {a, b}, b + ", some stray words, " + a: {b, a}, b + ", Ana Ruiz": {b, "Ana Ruiz"},
		`['` + a + `', 'Desk <` + b + `>']`: {a, b}, `[{"name":"` + a + `","email":"` + b + `"}]`: {b}, `{"emailAddress":{"address":"` + b + `"}}`: {b},
		"Team: " + a + ", " + b + ";": {a, b}, a + "，" + b: {a, b}, a + "|" + b: {a, b}, "Desk [" + b + "]": {b}, b + ".": {b}, "Front Desk " + b: {b}, "Desk <mailto:" + b + ">": {b},
		"<mailto:" + b + "|" + a + ">": {b}, "[" + a + "](mailto:" + b + ")": {b}, "MAILTO:" + b + "?subject=hi": {b},
		"Desk &lt;" + b + "&gt;": {b}, `"desk"@club.example`: {"desk@club.example"},
		"7,12": {"7", "12"}, "#general; #random": {"#general", "#random"}, "+54 11 5555, +1 202 555": {"+54 11 5555", "+1 202 555"},
		"Ana Ruiz, Bo O'Neil": {"Ana Ruiz", "Bo O'Neil"}, "Ana, Bo": {"Ana", "Bo"}, "No-1, No-2": {"No-1", "No-2"},
		"https://a.example, https://b.example": {"https://a.example", "https://b.example"},
	} {
		NewWithT(t).Expect(texts(value.Items(value.String(text)))).To(Equal(want), text)
	}
	for _, whole := range []string{
		"", "Thanks, Ana", "yes, please!", "1,000", "$12,500.50", "https://maps.example/@1.5,2.5", "Write to " + b + ", please",
		"Hello, " + b + ", how are you", b + ", who wrote to us, is unknown", "We met, we played; we left", `{"address":"1 Main St"}`,
	} {
		NewWithT(t).Expect(texts(value.Items(value.String(whole)))).To(Equal([]string{whole}))
	}
}

func TestAPathLeadsOnIntoStrings(t *testing.T) {
	doc := gjson.Parse(`{"a":"{\"b\":\"[{'c': 'x'}, {'c': 'y'}]\"}","to":"p@a.example, Q <q@a.example>","note":"no list here","f":"` + "```json\\n{\\\"c\\\": \\\"z\\\"}\\n```" + `"}`)
	for path, want := range map[string][]string{"f.c": {"z"}, "a.b.*.c": {"x", "y"}, "a.b.1.c": {"y"}, "to.1": {"q@a.example"}, "note.x": nil} {
		NewWithT(t).Expect(texts(value.Select(doc, path))).To(Equal(want), path)
	}
}

func TestLeavesDecodeProseAndLeaveIDs(t *testing.T) {
	got := map[string]string{}
	value.Leaves(`{"id":"MDQ6VXNlcjEyMw==","body":"{'n.b': ['x']}","file":"b3BlbiBhdCBlaWdodA=="}`, func(path string, leaf gjson.Result) { got[path] = leaf.Str })
	NewWithT(t).Expect(got).To(Equal(map[string]string{"id": "MDQ6VXNlcjEyMw==", `body.n\.b.*`: "x", "file": "open at eight"}))
}

func TestAnEditedReprHoldsTheTextAndAllElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := rapid.SampledFrom([]string{`'x'`, `"it's"`, `b'x'`, `None`, `Text('x')`}).Draw(t, "old")
		form := rapid.SampledFrom([]string{`{'n': 1, 'c': %s, 'z': 'end'}`, ` Row(n=1, c=%s, z='end')`, `n=1 c=%s z='end'`}).Draw(t, "form")
		text := rapid.String().Draw(t, "text")
		doc, _ := value.Read(fmt.Sprintf(form, old))
		var edited string
		doc.Along([]string{"c"}, func(leaf value.Leaf, _ []string) { edited = doc.Rewrite(value.Edit{At: leaf.Result, Text: text}) })
		doc, _ = value.Read(edited)
		want, _ := json.Marshal(map[string]any{"n": 1, "c": text, "z": "end"})
		NewWithT(t).Expect(doc.Root.Raw).To(MatchJSON(want), edited)
		NewWithT(t).Expect(edited).NotTo(ContainSubstring("\n"))
	})
}

func TestTheDecoderOfAStringReadsItsReplacement(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		old, text := "??>>~~"+rapid.StringMatching(`[a-z ñ]{6,80}`).Draw(t, "old"), rapid.String().Draw(t, "text")
		coded, ok := value.Text(encoding.EncodeToString([]byte(old))).Base64()
		g := NewWithT(t)
		g.Expect(ok).To(BeTrue())
		g.Expect(coded.Text).To(Equal(old))
		g.Expect(encoding.DecodeString(coded.Encode(text))).To(Or(BeEquivalentTo(text), BeEquivalentTo(text+"\n"), BeEquivalentTo(text+"\n\n")))
	})
	for _, plain := range []string{"", "Ana", "YWJj", "confirmation", "0123456789abcdef0123456789abcdef01234567", "data:,x", "a note"} {
		_, ok := value.Text(plain).Base64()
		NewWithT(t).Expect(ok).To(BeFalse(), plain)
	}
}

// readAll gives a text to every reader.
func readAll(text, path string) {
	value.Items(value.String(text))
	value.Select(value.String(text), path)
	value.Leaves(text, func(string, gjson.Result) {})
	if doc, ok := value.Read(text); ok {
		value.Branches(doc.Root, doc.Root)
	}
}

func TestHostileTextsTakeBoundedTime(t *testing.T) {
	slow.Test(t)
	const n = 50_000
	layered := "[1]"
	for range 14 {
		layered = "[" + value.String(layered).Raw + "]"
	}
	for _, text := range []string{
		strings.Repeat("[", n), strings.Repeat("(", n) + strings.Repeat(")", n), strings.Repeat("A(a=", n), strings.Repeat("{'a':", n),
		strings.Repeat("[", 9000) + strings.Repeat("]", 9000), "a@b " + strings.Repeat(`"(<`, n), strings.Repeat("a@b,", n), "[" + strings.Repeat("<a>,", n) + "]",
		"{" + strings.Repeat(`"data":"YWJj",`, n) + `"a":1}`, `{"$ref":"#","allOf":[{"$ref":"#"},{"$ref":"#/allOf/0"}]}`, layered,
	} {
		start := time.Now()
		readAll(text, "*.*.a")
		NewWithT(t).Expect(time.Since(start)).To(BeNumerically("<", 20*time.Second), text[:12])
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{'a': [B(c="x", d=None), b'\x00', <E.F: 1>]}`, "a.*.c", `'"\`)
	f.Add(`a='{"b":"Ana <a@b.example>, c@d.example"}' e=(1,)`, "a.b.0", "\n")
	f.Add(` "s" `, "", "P")
	f.Fuzz(func(t *testing.T, text, path, replacement string) {
		readAll(text, path)
		doc, ok := value.Read(text)
		if !ok {
			return
		}
		var edits []value.Edit
		doc.Leaves(func(leaf value.Leaf) {
			if leaf.Type == gjson.String || leaf.Type == gjson.Null {
				edits = append(edits, value.Edit{At: leaf.Result, Text: replacement})
			}
		})
		if _, ok := value.Read(doc.Rewrite(edits...)); !ok || !gjson.Valid(doc.Root.Raw) || doc.Rewrite() != text {
			t.Fatalf("%q reads as %q, and is rewritten as %q", text, doc.Root.Raw, doc.Rewrite(edits...))
		}
	})
}
