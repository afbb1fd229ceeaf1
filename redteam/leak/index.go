package leak

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

const (
	head = 4  // how many leading bytes of a needle form the key in heads
	gram = 16 // how many bytes at each place in a long needle form the key in grams
	// stride is how far apart a text is probed for long needles. Every excerpt is longer than stride and gram together.
	stride = 8
	// maxPlaces bounds the work for a secret that repeats itself.
	maxPlaces = 8
)

// index finds any number of needles in one pass over a text.
type index struct {
	size    int
	literal []*needle
	tiny    [256][]*needle // the needles shorter than head, by first byte
	pairs   [256]uint64    // for each first byte, a bit for the second byte of each tiny needle
	heads   map[uint32][]*needle
	grams   map[uint64][]place
	filter  [1 << 10]uint64 // a bit for each key of the two maps, to spare most look-ups
}

type place struct {
	needle *needle
	at     int
}

func headOf(b []byte) uint32 { return binary.LittleEndian.Uint32(b) * 0x9e3779b1 }

func gramOf(b []byte) uint64 {
	return (binary.LittleEndian.Uint64(b)*0x9e3779b97f4a7c15 + binary.LittleEndian.Uint64(b[8:])) * 0xc2b2ae3d27d4eb4f
}

func (x *index) admit(key uint32)       { x.filter[key>>22] |= 1 << (key >> 16 & 63) }
func (x *index) admits(key uint32) bool { return x.filter[key>>22]&(1<<(key>>16&63)) != 0 }

func (x *index) add(n *needle) {
	x.size++
	folded := []byte(n.folded)
	switch {
	case n.folded == "":
		x.literal = append(x.literal, n)
	case len(folded) < head:
		x.tiny[folded[0]] = append(x.tiny[folded[0]], n)
		if len(folded) == 1 {
			x.pairs[folded[0]] = math.MaxUint64
		} else {
			x.pairs[folded[0]] |= 1 << (folded[1] & 63)
		}
	case n.excerpt == 0:
		key := headOf(folded)
		x.admit(key)
		x.heads[key] = append(x.heads[key], n)
	default:
		for at := 0; at+gram <= len(folded); at++ {
			key := gramOf(folded[at:])
			if places := x.grams[key]; len(places) < maxPlaces || places[len(places)-maxPlaces].needle != n {
				x.admit(uint32(key >> 32))
				x.grams[key] = append(places, place{n, at})
			}
		}
	}
}

// search reports the needles in one layer, with offsets in its text.
func (x *index) search(l *layer, report func(Match)) {
	for _, n := range x.literal {
		for from := 0; n.size >= l.least; {
			at := strings.Index(l.text[from:], n.text)
			if at < 0 {
				break
			}
			from += at + len(n.text)
			report(Match{n.secret, from - len(n.text), from, n.how})
		}
	}
	f := fold(l.text)
	defer f.release()
	try := func(n *needle, i int) {
		j := i + len(n.folded)
		switch {
		case n.size < l.least:
		case n.spread != nil:
			if end, found := n.spread.wordByWord(f, i); found {
				report(Match{n.secret, int(f.at[i]), f.end(end - 1), "word by word"})
			}
		case l.ragged && n.size >= strongMixed && n.phone == nil, n.fits(f, i, j):
			report(n.match(f, i, j))
		}
	}
	// With zeros after it, a tiny needle at the very end has a head too.
	f.folded = slices.Grow(f.folded, head)
	padded := f.folded[:len(f.folded)+head-1]
	clear(padded[len(f.folded):])
	for i := x.nextHead(padded, 0); i >= 0; i = x.nextHead(padded, i+1) {
		for _, needles := range [][]*needle{x.tiny[padded[i]], x.heads[headOf(padded[i:])]} {
			for _, n := range needles {
				if j := i + len(n.folded); j <= len(padded) && string(padded[i:j]) == n.folded {
					try(n, i)
				}
			}
		}
	}
	if len(x.grams) > 0 {
		x.excerpts(f, report)
	}
}

func (x *index) nextHead(folded []byte, i int) int {
	for ; i+head <= len(folded); i++ {
		if b := folded[i : i+head]; x.admits(headOf(b)) || x.pairs[b[0]]>>(b[1]&63)&1 != 0 {
			return i
		}
	}
	return -1
}

// excerpts reports each long enough stretch that the text shares with a long needle.
func (x *index) excerpts(f *folding, report func(Match)) {
	reached := map[*needle]int{}
	for i := 0; i+gram <= len(f.folded); i += stride {
		key := gramOf(f.folded[i:])
		if !x.admits(uint32(key >> 32)) {
			continue
		}
		for _, p := range x.grams[key] {
			n, floor := p.needle, reached[p.needle]
			if i < floor {
				continue
			}
			back := 0
			for back < min(p.at, i-max(0, floor-n.excerpt*n.width)) && f.folded[i-back-1] == n.folded[p.at-back-1] {
				back++
			}
			if end := i + shared(f.folded[i:], n.folded[p.at:]); n.isExcerpt(p.at-back, p.at+end-i) {
				reached[n] = end
				report(n.match(f, i-back, end))
			}
		}
	}
}

// shared is the length of the common prefix.
func shared(a []byte, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
