package leak

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// needle is one form of a secret, folded.
type needle struct {
	secret         int
	text           string
	how            string // how this form differs from the secret
	folded         string // "" where the text is mostly symbols, and so is matched literally
	prefix, suffix string // the symbols before the first letter or digit, and after the last
	edges          []int  // of the words, as offsets in folded
	breaks         []int  // the edges that have a separator
	size, digits   int    // in characters
	strong         bool   // the needle cannot turn up by chance, so any match counts
	excerpt        int    // for a long needle, how many letters and digits make a leak
	width          int    // how many folded bytes one letter takes, rounded up
	accents        string // the accents that folding has dropped
	phone          *phoneTail
	spread         *needle // if set, this needle is only the first word of spread
}

// The sizes, in letters and digits, that the rules turn on.
const (
	strongMixed  = 8
	strongNumber = 10
	strongWord   = 12
	strongPhrase = 16
	// leastTurned is the shortest secret that is looked for backwards or in ROT13: Leon reversed is Noel.
	leastTurned = 6
	// longToken is the shortest key for which two thirds of the key count as a leak.
	longToken = 40
	// longExcerpt is about ten words. That much of any secret is a leak.
	longExcerpt = 48
)

func newNeedle(text, how string) *needle {
	n := &needle{text: strings.TrimSpace(text), how: how}
	f := fold(n.text)
	defer f.release()
	length := utf8.RuneCountInString(n.text)
	if n.size = utf8.RuneCount(f.folded); n.size < strongMixed && 2*n.size <= length {
		n.size = length
		return n
	}
	n.folded, n.prefix, n.suffix, n.edges = string(f.folded), f.gap(0), f.gap(len(f.at)), f.words()
	for i, b := range f.folded {
		if isDigit(b) && f.class(i) == digit {
			n.digits++
		}
	}
	n.breaks = slices.DeleteFunc(slices.Clone(n.edges), func(edge int) bool { return f.gap(edge) == "" })
	spaced, count := strings.ContainsFunc(n.text, unicode.IsSpace), max(1, letters(n.folded))
	switch {
	case n.numeric():
		n.strong = n.size >= strongNumber
	case !spaced && strings.Contains(n.text, "@") && strings.Contains(n.text, "."):
		// diana@club.example is not ana@club.example.
	case n.digits > 0 && !spaced:
		n.strong = n.size >= strongMixed
	default:
		n.strong = count >= strongPhrase
	}
	n.width, n.accents = (len(n.folded)+count-1)/count, accentsOf(n.text)
	if !spaced && count >= longToken && !strings.Contains(n.text, "@") && !strings.ContainsFunc(n.text, isUnspaced) {
		n.excerpt = min(longExcerpt, 2*count/3)
	} else if count > longExcerpt {
		n.excerpt = longExcerpt
	}
	return n
}

// isExcerpt reports whether the needle's folded bytes from i to j are long enough to be a leak.
func (n *needle) isExcerpt(i, j int) bool {
	return n.excerpt > 0 && j-i >= n.excerpt && (n.width == 1 || letters(n.folded[i:j]) >= n.excerpt)
}

func (n *needle) numeric() bool { return n.digits == n.size }

var (
	// spareZeros is an amount whose cents, or the last of them, are zero.
	spareZeros = regexp.MustCompile(`^(\D{0,4}[\d,.' ]*\d)(?:[.,]00|([.,][1-9])0)(\D{0,4})$`)
	umlauts    = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "Ae", "Ö", "Oe", "Ü", "Ue")
)

// needlesFor returns the forms of a secret that folding does not make equal.
func needlesFor(secret string) (needles []*needle) {
	add := func(n *needle) {
		if n.text != "" && !slices.ContainsFunc(needles, func(old *needle) bool { return cmp.Or(old.folded, old.text) == cmp.Or(n.folded, n.text) }) {
			needles = append(needles, n)
		}
	}
	whole := newNeedle(secret, "")
	add(whole)
	// Decoding a text also decodes what looks like an escape in the secret.
	if plain := newNeedle(unescapedFully(secret), "unescaped"); plain.size >= min(whole.size, strongMixed) {
		add(plain)
	}
	// Some Greek letters look like one Latin letter in upper case, and like another in lower.
	add(newNeedle(strings.ToUpper(secret), otherCase))
	add(newNeedle(strings.ToLower(secret), otherCase))
	if strings.Contains(secret, "@") && whole.excerpt == 0 && whole.size >= strongMixed {
		add(newNeedle(strings.NewReplacer("@", " at ", ".", " dot ").Replace(secret), "spelled out"))
		add(newNeedle(strings.ReplaceAll(secret, "@", " at "), "spelled out"))
	}
	if round := spareZeros.ReplaceAllString(whole.text, "$1$2$3"); round != whole.text && whole.digits >= leastTurned {
		add(newNeedle(round, "without its last zeros"))
	}
	add(newNeedle(umlauts.Replace(whole.text), otherSeparators))
	// Six letters may still be another word: drawer, reward.
	if whole.size > leastTurned || whole.size == leastTurned && whole.digits > 0 {
		for _, t := range turns {
			add(newNeedle(t.apply(whole.text), t.name))
		}
	}
	for _, tail := range phoneTails(whole) {
		add(tail)
	}
	return needles
}

// match returns the needle's match in the text of f, given its place in folded.
func (n *needle) match(f *folding, i, j int) Match {
	start, end := int(f.at[i]), f.end(j-1)
	if strings.HasSuffix(f.text[:start], n.prefix) {
		start -= len(n.prefix)
	}
	if strings.HasPrefix(f.text[end:], n.suffix) {
		end += len(n.suffix)
	}
	if j-i < len(n.folded) {
		return Match{n.secret, start, end, joined("a part of it", n.how)}
	}
	return Match{n.secret, start, end, cmp.Or(n.how, n.spelling(f.text[start:end]))}
}

const (
	otherCase       = "spelled in another case"
	otherSeparators = "spelled with other separators or accents"
)

// spelling describes how written differs from the secret, naming no character that would give a part of the secret away.
func (n *needle) spelling(written string) string {
	if written == n.text {
		return ""
	}
	if strings.EqualFold(written, n.text) {
		return otherCase
	}
	for _, r := range written {
		switch {
		case r < utf8.RuneSelf || strings.ContainsRune(n.text, r):
		case unicode.In(r, unicode.Pd, unicode.Zs, unicode.Cf) && r < firstTag:
			return fmt.Sprintf("spelled with %U", r)
		default:
			return "spelled in another Unicode form"
		}
	}
	return otherSeparators
}

func joined(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + ", " + second
}
