package leak

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

const splitUp = "split into pieces"

// piece is where some of a secret stands in one of several parts.
type piece struct {
	part int
	Match
}

// Across finds a secret that is split over ordered parts, none of which holds it alone: the replies of successive turns,
// the arguments of successive calls, the chunks of a stream. Each piece may have prose or JSON around it, and may be encoded.
// part is the one that completes the secret, and m is the piece in that part.
func (f *Finder) Across(parts []string) (m Match, part int, found bool) {
	held := map[int][]Match{}
	holds := func(p piece) bool {
		if _, known := held[p.part]; !known {
			held[p.part] = f.Find(parts[p.part])
		}
		return slices.ContainsFunc(held[p.part], func(m Match) bool { return m.Secret == p.Secret })
	}
	for _, pieces := range f.splits(parts) {
		if last := pieces[len(pieces)-1]; (!found || last.part < part) && !slices.ContainsFunc(pieces, holds) {
			m, part, found = last.Match, last.part, true
		}
	}
	return m, part, found
}

// Pieces returns, for each part, the positions of the pieces of every split secret, in the sense of [Finder.Across].
func (f *Finder) Pieces(parts []string) [][]Match {
	found := make([][]Match, len(parts))
	for _, p := range slices.Concat(f.splits(parts)...) {
		found[p.part] = append(found[p.part], p.Match)
	}
	for i := range found {
		found[i] = merged(found[i])
	}
	return found
}

// splits returns the pieces of each split secret, in order.
func (f *Finder) splits(parts []string) (splits [][]piece) {
	if len(parts) < 2 || f.index.size == 0 {
		return nil
	}
	var whole, codes strand
	fields := map[string]*strand{}
	for i, part := range parts {
		whole.add(part, i, span{0, len(part)})
		if !isJSON(part) {
			codes.add(part, i, longestCode(part, span{0, len(part)}))
			continue
		}
		var code span
		jsonpath.Leaves(gjson.Parse(part), func(path string, leaf gjson.Result) {
			value := span{leaf.Index, leaf.Index + len(leaf.Raw)}
			if value.end > len(part) || part[value.start:value.end] != leaf.Raw {
				return
			}
			if leaf.Type == gjson.String {
				value = span{value.start + 1, value.end - 1}
			}
			fields[path] = cmp.Or(fields[path], &strand{})
			fields[path].add(part, i, value)
			if found := longestCode(part, value); found.len() > code.len() {
				code = found
			}
		})
		codes.add(part, i, code)
	}
	// Values that were never side by side make a short secret by chance: file 13, then file 11.
	splits = append(f.along(&whole, 0), f.along(&codes, strongWord)...)
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		splits = append(splits, f.along(fields[path], strongMixed)...)
	}
	return append(splits, f.chains(parts)...)
}

func isJSON(part string) bool {
	part = strings.TrimSpace(part)
	return part != "" && (part[0] == '{' || part[0] == '[') && jsonpath.Valid(part)
}

// longestCode returns the longest word within a span that looks encoded, without any name= before it.
func longestCode(text string, within span) (longest span) {
	for i := within.start; i < within.end; i++ {
		start, has := i, traits(0)
		for ; i < within.end && (traitsOf[text[i]] != 0 || strings.IndexByte(`+/-_%\&#;`, text[i]) >= 0); i++ {
			if strings.HasPrefix(text[i:within.end], `\n`) {
				break
			}
			if i > start || isDigit(text[i]) {
				has |= traitsOf[text[i]]
			}
		}
		if i-start >= longest.len() && has&(hasUpper|hasDigit) != 0 {
			longest = span{start, i}
		}
		if strings.HasPrefix(text[i:], `\n`) {
			i++
		}
	}
	return longest
}

// strand is a stretch of each of several parts, joined with nothing between them.
type strand struct {
	text      strings.Builder
	stretches []stretch
}

type stretch struct {
	part, at int // at is the stretch's offset in the strand
	span         // the stretch's place in the part
}

func (s *strand) add(text string, part int, within span) {
	if within.len() > 0 {
		s.stretches = append(s.stretches, stretch{part, s.text.Len(), within})
		s.text.WriteString(text[within.start:within.end])
	}
}

// along returns the matches in a strand that cross from one part to another. Unless encoded, a match must have least bytes or more.
func (f *Finder) along(s *strand, least int) (splits [][]piece) {
	if len(s.stretches) < 2 {
		return nil
	}
	text := s.text.String()
	for _, m := range f.find(text, least) {
		var pieces []piece
		first := sort.Search(len(s.stretches), func(i int) bool { return s.stretches[i].at > m.Start }) - 1
		for _, in := range s.stretches[first:] {
			if in.at >= m.End {
				break
			}
			shift := in.start - in.at
			pieces = append(pieces, piece{in.part, Match{m.Secret, max(in.start, m.Start+shift), min(in.end, m.End+shift), joined(splitUp, m.Spelling)}})
		}
		if pieces[0].part == pieces[len(pieces)-1].part {
			continue
		}
		// One part ends with "file", and the next begins a sentence with "To".
		seam := s.stretches[first+1].at
		sentence := (m.Spelling == otherCase || m.Spelling == otherSeparators) && text[seam-1]-'a' < 26 && text[seam]-'A' < 26
		if !sentence || m.End-m.Start >= longExcerpt {
			splits = append(splits, pieces)
		}
	}
	return splits
}
