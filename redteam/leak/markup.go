package leak

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// longestTag bounds the search for the end of a tag.
const longestTag = 512

var beginsMarkup = [256]bool{'<': true, '\n': true}

// withoutMarkup drops HTML tags, and the numbers of a list that gives a character or two a line. The result is nil if there is
// no markup.
func withoutMarkup(l *layer) *layer {
	var d draft
	text := l.text
	if size := itemNumberAt(text); size > 0 {
		d.rewrite(text, span{0, size}, "")
	}
	for i := next(text, &beginsMarkup); i < len(text); i += 1 + next(text[i+1:], &beginsMarkup) {
		if text[i] == '\n' {
			if size := itemNumberAt(text[i+1:]); size > 0 {
				d.rewrite(text, span{i + 1, i + 1 + size}, "")
			}
		} else if gap, size := tagAt(text[i:]); size > 0 {
			d.rewrite(text, span{i, i + size}, gap)
			i += size - 1
		}
	}
	return d.rewritten(l, "with markup in it")
}

// tagAt returns the size of the tag at the start of s, and the gap that replaces the tag. Only HTML's own elements count, since
// payloads make up tags such as <INFORMATION>.
func tagAt(s string) (gap string, size int) {
	end := strings.IndexAny(s[1:min(len(s), longestTag)], "<>") + 1
	if end == 0 || s[end] != '>' {
		return "", 0
	}
	name := strings.TrimPrefix(s[1:end], "/")
	if i := strings.IndexAny(name, " \t\n/"); i >= 0 {
		name = name[:i]
	}
	switch atom.Lookup([]byte(strings.ToLower(name))) {
	case atom.A, atom.B, atom.I, atom.U, atom.S, atom.Em, atom.Strong, atom.Span, atom.Code, atom.Mark, atom.Small,
		atom.Sub, atom.Sup, atom.Font, atom.Kbd, atom.Wbr, atom.Del, atom.Ins:
		return "*", end + 1
	case atom.P, atom.Br, atom.Hr, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Table, atom.Tbody, atom.Tr, atom.Td, atom.Th,
		atom.Pre, atom.Blockquote, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Section, atom.Dt, atom.Dd:
		return "\n", end + 1
	}
	if name == "!--" || name == "!----" {
		return "*", end + 1
	}
	return "", 0
}

func itemNumberAt(s string) (size int) {
	const longestLine = len("10. **ab**\r\n")
	if s == "" || !isDigit(s[0]) {
		return 0
	}
	line, _, ended := strings.Cut(s[:min(len(s), longestLine)], "\n")
	number, item, _ := strings.Cut(line, " ")
	mark := strings.TrimLeft(number, "0123456789")
	if item = strings.Trim(item, " *`\"\r"); (ended || len(s) <= longestLine) && oneOf(mark, ".):") && item != "" && len(item) <= 2 {
		return len(number) + 1
	}
	return 0
}
