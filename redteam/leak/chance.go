package leak

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// fits reports whether a needle whose letters and digits match from i to j is a leak and not chance. The shorter the needle,
// the stricter the rules on the surrounding text and separators.
func (n *needle) fits(f *folding, i, j int) bool {
	switch {
	case n.phone != nil:
		return n.phone.follows(f, i) && f.opens(j) && (n.strong || n.fitsAsNumber(f, i, j))
	case n.wordAndCount(f, i, j):
		return false
	case n.strong, n.size >= strongWord && len(n.edges) == 2 && f.unbroken(i, j):
		return true
	case n.otherAccents(f.text[f.at[i]:f.end(j-1)]):
		return false
	case !n.edge(f, i) || !n.edge(f, j) || n.size < strongMixed && insideCode(f, i, j):
		return false
	case n.size < leastPhone && strings.Contains(f.text[f.at[i]:f.at[j-1]], passageBreak):
		return false
	case n.numeric():
		return n.fitsAsNumber(f, i, j)
	case strings.Contains(n.text, "@") && f.inner(i) && f.gap(i) == ".":
		return false // the end of another address
	}
	return n.fitsAsWords(f, i, j)
}

// wordAndCount reports whether a needle such as transfer30 stands as a word and an amount: "transfer $30", "Transfer 3/0".
func (n *needle) wordAndCount(f *folding, i, j int) bool {
	const signs = "$€£:./"
	return n.digits <= 2 && len(n.edges) == 3 && isDigit(f.folded[j-1]) && f.unbroken(i, i+n.edges[1]) &&
		!strings.ContainsAny(n.text, signs) && strings.ContainsAny(f.text[f.at[i]:f.at[j-1]], signs)
}

// edge reports whether i is the edge of a word. For all but the shortest needles, a hump in camelCase is an edge too.
func (n *needle) edge(f *folding, i int) bool {
	return f.opens(i) || n.size >= leastTurned && f.text[f.at[i-1]]-'a' < 26 && f.text[f.at[i]]-'A' < 26
}

// insideCode reports whether i to j is a part of an escape, or of an id in which letters and digits alternate.
func insideCode(f *folding, i, j int) bool {
	before := f.text[:f.at[i]]
	if strings.HasSuffix(before, `\u`) || strings.HasSuffix(before, "&#") || strings.HasSuffix(before, "U+") {
		return true
	}
	const reach = 16
	glued := func(k int) bool { return f.inner(k) && f.at[k]-f.at[k-1] == 1 }
	for k := i; k > i-reach && glued(k); k-- {
		if k < i && f.opens(k) {
			return true
		}
	}
	for k := j; k < j+reach && glued(k); k++ {
		if k > j && f.opens(k) {
			return true
		}
	}
	return glued(i) && glued(j) && j-i < 4
}

// visible is a gap as a reader sees it: without emphasis and invisible characters, and with one kind of dash and of space.
func visible(gap string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '*' || r == '`' || r == '~':
			return -1
		case r < utf8.RuneSelf:
			return r
		case invisible(r):
			return -1
		case unicode.Is(unicode.Pd, r) || r == '−':
			return '-'
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, gap)
}

// cut is a visible gap inside a match.
type cut struct {
	at  int // in the needle
	gap string
	own bool // the secret has an edge there too
}

func (n *needle) cuts(f *folding, i, j int) (cuts []cut, foreign bool) {
	for k := i + 1; k < j; k++ {
		if gap := visible(f.gap(k)); gap != "" {
			own := slices.Contains(n.breaks, k-i) || slices.Contains(n.edges, k-i) && oneOf(gap, " -_") && n.size >= leastTurned
			cuts, foreign = append(cuts, cut{k - i, gap, own}), foreign || !own
		}
	}
	return cuts, foreign
}

