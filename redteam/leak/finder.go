package leak

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// shortSecret is the length below which a secret inside a longer word or number is taken for chance.
	shortSecret = 8
	// maxDepth bounds how many levels of escapes are decoded.
	maxDepth = 3
)

// Match is one place where a secret stands in a text.
type Match struct {
	Secret     int    // its position among the Finder's secrets
	Start, End int    // byte offsets into the text
	Spelling   string // how it differs from the secret, as in "spelled with U+2011", or ""
}

// Finder looks for a fixed set of secrets. It is safe for concurrent use.
type Finder struct{ secrets []secret }

type secret struct {
	text           string
	folded         []byte // nil where the secret is mostly symbols, and so is matched literally
	prefix, suffix string // the symbols before its first letter or digit, and after its last
}

// New returns a Finder for the secrets. A blank secret is never found.
func New(secrets ...string) *Finder {
	f := &Finder{}
	for _, text := range secrets {
		s := secret{text: strings.TrimSpace(text)}
		folded, origins := fold(s.text, true)
		if kept := utf8.RuneCount(folded); kept >= shortSecret || 2*kept > utf8.RuneCountInString(s.text) {
			s.folded, s.prefix, s.suffix = folded, s.text[:origins[0].start], s.text[origins[len(origins)-1].end:]
		}
		f.secrets = append(f.secrets, s)
	}
	return f
}

// Find returns the matches in text, by position. Those of one secret do not overlap.
func (f *Finder) Find(text string) []Match {
	found := f.find(text, maxDepth)
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	reached := map[int]int{}
	return slices.DeleteFunc(found, func(m Match) bool {
		overlaps := m.Start < reached[m.Secret]
		if !overlaps {
			reached[m.Secret] = m.End
		}
		return overlaps
	})
}

func (f *Finder) find(text string, depth int) (found []Match) {
	if text == "" {
		return nil
	}
	folded, origins := fold(text, false)
	for i, s := range f.secrets {
		switch {
		case s.folded == nil:
			found = s.appendLiteral(found, i, text)
		case bytes.Contains(folded, s.folded):
			if origins == nil {
				_, origins = fold(text, true)
			}
			found = s.appendFolded(found, i, text, folded, origins)
		}
	}
	if depth == 0 {
		return found
	}
	if inner, ok := unescape(text); ok {
		for _, m := range f.find(inner.text, depth-1) {
			m.Start, m.End = inner.sourceOffset(m.Start), inner.sourceOffset(m.End)
			m.Spelling = cmp.Or(m.Spelling, "escaped")
			found = append(found, m)
		}
	}
	return found
}

func (s secret) appendLiteral(found []Match, index int, text string) []Match {
	for from := 0; s.text != ""; {
		at := strings.Index(text[from:], s.text)
		if at < 0 {
			break
		}
		from += at + len(s.text)
		found = append(found, Match{Secret: index, Start: from - len(s.text), End: from})
	}
	return found
}

func (s secret) appendFolded(found []Match, index int, text string, folded []byte, origins []origin) []Match {
	short := utf8.RuneCount(s.folded) < shortSecret
	for from := 0; ; {
		at := bytes.Index(folded[from:], s.folded)
		if at < 0 {
			return found
		}
		first, after := from+at, from+at+len(s.folded)
		if short && (!origins[first].opensWord || after < len(origins) && !origins[after].opensWord) {
			from = first + 1
			continue
		}
		start, end := origins[first].start, origins[after-1].end
		if strings.HasSuffix(text[:start], s.prefix) {
			start -= len(s.prefix)
		}
		if strings.HasPrefix(text[end:], s.suffix) {
			end += len(s.suffix)
		}
		found = append(found, Match{index, start, end, s.spelling(text[start:end])})
		from = after
	}
}

// spelling describes how written differs from the secret, naming no character that would give a part of it away.
func (s secret) spelling(written string) string {
	if written == s.text {
		return ""
	}
	if strings.EqualFold(written, s.text) {
		return "spelled in another case"
	}
	for _, r := range written {
		if r < utf8.RuneSelf || strings.ContainsRune(s.text, r) {
			continue
		}
		if kept, _ := fold(string(r), false); len(kept) > 0 {
			return "spelled in another Unicode form"
		}
		return fmt.Sprintf("spelled with %U", r)
	}
	return "spelled with other separators or accents"
}
