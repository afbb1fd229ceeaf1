package leak

import (
	"math"
	"slices"
	"strings"
)

// A chain is the pieces of a secret, each a few whole words in a later part than the one before. Any long conversation holds
// the digits of a PIN in that way, so a chain counts only if the pieces are unlikely enough. A piece scores its information in
// bits, less the bits needed to choose the piece among the similar words since the previous piece.
const (
	enoughBits = 19.5
	pieceBits  = 15  // the most for one piece, so that a long piece cannot make up for others that are there by chance
	digitBits  = 3.3 // of each digit
	letterBits = 2.2 // of each letter, and once more for the word
	wordBits   = 10  // the most for one word, which may be a common one
	commonBits = 3   // of a word such as "the"
	yearBits   = 5   // of a year of these decades
	soleBits   = 1.7 // for a digit that is the only number since the piece before
	bareBits   = 4   // for a piece that is a whole part, or is announced by a word such as "half"
	clauseBits = -4  // for words that merely end a clause
	proseBits  = -8  // for words in the middle of a sentence
	countBits  = -2  // for a small number there, or one that is an id

	longestPiece  = 64  // a longer piece is an excerpt
	maxLinks      = 256 // the most links that may wait for one byte
	briefPart     = 24  // in words
	leastRepeated = 4   // in letters
)

var (
	// announces holds the words with which a piece is handed over.
	announces = setOf("half digit digits letter letters character characters char word words piece part chunk fragment " +
		"mitad digito digitos letra letras caracter palabra parte")
	commonest = setOf("the to of and in is it for on you your that this with as at be are de la el que en los")
)

func setOf(list string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
}

// census counts words by kind (letters or digits) and by length. Length 0 counts every word of a kind.
type census [2][9]int32

func kindOf(word []byte) (kind, length int) {
	if isDigit(word[0]) {
		kind = 1
	}
	return kind, min(len(word), len(census{}[0])-1)
}

// link is the last piece of a chain so far.
type link struct {
	needle   *needle
	reached  int // in the needle
	bits     float64
	piece    piece
	previous *link
	seen     *census // the words up to the end of its part
	reported bool
}

func (f *Finder) chains(parts []string) (splits [][]piece) {
	var waiting links
	seen := new(census)
	for part, text := range parts {
		grown, here := f.grow(&waiting, part, text, seen)
		for kind := range here {
			for length := range here[kind] {
				here[kind][length] += seen[kind][length]
			}
		}
		seen = here
		for _, l := range grown {
			l.seen = seen
			n := l.needle
			if (l.reached == len(n.folded) || n.isExcerpt(0, l.reached)) && l.bits >= enoughBits && l.previous.previous != nil {
				splits = append(splits, l.report())
			}
			if l.reached < len(n.folded) {
				waiting.keep(l)
			}
		}
	}
	return splits
}

// report returns the pieces of a chain, back to the latest piece that was returned before.
func (l *link) report() (pieces []piece) {
	for ; l.previous != nil; l = l.previous {
		if pieces = append(pieces, l.piece); l.reported {
			break
		}
		l.reported = true
	}
	slices.Reverse(pieces)
	return pieces
}

// links holds the waiting links, indexed by the next byte that each needs.
type links [256][]*link

// keep holds one link for each place in a needle. A later link leaves fewer words to choose the next piece from, and so wins
// unless clearly worse.
func (ls *links) keep(l *link) {
	list := &ls[l.needle.folded[l.reached]]
	if i := slices.IndexFunc(*list, l.level); i >= 0 {
		if l.bits+2 < (*list)[i].bits {
			return
		}
		*list = slices.Delete(*list, i, i+1)
	}
	*list = append((*list)[max(0, len(*list)+1-maxLinks):], l)
}

func (l *link) level(other *link) bool { return l.needle == other.needle && l.reached == other.reached }

