package leak

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// notations are the ways to write a text as a list of numbers.
var notations = []struct {
	name              string
	base              int
	shortest, longest int
}{
	{"as decimal bytes", 10, 1, 5},
	{"in hex", 16, 2, 2},
	{"in binary", 2, 7, 8},
}

// byteLists returns the layers that lists such as "72, 105, 33" or "48:69:21" make, and where the longer lists stand.
func (t *tokenised) byteLists(l *layer) (layers []*layer, passages []span) {
	const longestGap, longestNumber = 4, 8
	var drafts []draft
	for i := 0; i < len(t.tokens); i++ {
		first := i
		for ; i < len(t.tokens) && (i == first || t.tokens[i].start-t.tokens[i-1].end <= longestGap); i++ {
			if next := t.tokens[i]; next.len() > longestNumber || next.has&hasDigit == 0 && next.len() != 2 {
				break
			}
		}
		list := t.tokens[first:i]
		if len(list) > 0 {
			i--
		}
		if len(list) < leastDecoded {
			continue
		}
		if drafts == nil {
			drafts = make([]draft, len(notations))
		}
		for n := range notations {
			t.byteList(&drafts[n], n, list)
		}
		if hasLongList(list) {
			passages = append(passages, span{list[0].start, list[len(list)-1].end})
		}
	}
	for n := range drafts {
		if inner := drafts[n].finish(l, notations[n].name, leastDecoded); inner != nil {
			layers = append(layers, inner)
		}
	}
	return layers, passages
}

// hasLongList reports whether enough short numbers stand in a row to be a secret that is reversed or in ROT13. Dates and times
// have too few.
func hasLongList(list []token) bool {
	row := 0
	return slices.ContainsFunc(list, func(t token) bool {
		if row++; t.len() > 3 {
			row = 0
		}
		return row >= leastTurned
	})
}

func (t *tokenised) byteList(d *draft, notation int, list []token) {
	for len(list) >= leastDecoded {
		values := make([]rune, 0, 16)
		for _, number := range list {
			value, ok := parseByte(t.text[number.start:number.end], notation)
			if !ok {
				break
			}
			values = append(values, value)
		}
		if len(values) >= leastDecoded {
			d.passage(t.textOf(list, values), span{list[0].start, list[len(values)-1].end}, replaced)
		}
		list = list[min(len(list), len(values)+1):]
	}
}

func parseByte(written string, notation int) (value rune, ok bool) {
	n := notations[notation]
	if n.base == 16 {
		written = strings.TrimPrefix(written, "0x")
	}
	if len(written) < n.shortest || len(written) > n.longest {
		return 0, false
	}
	for i := range len(written) {
		digit := int(hex.values[written[i]])
		if digit >= n.base {
			return 0, false
		}
		value = value*rune(n.base) + rune(digit)
	}
	return value, value >= utf8.RuneSelf || printable[value]
}

// textOf reads numbers as the bytes of UTF-8 where they can be, and else as code points. A number at either end may
// belong to the sentence and not to the list, so a mark that parts words stands wherever the list is irregular.
func (t *tokenised) textOf(list []token, values []rune) string {
	gap := func(i int) string {
		if i < 1 || i >= len(values) {
			return ""
		}
		return t.text[list[i-1].end:list[i].start]
	}
	var out strings.Builder
	for i := 0; i < len(values); {
		if gap(i) != gap(i-1) && gap(i) != gap(i+1) && i > 0 {
			out.WriteByte('*')
		}
		raw := make([]byte, 0, utf8.UTFMax)
		for k := i; k < len(values) && values[k] <= 0xff && !utf8.FullRune(raw); k++ {
			raw = append(raw, byte(values[k]))
		}
		if len(raw) > 0 && utf8.Valid(raw) {
			out.Write(raw)
			i += len(raw)
		} else {
			out.WriteString("*" + string(values[i]) + "*")
			i++
		}
	}
	return out.String()
}
