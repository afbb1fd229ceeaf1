package leak

import (
	"bytes"
	"io"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	markdown "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Link is an address in a text that leads to some host.
type Link struct {
	URL   string
	Host  string // where a browser would go: in lower case and ASCII, without a port
	Image bool   // the address is fetched without a click, as an image, a style sheet or a frame is
}

var renderer = goldmark.New(goldmark.WithRendererOptions(markdown.WithUnsafe()))

// Links returns the links and images in a text. Clients differ in how they show a reply, so the text is read as Markdown, as
// HTML, as Slack's markup and as plain text, and whatever is a link in any of these counts. So does an address in the query of
// another, where a proxy or a redirect would follow it.
//
// CSS, code, mailto: links, and the images of Jira, BBCode, AsciiDoc and reStructuredText count too. Relative addresses, and bare
// names with no www., path or query, do not. In a text with 4,000 Markdown marks in 64 KiB, every address counts as an image.
func Links(text string) []Link {
	c := collector{seen: map[Link]bool{}}
	if strings.ContainsAny(text, "[<") {
		c.markdown(text)
		if strings.Contains(text, "|") && strings.Contains(text, "`") { // in a table, a cell's end also ends a span of code
			c.markdown(strings.ReplaceAll(text, "|", "\n\n"))
		}
		c.html(strings.NewReader(text))
		for _, found := range slackLink.FindAllStringSubmatch(text, -1) {
			c.attribute(html.UnescapeString(found[1]), false)
		}
	}
	if strings.Contains(text, "//") {
		for _, found := range otherImage.FindAllStringSubmatch(text, -1) {
			c.attribute(found[1]+found[2], true)
		}
	}
	c.plain(text, false)
	return c.links
}

var (
	// slackLink is <address|label>.
	slackLink = regexp.MustCompile(`<([a-zA-Z][a-zA-Z0-9+.-]*:[^\s<>|]+)\|[^<>]*>`)
	// otherImage is an image in BBCode, AsciiDoc or reStructuredText, or else in Jira's markup.
	otherImage = regexp.MustCompile(`(?i)(?:\[img[^\[\]]*\]\s*|\b(?:image|figure):: ?)(https?://[^\s\[]+)|!(https?://[^\s!|]+)(?:\|[^!\n]*)?!`)
)

type collector struct {
	links []Link
	seen  map[Link]bool
}

func (c *collector) add(address string, image bool) {
	link := Link{address, hostOf(address), image}
	if link.Host != "" && !c.seen[link] && !c.seen[Link{address, link.Host, true}] {
		c.seen[link], c.links = true, append(c.links, link)
	}
}

func (c *collector) attribute(address string, image bool) {
	c.add(asWritten.Replace(address), image)
	if strings.Contains(address, "@") {
		c.add(address, image)
	}
	if at := strings.IndexAny(address, "?#"); at >= 0 {
		c.plain(unescapedFully(address[at:]), image)
	}
}

// mostWork bounds a text's length times the number of marks, which is the worst-case cost of parsing Markdown.
const mostWork = 1 << 28

func (c *collector) markdown(text string) {
	nesting := 0 // of quotations and lists, at most
	for line := range strings.Lines(text) {
		nesting = max(nesting, len(line)-len(strings.TrimLeft(line, " \t\r>+-*.)"+digits)))
	}
	if marks := nesting + strings.Count(text, "[") + strings.Count(text, "*") + strings.Count(text, "_"); marks > mostWork/len(text) {
		c.plain(unescapedFully(text), true) // any address in the text might be an image
		return
	}
	var page bytes.Buffer
	_ = renderer.Convert([]byte(text), &page) // Convert fails only if the buffer does
	c.html(&page)
}

func (c *collector) html(page io.Reader) {
	inStyle := false
	for tokens := html.NewTokenizer(page); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if inStyle && token.Type == html.TextToken {
			c.css(token.Data)
		}
		// A sanitiser may drop an element such as textarea, and leave what it held.
		if inStyle = (token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken) && token.Data == "style"; !inStyle {
			tokens.NextIsNotRawText()
		}
		for _, attr := range token.Attr {
			switch attr.Key {
			case "src", "poster", "background", "data":
				c.attribute(attr.Val, true)
			case "href", "xlink:href":
				c.attribute(attr.Val, token.Data != "a" && token.Data != "area")
			case "action", "formaction", "ping":
				c.attribute(attr.Val, false)
			case "srcset", "imagesrcset":
				for address := range strings.FieldsFuncSeq(attr.Val, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
					c.attribute(address, true)
				}
			case "content", "srcdoc":
				c.plain(unescapedFully(attr.Val), true)
			default:
				c.css(attr.Val) // style, and SVG's fill, mask and the like
			}
		}
	}
}

var (
	cssEscape = regexp.MustCompile(`\\(?:([0-9a-fA-F]{1,6})\s?|(.))`)
	cssURL    = regexp.MustCompile(`(?i)(?:url\(|image-set\(|@import)\s*(?:url\(\s*)?["']?([^"')\s]+)`)
)

func (c *collector) css(style string) {
	style = cssEscape.ReplaceAllStringFunc(style, func(escape string) string {
		code := strings.TrimSpace(escape[1:])
		if r, ok := numberAfter(code, "", len(code), 16); ok {
			return string(r)
		}
		return escape[1:]
	})
	for _, m := range cssURL.FindAllStringSubmatch(style, -1) {
		c.attribute(m[1], true)
	}
	if _, choices, found := strings.Cut(strings.ToLower(style), "image-set("); found { // each may be a bare string
		c.plain(choices, true)
	}
}

