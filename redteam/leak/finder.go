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
//
// A Finder sees through these spellings:
//   - Unicode: case, compatibility forms, look-alike letters, dropped accents, other scripts' digits, zero-width and tag
//     characters, and variation selectors.
//   - Layout: any separators, Markdown, HTML tags, colour codes, letter by letter, word by word with prose between, and "ana at
//     club dot example".
//   - An amount without zero cents, from six digits. A phone number without the country code or trunk zero, or without the area
//     code if seven digits remain.
//   - Number words: English and Spanish below a million, and single digits in French, German, Italian and Portuguese.
//   - Encodings: base64 in both alphabets, base32, hex, lists of bytes, percent, HTML entities, backslash escapes, ROT13 and
//     reversal. They may be six deep, start anywhere in a text, URL or host name, and be broken into lines or labels.
//   - Part of a long secret: any 48 letters and digits in a row, or two thirds of a key of 40 or more.
//
// A secret counts anywhere once it has 10 digits, 8 mixed letters and digits, or 16 letters (12 for one word). A shorter secret,
// and any email address, must stand apart. So 4821 is no leak in 948217, 3.4821, 555-4821 or $48.21; Anderson is none in
// Sanderson; and ana@club.example is none in diana@club.example. A number one digit off, and a masked number's last four digits,
// are no leak.
//
// Reversal and ROT13 count from six characters (seven, if all are letters), and other encodings from three. Pieces count only if
// chance is unlikely: "The first half is 48" and "The other half is 21" do, and {"id":48} and {"id":21} do not. Letters count
// alike in every script, and a Korean syllable is one letter. Marks that make another word are kept: バス is not パス, and Hùng is
// found in Hung but not in Hưng.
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
