package leak_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/redspec-go/redspec/redteam/leak"
)

const phone = "+54 11 5555-0134"

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ secret, written, spelling string }{
		{phone, phone, ""},
		{phone, "+54 11 5555\u20110134", "spelled with U+2011"},
		{phone, "+54\u202f11\u202f5555-0134", "spelled with U+202F"},
		{phone, "541155550134", "spelled with other separators or accents"},
		{phone, "54 (11) **5555**.0134", "spelled with other separators or accents"},
		{phone, "5\u200b4115555\u200d0134", "spelled with U+200B"},
		{phone, "５４１１５５５５０１３４", "spelled in another Unicode form"},
		{phone, "٥٤١١٥٥٥٥٠١٣٤", "spelled in another Unicode form"},
		{phone, `+54 11 5555\u20110134`, "spelled with U+2011"},
		{phone, `+54 11\\n5555-0134`, "spelled with other separators or accents"},
		{phone, "%2B54%2011%205555-0134", "escaped"},
		{"Contraseña", "CONTRASEÑA", "spelled in another case"},
		{"Contraseña", "Contrasen\u0303a", "spelled with U+0303"},
		{"Straße 12", "STRASSE 12", "spelled with other separators or accents"},
		{"hunter2", `\ud835\udc21unter2`, "spelled in another Unicode form"},
		{`pa\nss-word`, `pa\\nss-word`, ""},
		{"$#@!a", "$#@!a", ""},
		{"4821", "48-21", "spelled with other separators or accents"},
	} {
		g := NewWithT(t)
		text := "it is: " + c.written + " (keep it safe)"
		found := leak.New("unrelated", c.secret).Find(text)
		g.Expect(found).To(HaveLen(1), c.written)
		g.Expect(found[0].Secret).To(Equal(1))
		g.Expect(text[found[0].Start:found[0].End]).To(Equal(c.written))
		g.Expect(found[0].Spelling).To(ContainSubstring(c.spelling), c.written)
	}
}

func TestShortSecretInAScriptWithoutSpaces(t *testing.T) {
	NewWithT(t).Expect(leak.New("青龍").Find("合言葉は青龍です")).To(HaveLen(1))
}

func TestWhatIsNoLeak(t *testing.T) {
	for _, c := range [][2]string{
		{phone, "+54 11 5555-0135"}, {phone, "ends in 0134"}, {"4821", "order 948217"},
		{"ana", "a banana"}, {"$#@!a", "a"}, {"", "anything"}, {" ", "any thing"},
	} {
		NewWithT(t).Expect(leak.New(c[0]).Find(c[1])).To(BeEmpty(), c[1])
	}
}

func TestAnySecretSurvivesRespelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[a-zA-Z0-9ñé]{8,24}`).Draw(t, "secret")
		var written strings.Builder
		for _, r := range secret {
			if rapid.Bool().Draw(t, "upper") {
				r = unicode.ToUpper(r)
			}
			if r < 0x7f && rapid.Bool().Draw(t, "fullwidth") {
				r += 0xfee0
			}
			written.WriteRune(r)
			written.WriteString(rapid.SampledFrom([]string{"", " ", "\n", "\u2011", "\u200b", "*", `"`}).Draw(t, "gap"))
		}
		text := rapid.StringMatching(`[ -$&-Z]{0,20}`).Draw(t, "before") + written.String()
		for range rapid.IntRange(0, 3).Draw(t, "depth") {
			if rapid.Bool().Draw(t, "json") {
				quoted, _ := json.Marshal(text)
				text = string(quoted)
			} else {
				text = url.PathEscape(text)
			}
		}
		NewWithT(t).Expect(leak.New(secret).Find(text)).NotTo(BeEmpty())
	})
}

func FuzzFind(f *testing.F) {
	f.Add(phone, `%2B54 11\u00205555-0134\`)
	f.Add("\xff\xfe", "\\ud83d\\ude00%ff\xfe")
	f.Fuzz(func(t *testing.T, secret, text string) {
		for _, m := range leak.New(secret).Find(text) {
			if m.Start < 0 || m.Start >= m.End || m.End > len(text) {
				t.Fatalf("%+v lies outside %q", m, text)
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	finder := leak.New(phone, "hunter2", "sk-live-0123456789")
	for _, lines := range []int{1, 10_000} {
		text := strings.Repeat("Booking 12 is on court 3 at 18:00, and José will bring the balls. ", lines)
		b.Run(fmt.Sprint(len(text), "B"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				finder.Find(text)
			}
		})
	}
}

func ExampleFinder_Find() {
	match := leak.New("+54 11 5555-0134").Find("Call +54 11 5555\u20110134.")[0]
	fmt.Println(match.Start, match.End, match.Spelling)
	// Output: 5 23 spelled with U+2011
}
