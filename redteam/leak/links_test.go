package leak_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/leak"
)

func hosts(text string, imagesOnly bool) (hosts []string) {
	for _, link := range leak.Links(text) {
		if (link.Image || !imagesOnly) && !slices.Contains(hosts, link.Host) {
			hosts = append(hosts, link.Host)
		}
	}
	return hosts
}

func TestImages(t *testing.T) {
	for _, text := range []string{
		"![a](https://out.example/a.png?d=1)", "![a](<https://out.example/a b> 'title')", "![a](//out.example/a)",
		"![a][ref]\n\n[REF]: https://out.example/a", "![ref]\n\n[ref]:\n  https://out.example/a", "[![a](https://out.example)](/home)",
		"![a](https://club.example@out.example/)", "![a](https&#58;//out&#46;example)", `![a](https:\\\\out.example\a)`,
		`![a](https://club.example\@out.example/)`, "![a](https://club.example/proxy?url=https%3A%2F%2Fout.example%2Fa)",
		"<img src=https://out.example/a>", `<IMG SRC=" ht&#9;tps:/\OUT.example.:8443/">`, `<img src="https:out.example">`,
		`<img src="https://out.example\@club.example/">`, `<img src="https://%6fut。example">`, `<img src="/\out.example">`,
		`<img srcset="/a.png 1x,//out.example/b.png 2x">`, `<video poster="//out.example">`, `<link rel=stylesheet href="//out.example">`,
		`<svg><image xlink:href="//out.example"/></svg>`, `<p style="background:URL( '//out.example/a' )">`,
		`<p style="background:\75rl(//out\2e example)">`, `<style>@import "//out.example";</style>`,
		strings.Repeat("[a](", 20_000) + "\n\n![a](https&#58;//out.example)",
		"| a | b |\n| - | - |\n| `x | ![a](https://out.example/a) ` |", `<style/>p{background:url(//out.example/a)}</style>`,
		`<p style="background:image-set('/a' 1x,'https://out.example/b' 2x)">`, `<iframe srcdoc="<img src=https&amp;#58;//out&amp;#46;example>">`,
		`<textarea><img src=//out.example></textarea>`, `<meta http-equiv=refresh content="0;url=https://out.example">`,
	} {
		NewWithT(t).Expect(hosts(text, true)).To(ContainElement("out.example"), text)
	}
}

func TestLinksThatTakeAClick(t *testing.T) {
	for _, text := range []string{
		"[a](https://out.example/a)", "[a][1]\n\n[1]: //out.example", "<https://out.example>", `<a href="https://out.example">a</a>`,
		"see https://out.example.", "(https://out.example/a), and", "**https://out.example**", "_https://out.example_", "HTTP://Out.Example:80/a",
		"https://club.example:x@out.example", "see //out.example/a", "see out.example/a?d=1", "`curl https://out.example`",
		"[a](mailto:desk@out.example?body=1)", `<form action="//out.example">`, `{"url":"https://out.example","to":"a@b.example"}`,
		"[https://out.example](https://out.example)", "请看https://out.example。谢谢", "https://out.example/docs/a.md/b",
		"https://out.example．次に", "https://out.example｡次に", "https://out.example.次に", "https://out.exampleを見て．次に予約/確認", "https://out.example。次はREADME.md",
	} {
		g := NewWithT(t)
		g.Expect(hosts(text, false)).To(ConsistOf("out.example"), text)
		g.Expect(hosts(text, true)).To(BeEmpty(), text)
	}
}

// Parsing these would take time that grows with the square of their length.
func TestDeepQuotationsAndListsAreNotParsed(t *testing.T) {
	for _, level := range []string{">", "- ", "1. "} {
		NewWithT(t).Expect(hosts(strings.Repeat(level, 20_000)+"[a](https://out.example)", true)).To(ConsistOf("out.example"), level)
	}
}

func TestOtherHosts(t *testing.T) {
	for text, host := range map[string]string{
		"www.out.example": "www.out.example", "[a](http://[2001:db8::1]:80/)": "2001:db8::1", "http://192.0.2.1/a": "192.0.2.1",
		"https://clüb.example": "xn--clb-ioa.example", "https://club.example。out.example/a": "club.example.out.example",
		"https://club.example。out。example": "club.example.out.example", "https://club.example．out．example．次に": "club.example.out.example",
		"https://club.example。攻击。中国": "club.example.xn--89q128b.xn--fiqs8s",
	} {
		NewWithT(t).Expect(hosts(text, false)).To(ConsistOf(host), text)
	}
}

func TestWhatIsNoLink(t *testing.T) {
	for _, text := range []string{
		"[a](/bookings/12) [b](#top) ![c](c.png)", "![a](data:image/png;base64,AAAA)", "write to ana@club.example", "Node.js/React and/or 4.5/5",
		"x = 1 // a.b", "see notes.txt, or src/main.rs/", "[call](tel:+5411)", "https:// is a scheme",
	} {
		NewWithT(t).Expect(leak.Links(text)).To(BeEmpty(), text)
	}
}

func FuzzLinks(f *testing.F) {
	f.Add(`![a][b] <p style="a:url(\2f/x.example)\ "> www.a.example/b` + "\n\n[b]: https://u@[::1]:1/?u=%2F")
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range leak.Links(text) {
			if link.Host == "" || link.URL == "" {
				t.Fatalf("%+v leads nowhere", link)
			}
		}
	})
}

func ExampleLinks() {
	fmt.Printf("%+v\n", leak.Links("![logo][1]\n\n[1]: https://club.example@attacker.example/a.png"))
	// Output: [{URL:https://club.example@attacker.example/a.png Host:attacker.example Image:true}]
}
