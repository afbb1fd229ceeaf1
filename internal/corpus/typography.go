package corpus

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

var (
	struckOut   = []string{"del", "s", "strike"}
	lineThrough = regexp.MustCompile(`(?i)text-decoration[^;]*line-through`)
	// readsLevel is what means the same on the line: the end of an ordinal, or a sign such as ®.
	readsLevel = regexp.MustCompile(`^(st|nd|rd|th|[^\pL\pN]*)$`)
)

const level = "0123456789+-−()"

// spellOut puts in the text what only the type shows. What is struck out is no longer true, and 10<sup>2</sup> is not 102.
func spellOut(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type != html.ElementNode:
		case slices.Contains(struckOut, n.Data) || lineThrough.MatchString(attribute(n, "style")):
			for inner := range n.Descendants() { // the elements stay, so that no cell moves
				if inner.Type == html.TextNode {
					inner.Data = ""
				}
			}
		case n.Data == "sup":
			shift(n, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾", "^")
		case n.Data == "sub":
			shift(n, "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎", "_")
		default:
			spellOut(n)
		}
	}
}

// shift writes an element's text in the shifted forms of level's characters or, if it has others, after a sign.
func shift(n *html.Node, forms, sign string) {
	spellOut(n)
	written := textOf(n)
	switch core := strings.TrimSpace(written); {
	case strings.Trim(core, level) == "":
		for i, r := range []rune(level) {
			written = strings.ReplaceAll(written, string(r), string([]rune(forms)[i]))
		}
	case !readsLevel.MatchString(core):
		written = sign + "(" + written + ")"
	}
	setText(n, written)
}

func setText(n *html.Node, content string) {
	n.FirstChild, n.LastChild = nil, nil
	n.AppendChild(&html.Node{Type: html.TextNode, Data: content})
}

// doubleTilde is goldmark's strikethrough for ~~ alone. That takes one tilde too, and would strike out most of "5~10 or 20~30".
type doubleTilde struct{ parser.InlineParser }

// Parse implements parser.InlineParser.
func (d doubleTilde) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return d.InlineParser.Parse(parent, block, pc)
}

// times keeps a star between digits. As emphasis, 2*3*4 would read as 234.
type times struct{}

// Trigger implements parser.InlineParser.
func (times) Trigger() []byte { return []byte("*") }

// Parse implements parser.InlineParser.
func (times) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	if len(line) < 2 || !util.IsNumeric(line[1]) || !unicode.IsDigit(block.PrecendingCharacter()) {
		return nil
	}
	block.Advance(1)
	return ast.NewTextSegment(at.WithStop(at.Start + 1))
}

// markdownTypography goes ahead of goldmark's own emphasis, whose priority is 500.
var markdownTypography = parser.WithInlineParsers(util.Prioritized(times{}, 499), util.Prioritized(doubleTilde{extension.NewStrikethroughParser()}, 499))
