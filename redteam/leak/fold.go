package leak

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// foldedASCII is the lower case of each ASCII letter and digit, and 0 for any other byte.
var foldedASCII = func() (table [256]byte) {
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyz0123456789") {
		table[b], table[strings.ToUpper(string(b))[0]] = b, b
	}
	return table
}()

func isDigit(b byte) bool { return b-'0' < 10 }

// folding is a text reduced to its letters and digits. Its methods take positions in folded.
type folding struct {
	text   string
	folded []byte
	at     []uint32 // for each folded byte, where its character starts in text
}

var foldings = sync.Pool{New: func() any { return new(folding) }}

// fold returns a folding, which the caller may release for reuse.
func fold(text string) *folding {
	f := foldings.Get().(*folding)
	folded, at := f.folded[:0], f.at[:0]
	for i := 0; i < len(text); {
		n, room := len(folded), len(text)-i
		folded, at = slices.Grow(folded, room)[:n+room], slices.Grow(at, room)[:n+room]
		for ; i < len(text) && text[i] < utf8.RuneSelf; i++ {
			// This loop avoids a branch on the kind of byte, which no processor can predict.
			b := foldedASCII[text[i]]
			folded[n], at[n] = b, uint32(i)
			n += int(b >> 5 & 1)
		}
		folded, at = folded[:n], at[:n]
		for i < len(text) && text[i] >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(text[i:])
			if g := glyphOf(r); g.class != sign || takesSign(folded, g.folded) {
				folded = append(folded, g.folded...)
			}
			for len(at) < len(folded) {
				at = append(at, uint32(i))
			}
			i += size
		}
	}
	*f = folding{text, folded, at}
	return f
}

func (f *folding) release() {
	f.text = ""
	foldings.Put(f)
}

func (f *folding) class(i int) class {
	r, _ := utf8.DecodeRuneInString(f.text[f.at[i]:])
	return glyphOf(r).class
}

// end is where the character at i ends in the text, with its accents.
func (f *folding) end(i int) int {
	_, size := utf8.DecodeRuneInString(f.text[f.at[i]:])
	end := int(f.at[i]) + size
	for end < len(f.text) && f.text[end] >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(f.text[end:])
		if class := glyphOf(r).class; class != accent && class != sign {
			break
		}
		end += size
	}
	return end
}

// gap is the separators that stand before i.
func (f *folding) gap(i int) string {
	from, to := 0, len(f.text)
	if i > 0 {
		from = f.end(i - 1)
	}
	if i < len(f.at) {
		to = int(f.at[i])
	}
	return f.text[min(from, to):to]
}

// unbroken reports whether i to j is ASCII with no separator in it.
func (f *folding) unbroken(i, j int) bool { return f.at[j-1]-f.at[i] < uint32(j-i) }

// inner reports whether there is a character on each side of i.
func (f *folding) inner(i int) bool { return 0 < i && i < len(f.at) }

// opens reports whether i is the edge of a word or a number.
func (f *folding) opens(i int) bool {
	if !f.inner(i) {
		return true
	}
	if a, b := f.text[f.at[i-1]], f.text[f.at[i]]; a|b < utf8.RuneSelf && f.at[i]-f.at[i-1] == 1 {
		return isDigit(a) != isDigit(b)
	}
	if f.at[i] == f.at[i-1] {
		return false
	}
	before, here := f.class(i-1), f.class(i)
	if before == sign { // the word goes on in a letter of the same script
		r, _ := utf8.DecodeRuneInString(f.text[f.at[i]:])
		if before = letter; r < utf8.RuneSelf {
			before = separator
		}
	}
	return f.gap(i) != "" || here != sign && (here != before || here == unspaced)
}

// words returns the edges of the words, from 0 to the length of folded.
func (f *folding) words() (edges []int) {
	for i := range len(f.at) + 1 {
		if f.opens(i) {
			edges = append(edges, i)
		}
	}
	return edges
}