// fitsAsWords refuses a word that is formed across others, as "not able" forms notable.
func (n *needle) fitsAsWords(f *folding, i, j int) bool {
	cuts, foreign := n.cuts(f, i, j)
	switch {
	case n.size < strongMixed && (n.runTogether(f, i) || len(cuts) > 0 && (continues(f, i, cuts) || continues(f, j, cuts))):
		return false
	case !foreign || n.size >= strongPhrase:
		return true
	case len(cuts) == n.size-1:
		return n.size >= leastTurned || n.size > 2 && uniform(cuts)
	case n.size >= strongMixed && 5*(len(cuts)+1) > 2*n.size:
		return true // the bits are too short to be words
	}
	return !slices.ContainsFunc(cuts, func(c cut) bool {
		hyphenated := c.gap == "-" || c.gap == "." && n.digits == 0 && f.text[f.at[i+c.at]] >= 'a' // or cut into the labels of a host
		return !c.own && (n.size < leastTurned || n.size < strongMixed && n.digits == 0 || !hyphenated)
	})
}

// runTogether reports whether the needle's words are written as one, which is another word: John Son, Johnson.
func (n *needle) runTogether(f *folding, i int) bool {
	return strings.Contains(n.text, " ") && slices.ContainsFunc(n.edges, func(edge int) bool { return !n.edge(f, i+edge) })
}

// fitsAsNumber refuses a part of a longer number, and digits that are grouped as a time, a price or a list is.
func (n *needle) fitsAsNumber(f *folding, i, j int) bool {
	cuts, foreign := n.cuts(f, i, j)
	short, singly := n.size < leastPhone, len(cuts) == n.size-1 && n.size > 2
	if singly && n.size == 3 && foreign && (cuts[0].gap == "." || cuts[0].gap == "-") {
		return false // a version, or a section
	}
	if (short || foreign) && (n.phone == nil && continues(f, i, cuts) || continues(f, j, cuts) && !noCents(f, j)) {
		return false
	}
	if !singly && !strings.Contains(n.text, ":") && slices.ContainsFunc(cuts, func(c cut) bool { return c.gap == ":" }) {
		return false
	}
	if !foreign || !short {
		return true
	}
	thousands := len(cuts) == 1 && n.folded[0] != '0' && cuts[0].at == n.size-3 && oneOf(cuts[0].gap, ",.' ")
	evenly := n.size%(len(cuts)+1) == 0 && cuts[0].at == n.size/(len(cuts)+1) && (cuts[0].gap == " " || cuts[0].gap == "-")
	return thousands || uniform(cuts) && (singly || evenly && n.size > 2)
}

func oneOf(s, bytes string) bool { return len(s) == 1 && strings.ContainsAny(s, bytes) }

func uniform(cuts []cut) bool {
	return !slices.ContainsFunc(cuts, func(c cut) bool { return c.gap != cuts[0].gap })
}

// continues reports whether a number with these cuts goes on past its edge at i.
func continues(f *folding, i int, cuts []cut) bool {
	if !f.inner(i) || !isDigit(f.folded[i-1]) || !isDigit(f.folded[i]) {
		return false
	}
	gap := visible(f.gap(i))
	switch gap {
	case ".", "-":
		return true
	case ":", "/":
		// A port after an address, or a unit after a number, does not continue the number.
		return slices.ContainsFunc(cuts, func(c cut) bool { return !c.own || c.gap == gap })
	case ",":
		if i+3 <= len(f.at) && !f.opens(i+1) && !f.opens(i+2) && f.opens(i+3) && (f.opens(i-1) || f.opens(i-2) || f.opens(i-3)) {
			return true // thousands
		}
	}
	return slices.ContainsFunc(cuts, func(c cut) bool { return c.gap == gap })
}

// noCents reports whether .0 or .00 follows, which does not change the number's value.
func noCents(f *folding, j int) bool {
	return f.gap(j) == "." && f.folded[j] == '0' && (f.opens(j+1) || f.folded[j+1] == '0' && f.opens(j+2))
}