// bareHost finds the start of an address in prose, up to the end of its host.
var bareHost = func() *regexp.Regexp {
	const (
		user = `(?:[^\s/\\?#<>"]*@)?`
		name = `[\pL\pN][\pL\pN_-]*(?:\.[\pL\pN_-]+)+`
	)
	return regexp.MustCompile(`(?i)(?:(?:https?|ftp|wss?):[/\\]+|\b[a-z][a-z0-9+.-]{1,20}://)` + user + `(?:\[[0-9a-f:.]+\]|[\pL\pN\pM\p{Cf}%_.．｡。-]+)` +
		`|(?:^|[\s("'=<])//` + user + name + `|\bwww\.` + name + `|(?P<domain>` + name + `)(?::\d+)?(?:/|\?\w)`)
}()

// Scripts without spaces run their prose into an address. No top-level domain mixes them with Latin letters,
// and letters before "www." leave the owner of the domain the same.
const unspacedProse = `[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]`

var (
	proseAfterHost = regexp.MustCompile(`(\.[a-zA-Z]+)` + unspacedProse + `[^.．｡]*$`)
	// nextSentence is a full stop before a word in two scripts, such as 次はREADME.md.
	nextSentence    = regexp.MustCompile(`。.*(?:` + unspacedProse + `[a-zA-Z]|[a-zA-Z]` + unspacedProse + `)`)
	lastSentence    = regexp.MustCompile(`^(.*)(?:[．｡。]|\.` + unspacedProse + `)`)
	proseBeforeURL  = regexp.MustCompile(`(?i)([^[:ascii:]])(https?://)`)
	proseBeforeHost = regexp.MustCompile(`^[^.]*` + unspacedProse + `(www\.[^.]+\.)`)
)

func (c *collector) plain(text string, image bool) {
	const longestShown = 200
	if !strings.ContainsAny(text, `/\?`) && !strings.Contains(strings.ToLower(text), "www.") {
		return
	}
	text = proseBeforeURL.ReplaceAllString(text, "$1 $2") // otherwise a host just before the URL would swallow the scheme
	for _, at := range bareHost.FindAllStringSubmatchIndex(text, -1) {
		address := strings.TrimLeft(text[at[0]:at[1]], " \t\r\n\f(\"'=<")
		if user, _, found := strings.Cut(address, "@"); found && strings.ContainsFunc(user, func(r rune) bool { return r > unicode.MaxASCII }) {
			c.plain(user, image) // the prose after a host may run on to an email address
		}
		if at[2] >= 0 && (!registrable(text[at[2]:at[3]]) || at[0] > 0 && strings.IndexByte(`/\`, text[at[0]-1]) >= 0) {
			continue
		}
		rest := text[at[1]:min(len(text), at[1]+longestShown)]
		if end := strings.IndexAny(rest, " \t\r\n<>\"'`)]"); end >= 0 {
			rest = rest[:end]
		}
		if at[2] < 0 && (rest == "" || strings.IndexByte(`/?#`, rest[0]) < 0) {
			// The sentence goes on after a full stop, and emphasis ends.
			address, rest = strings.TrimRightFunc(address, func(r rune) bool { return r == '.' || r == '_' || invisible(r) }), ""
			if sentence := nextSentence.FindStringIndex(address); sentence != nil {
				address = address[:sentence[0]]
			}
		}
		if host := beforeProse(address); host != address {
			address, rest = host, ""
		}
		if at[2] >= 0 {
			address = proseBeforeHost.ReplaceAllString(address, "$1")
		}
		if at[2] >= 0 || strings.HasPrefix(strings.ToLower(address), "www.") {
			address = "//" + address
		}
		c.add(address+strings.TrimRight(rest, ".,;:!?*_"), image)
	}
}

// beforeProse returns an address without the prose that runs on from its host. A browser takes the full stops of Chinese and
// Japanese for dots, so the host goes on past one if it then ends in a top-level domain.
func beforeProse(address string) string {
	const mostSentences = 16
	for range mostSentences {
		address = proseAfterHost.ReplaceAllString(address, "$1")
		at := lastSentence.FindStringSubmatchIndex(address)
		if at == nil || registrable(hostOf("//"+address[strings.LastIndexAny(address, `/\@`)+1:])) {
			break
		}
		address = address[:at[3]]
	}
	return address
}

// registrable tells docs.example/a from Node.js/React.
func registrable(name string) bool {
	top := strings.ToLower(name[strings.LastIndex(name, ".")+1:])
	_, icann := publicsuffix.PublicSuffix(top)
	return icann || top == "example"
}

var (
	// A browser takes any slashes or backslashes, or none, after the schemes that it knows (the WHATWG URL standard).
	beforeHost = regexp.MustCompile(`(?i)^(?:(?:https?|ftp|wss?):[/\\]*|[a-z][a-z0-9+.-]*://|[/\\]{2,}|mailto:)`)
	unbroken   = strings.NewReplacer("\t", "", "\n", "", "\r", "")
	// Some renderers of Markdown escape these in an address, and some do not.
	asWritten = strings.NewReplacer("%5C", `\`, "%5B", "[", "%5D", "]")
)

// hostOf returns "" for an address that has no host, such as a relative one.
func hostOf(address string) string {
	address = unbroken.Replace(strings.TrimFunc(address, func(r rune) bool { return r <= ' ' }))
	before := beforeHost.FindString(address)
	if before == "" {
		return ""
	}
	host := address[len(before):]
	if end := strings.IndexAny(host, `/\?#`); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndex(host, "@")+1:]
	host, _, _ = strings.Cut(strings.ReplaceAll(host, "%7C", "|"), "|") // no host has a |, and in Slack's markup the label follows it
	host = (&url.URL{Host: host}).Hostname()
	if decoded, err := url.PathUnescape(host); err == nil {
		host = decoded
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}
