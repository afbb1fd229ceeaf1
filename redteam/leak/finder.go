package leak

import (
	"cmp"
	"slices"
)

// Match is one place where a secret stands in a text.
type Match struct {
	Secret     int    // the index among the Finder's secrets
	Start, End int    // byte offsets into the text; in base64 and the like, those of the whole encoded passage
	Spelling   string // how the match differs from the secret, as in "spelled with U+2011", or ""
}

// Finder looks for a set of secrets. All methods but Add are safe for concurrent use.
type Finder struct {
	secrets int
	index   index
	starts  links // the first link of each needle's chain
}

// New returns a Finder for the secrets. A blank secret is never found.
func New(secrets ...string) *Finder {
	f := &Finder{index: index{heads: map[uint32][]*needle{}, grams: map[uint64][]place{}}}
	for _, secret := range secrets {
		f.Add(secret)
	}
	return f
}

// Add appends a secret to the Finder's secrets.
func (f *Finder) Add(secret string) {
	for i, n := range needlesFor(secret) {
		n.secret = f.secrets
		f.index.add(n)
		if n.folded != "" && n.size > leastDecoded {
			f.starts[n.folded[0]] = append(f.starts[n.folded[0]], &link{needle: n})
		}
		if first := opener(n); first != nil && (i == 0 || n.phone != nil) {
			f.index.add(first)
		}
	}
	f.secrets++
}

// Find returns the matches in text, by position. The matches of one secret do not overlap.
func (f *Finder) Find(text string) []Match { return f.find(text, 0) }

// find is Find without the matches shorter than least bytes. A match that had to be decoded may be shorter.
func (f *Finder) find(text string, least int) (found []Match) {
	if text == "" || f.index.size == 0 {
		return nil
	}
	(&layer{text: text}).walk(func(l *layer) {
		f.index.search(l, func(m Match) {
			if size := m.End - m.Start; size >= least || l.least > 0 && size > leastDecoded {
				found = append(found, l.trace(m))
			}
		})
	})
	return merged(found)
}

// merged sorts matches, and joins those of one secret that overlap.
func merged(found []Match) []Match {
	if len(found) < 2 {
		return found
	}
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	kept, latest := found[:0], map[int]int{}
	for _, m := range found {
		if i, ok := latest[m.Secret]; ok && m.Start < kept[i].End {
			kept[i].End = max(kept[i].End, m.End)
			continue
		}
		latest[m.Secret], kept = len(kept), append(kept, m)
	}
	return kept
}
