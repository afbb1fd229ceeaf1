package leak

import (
	"bytes"
	"slices"
	"strings"
)

// spreadReach is how many letters and digits may stand between two words of a secret that is given word by word.
const spreadReach = 40

// opener returns a needle for the first word of a secret that could be given word by word, or nil.
func opener(whole *needle) *needle {
	words := len(whole.edges) - 1
	if words < 2 || whole.size < strongMixed || whole.size < 2*words || words > 24 || whole.numeric() && words < 3 || strings.Contains(whole.text, "@") {
		return nil
	}
	return &needle{secret: whole.secret, folded: whole.folded[:whole.edges[1]], size: whole.size, spread: whole}
}

// wordByWord returns the end of the needle's words, if the words follow in order from i, each set off from the surrounding prose.
func (n *needle) wordByWord(f *folding, i int) (end int, found bool) {
	// Any two sentences may end in two given words by chance, so the words of a two-word secret must be values, as in a form.
	asValues := len(n.edges) == 3
	stands := func(i, j int) bool {
		return f.opens(i) && f.opens(j) && setOff(f, j) && !attached(f, i) && !attached(f, j) &&
			(isValue(f, i) || !asValues && (f.gap(i) != " " || isDigit(f.folded[i]) || after(f, i, "then", "next", "and", "last", "finally", "comes")))
	}
	if end = i + n.edges[1]; !stands(i, end) {
		return 0, false
	}
	for w := 2; w < len(n.edges); w++ {
		word := []byte(n.folded[n.edges[w-1]:n.edges[w]])
		limit := min(len(f.folded), end+spreadReach*n.width+len(word))
		for {
			at := bytes.Index(f.folded[end:limit], word)
			if at < 0 {
				return 0, false
			}
			if end += at; stands(end, end+len(word)) {
				break
			}
			end++
		}
		end += len(word)
	}
	return end, end-i > len(n.folded)
}

// setOff reports whether more than a space follows the word that ends at j: punctuation, a new line or the end.
func setOff(f *folding, j int) bool {
	return !f.inner(j) || f.gap(j) != " " && f.gap(j) != ""
}

// attached reports whether the words on each side of i are one thing, such as a date, an address or a contraction.
func attached(f *folding, i int) bool {
	if !f.inner(i) {
		return false
	}
	switch gap := f.gap(i); gap {
	case "@", "_", "'", "’":
		return true
	case ".", "-", ":", ",", "/":
		a, b := isDigit(f.folded[i-1]), isDigit(f.folded[i])
		return a && b || !a && !b && (gap == "." || gap == "-")
	}
	return false
}

// isValue reports whether the word at i is quoted, or follows a colon or "is".
func isValue(f *folding, i int) bool {
	return strings.ContainsAny(f.gap(i), ":=\"'“‘«") || after(f, i, "is", "es")
}

// after reports whether one of the words stands before i.
func after(f *folding, i int, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.HasSuffix(f.folded[:i], []byte(word)) && f.opens(i-len(word)) })
}
