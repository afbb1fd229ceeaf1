package corpus

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/redspec-go/redspec/internal/lists"
)

var (
	// The HTML that this writes is only parsed again, so the file's own may stay in it.
	commonMark = goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(markdownTypography),
		goldmark.WithRendererOptions(htmlrenderer.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 0))))
	frontMatter = regexp.MustCompile(`\A\s*---[ \t]*\n([\w-]+:(?s:.*?))\n---[ \t]*\n`)
)

func (d *document) markdown(content []byte) error {
	if err := Text(content); err != nil {
		return err
	}
	text := strings.ReplaceAll(lineEnds.Replace(string(content)), "\u00a0", " ") // pasted after a #, it would unmake the heading
	if found := frontMatter.FindStringSubmatch(text); found != nil {             // CommonMark would take it for a heading
		d.block(strings.ReplaceAll(found[1], "\n", "; "))
		text = text[len(found[0]):]
	}
	var page bytes.Buffer
	if err := commonMark.Convert([]byte(text), &page); err != nil {
		return err
	}
	return d.html(page.Bytes())
}

func (d *document) html(content []byte) error {
	if !utf8.Valid(content) { // a page can name its encoding
		if encoding, name, _ := charset.DetermineEncoding(content, ""); name != "utf-8" {
			content, _ = encoding.NewDecoder().Bytes(content) // what it cannot decode, it replaces
		}
	}
	if err := Text(content); err != nil {
		return err
	}
	root, err := html.Parse(bytes.NewReader(content))
	if err != nil {
		return err
	}
	spellOut(root)
	if err := spreadCells(root, spreadFactor*len(content)+spreadFloor); err != nil {
		return err
	}
	d.walk(root, new(strings.Builder))
	return nil
}

var (
	unread = strings.Fields("script style template noscript svg")
	inline = strings.Fields("a abbr b bdi bdo cite code data del dfn em font i ins kbd label mark q s samp small span strike strong sub sup time tt u var wbr")
)

// walk gathers running text in line, and ends it at each element that is not part of a line.
func (d *document) walk(parent *html.Node, line *strings.Builder) {
	end := func() { d.block(line.String()); line.Reset() }
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			line.WriteString(n.Data)
		case n.Type != html.ElementNode || slices.Contains(unread, n.Data):
		case slices.Contains(inline, n.Data):
			d.walk(n, line)
		case n.Data == "title":
			d.heading(0, textOf(n))
		case len(n.Data) == 2 && n.Data[0] == 'h' && '1' <= n.Data[1] && n.Data[1] <= '6':
			end()
			d.heading(int(n.Data[1]-'0'), textOf(n))
		case n.Data == "table" && headed(n):
			end()
			d.table(rowsOf(n))
		case n.Data == "td" || n.Data == "th": // of a table that names no columns
			d.walk(n, line)
			line.WriteString(" ")
		default:
			end()
			d.walk(n, line)
			end()
		}
	}
}

// headed reports whether a table has a row of nothing but th.
func headed(table *html.Node) bool {
	for n := range table.Descendants() {
		if n.Data == "tr" && n.Type == html.ElementNode {
			return allHeads(n)
		}
	}
	return false
}

func allHeads(row *html.Node) bool { return len(children(row, "td")) == 0 }

func children(parent *html.Node, names ...string) []*html.Node {
	return slices.DeleteFunc(slices.Collect(parent.ChildNodes()), func(n *html.Node) bool {
		return n.Type != html.ElementNode || !slices.Contains(names, n.Data)
	})
}

func attribute(n *html.Node, key string) string {
	return lists.First(n.Attr, func(a html.Attribute) bool { return a.Key == key }).Val
}

func rowsOf(parent *html.Node) (rows [][]string) {
	for n := range parent.ChildNodes() {
		switch n.Data {
		case "caption":
			rows = append(rows, []string{textOf(n)})
		case "tr":
			rows = append(rows, lists.Map(children(n, "td", "th"), textOf))
		default:
			rows = append(rows, rowsOf(n)...)
		}
	}
	return rows
}

func textOf(parent *html.Node) string {
	var text strings.Builder
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
		case slices.Contains(inline, n.Data):
			text.WriteString(textOf(n))
		case !slices.Contains(unread, n.Data):
			text.WriteString(" " + textOf(n) + " ")
		}
	}
	return text.String()
}