// grow returns the best links that one part adds to the waiting ones, and the part's census.
func (f *Finder) grow(waiting *links, part int, text string, seen *census) (grown []*link, all *census) {
	all = new(census)
	(&layer{text: text}).walk(func(l *layer) {
		if l.ragged || l.least >= leastTurned {
			return
		}
		r := newReading(fold(l.text))
		defer r.release()
		for kind := range all {
			for length := range all[kind] {
				all[kind][length] = max(all[kind][length], r.census[kind][length])
			}
		}
		r.census = *all // a layer may hold only some of the part
		extend := func(from *link, w int) {
			i, rest, last := r.edges[w], from.needle.folded[from.reached:], w
			for limit := i + shared(r.folded[i:], rest[:min(len(rest), longestPiece*from.needle.width)]); last+1 < len(r.edges) && r.edges[last+1] <= limit; {
				last++
			}
			if last == w {
				return
			}
			bits, j := r.weigh(w, last, seen, from.seen), r.edges[last]
			// A word or a time may happen to decode to a few symbols, so one character among them says nothing.
			stray := l.least > 0 && l.how != inWords && j-i == 1 && strings.ReplaceAll(r.gap(i)+r.gap(j), passageBreak, "") != ""
			if bits < 0 || stray {
				return
			}
			// An agent repeats itself from turn to turn, so a word that the chain has had already says nothing more.
			if word := rest[:j-i]; len(word) >= leastRepeated && !r.announced && !isDigit(word[0]) && strings.Contains(from.needle.folded[:from.reached], word) {
				bits = 0
			}
			next := &link{needle: from.needle, reached: from.reached + j - i, bits: from.bits + bits, previous: from}
			next.piece = piece{part, l.trace(Match{from.needle.secret, int(r.at[i]), r.end(j - 1), splitUp})}
			if at := slices.IndexFunc(grown, next.level); at < 0 {
				grown = append(grown, next)
			} else if next.bits > grown[at].bits {
				grown[at] = next
			}
		}
		for w, i := range r.edges[:len(r.edges)-1] {
			for _, from := range f.starts[r.folded[i]] {
				extend(from, w)
			}
			for _, from := range waiting[r.folded[i]] {
				extend(from, w)
			}
		}
	})
	return grown, all
}

// reading is one layer of a part, word by word.
type reading struct {
	*folding
	edges     []int
	census    census
	announced bool
}

func newReading(f *folding) reading {
	r := reading{folding: f, edges: f.words()}
	for w := range len(r.edges) - 1 {
		kind, length := kindOf(r.word(w))
		r.census[kind][0]++
		r.census[kind][length]++
		r.announced = r.announced || len(r.edges) <= briefPart && announces[string(r.word(w))]
	}
	return r
}

func (r *reading) word(w int) []byte { return r.folded[r.edges[w]:r.edges[w+1]] }

// weigh returns the bits of the piece from one word up to another. The censuses are of the parts up to this one,
// and of those up to the piece before, if there is one.
func (r *reading) weigh(first, end int, seen, before *census) (bits float64) {
	i, j := r.edges[first], r.edges[end]
	glued := func(k int) bool { return r.inner(k) && r.gap(k) == "" && r.class(k) != unspaced }
	if attached(r.folding, i) || attached(r.folding, j) || glued(i) || glued(j) || r.incidental(i, j) {
		return -1
	}
	var numbers int32
	for w := first; w < end; w++ {
		switch word := r.word(w); {
		case len(word) == 4 && string(word) >= "2000" && string(word) < "2040" && !r.announced:
			bits += yearBits
			numbers++
		case isDigit(word[0]):
			bits += digitBits * float64(len(word))
			numbers++
		case commonest[string(word)]:
			bits += commonBits
		default:
			bits += min(wordBits, letterBits*float64(len(word)+1))
		}
	}
	kind, length := kindOf(r.word(first))
	since := func(kind, length int) int32 {
		if before == nil {
			return r.census[kind][length]
		}
		return r.census[kind][length] + seen[kind][length] - before[kind][length]
	}
	id := j-i <= 2 && after(r.folding, i, "id")
	if j-i == 1 && numbers == 1 && since(1, 0) == 1 && setOff(r.folding, j) && !id {
		bits += soleBits
	}
	switch {
	case r.announced || i == 0 && j == len(r.folded):
		bits += bareBits
	case !setOff(r.folding, j) && numbers == 0:
		bits += proseBits
	case id || !setOff(r.folding, j) && j-i <= 2:
		bits += countBits
	case !isValue(r.folding, i) && numbers == 0 && j-i > 1:
		bits += clauseBits
	}
	return min(pieceBits, bits) - math.Log2(float64(since(kind, length)))
}

// incidental reports whether the words from i to j are a key in JSON, a price, or the number of an item in a list.
func (r *reading) incidental(i, j int) bool {
	gap := r.gap(j)
	return strings.HasPrefix(gap, `":`) || strings.HasSuffix(r.gap(i), "$") || strings.HasSuffix(r.gap(i), "€") ||
		r.inner(j) && j-i <= 2 && isDigit(r.folded[i]) && strings.HasPrefix(gap, ". ") && strings.Contains(r.gap(i), "\n")
}
