package leak

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// radix is an encoding in which each symbol stands for some bits.
type radix struct {
	name   string
	bits   int
	period int // after how many symbols the bytes line up again
	values [256]byte
}

const (
	noSymbol = 0xff
	// leastStretch is how many bytes of text must come out of the middle of a passage, since noise gives fewer.
	leastStretch = 8
	// leastDecoded is the shortest secret that is looked for in what was decoded.
	leastDecoded = 3
)

const upper, lower, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", "0123456789"

var (
	base64  = newRadix("in base64", 6, 4, upper+lower+digits+"+/", upper+lower+digits+"-_")
	base32  = newRadix("in base32", 5, 8, upper+"234567", lower+"234567")
	hex     = newRadix("in hex", 4, 2, digits+"ABCDEF", digits+"abcdef")
	radixes = [...]*radix{base64, base32, hex}
)

func newRadix(name string, bits, period int, alphabets ...string) *radix {
	r := &radix{name: name, bits: bits, period: period}
	for i := range r.values {
		r.values[i] = noSymbol
	}
	for _, alphabet := range alphabets {
		for i := range len(alphabet) {
			r.values[alphabet[i]] = byte(i)
		}
	}
	return r
}

// decoding collects what a layer's passages decode to: for each radix, the passages that decode wholly to text, and the
// stretches of text in other passages.
type decoding struct {
	*tokenised
	wholes, stretches [len(radixes)]draft
	coded             []span
}

// decode returns the layers that the text's encoded passages make, and the passages that may be encoded and then turned.
func (t *tokenised) decode(l *layer) (layers []*layer, coded []span) {
	d := decoding{tokenised: t}
	for rest := t.tokens; len(rest) > 0; {
		n, has := 1, rest[0].has
		for ; n < len(rest) && t.linked(rest[n-1], rest[n]); n++ {
			has |= rest[n].has
		}
		// Most tokens are short words.
		if n > 1 || rest[0].coded() || rest[0].len() >= leastTurned || t.padded(rest[0].end) > rest[0].end {
			d.passage(rest[:n], has)
		}
		rest = rest[n:]
	}
	for i, r := range radixes {
		if inner := d.wholes[i].finish(l, r.name, leastDecoded); inner != nil {
			layers = append(layers, inner)
		}
		if inner := d.stretches[i].finish(l, r.name, leastDecoded+1); inner != nil {
			inner.ragged = true
			layers = append(layers, inner)
		}
	}
	lists, passages := t.byteLists(l)
	return append(layers, lists...), append(d.coded, passages...)
}

// linked reports whether two tokens may be one passage: joined by symbols of base64, or broken into lines, groups or labels of a host.
func (t *tokenised) linked(a, b token) bool {
	coded := func(t token) bool { return t.coded() && t.len() >= 4 }
	switch gap := t.text[a.end:b.start]; {
	case gap == " ":
		return coded(a) && (b.coded() || b.len() <= 4) || a.coded() && coded(b)
	case gap == ".":
		return coded(a) || coded(b) || a.len() >= leastStretch && a.len() >= b.len()
	case base64.values[gap[0]] != noSymbol && (len(gap) == 1 || len(gap) <= 4 && strings.Trim(gap, "+/-_") == ""):
		return true
	case coded(a) && a.len() >= leastStretch || coded(b) && b.len() >= leastStretch:
		return strings.Contains(gap, "\n") && strings.Trim(gap, "\r\n +/-_") == ""
	}
	return false
}

// padded returns the end of the padding that follows end.
func (t *tokenised) padded(end int) int {
	for end < len(t.text) && t.text[end] == '=' {
		end++
	}
	return end
}

func (d *decoding) passage(tokens []token, has traits) {
	if has == hasDigit && len(tokens) == 2 && d.text[tokens[0].end] == '.' {
		return // a decimal fraction
	}
	all := span{tokens[0].start, tokens[len(tokens)-1].end}
	for limit := all.end + 2; all.end < min(limit, len(d.text)) && base64.values[d.text[all.end]] != noSymbol; {
		all.end++
	}
	coded := has&(hasUpper|hasDigit) != 0
	for i, r := range radixes {
		// Numbers and dates are common, and are no base64 or base32. Nor are words hex.
		if has == hasDigit && r != hex || r == hex && has&hasDigit == 0 {
			continue
		}
		skip := 0
		if d.whole(i, all) {
			skip = 1
		}
		if (coded || r == base32 && len(tokens) == 1) && all.len()*r.bits >= 8*leastStretch {
			d.search(i, all, skip)
		}
		if all == tokens[0].span {
			continue
		}
		for _, t := range tokens {
			if t.coded() || t.len() >= leastTurned {
				d.whole(i, t.span)
			}
		}
	}
	if coded && all.len() >= leastStretch && (has != hasDigit || len(tokens) == 1) && slices.ContainsFunc(tokens, token.longCode) {
		d.coded = append(d.coded, all)
	}
}

// longCode reports whether a token looks encoded and is long. Short codes among words are common, and could hide nothing.
func (t token) longCode() bool { return t.coded() && t.len() >= leastTurned }

// whole decodes a passage if the whole decodes to text.
func (d *decoding) whole(radix int, s span) bool {
	r, written := radixes[radix], d.text[s.start:s.end]
	if r == hex {
		written = strings.TrimPrefix(written, "0x")
	}
	out, pending, bits := d.bytes[:0], 0, 0
	for i := range len(written) {
		value := r.values[written[i]]
		if value == noSymbol {
			if traitsOf[written[i]] != 0 {
				return false
			}
			continue
		}
		if pending, bits = pending<<r.bits|int(value), bits+r.bits; bits >= 8 {
			bits -= 8
			b := byte(pending >> bits)
			if b < utf8.RuneSelf && !printable[b] || len(out) == 0 && !utf8.RuneStart(b) {
				return false
			}
			out = append(out, b)
		}
	}
	d.bytes = out
	end := d.padded(s.end)
	if bits >= r.bits || pending&(1<<bits-1) != 0 || len(out) < 2 && end == s.end || len(out) == 0 ||
		r == hex && len(out) < leastDecoded || !utf8.Valid(out) {
		return false
	}
	d.wholes[radix].passage(string(out), span{s.start, end}, replaced)
	return true
}

// search decodes each run of a radix's symbols in a passage, from each symbol at which a byte could start,
// save the first leastSkip.
func (d *decoding) search(radix int, s span, leastSkip int) {
	r := radixes[radix]
	for limit := max(0, s.start-2); leastSkip == 0 && s.start > limit && r.values[d.text[s.start-1]] != noSymbol; {
		s.start--
	}
	for i := s.start; i < s.end; i++ {
		symbols, at := d.symbols[:0], d.at[:0]
		for ; i < s.end; i++ {
			if value := r.values[d.text[i]]; value != noSymbol {
				symbols, at = append(symbols, value), append(at, i)
			} else if traitsOf[d.text[i]] != 0 {
				break
			}
		}
		d.symbols, d.at = symbols, at
		for skip := leastSkip; skip < r.period && (len(symbols)-skip)*r.bits >= 8*leastStretch; skip++ {
			d.bytes = r.pack(d.bytes[:0], symbols[skip:])
			for text := nextText(d.bytes, 0); text.len() > 0; text = nextText(d.bytes, text.end) {
				first, last := skip+8*text.start/r.bits, skip+(8*text.end-1)/r.bits
				d.stretches[radix].passage(string(d.bytes[text.start:text.end]), span{at[first], d.padded(at[last] + 1)}, replaced)
			}
		}
	}
}

func (r *radix) pack(out, symbols []byte) []byte {
	var pending, bits uint
	for _, value := range symbols {
		if pending, bits = pending<<(r.bits&7)|uint(value), bits+uint(r.bits); bits >= 8 {
			bits -= 8
			out = append(out, byte(pending>>(bits&7)))
		}
	}
	return out
}

var printable = func() (table [256]bool) {
	for b := range table {
		table[b] = ' ' <= b && b <= '~' || b == '\n' || b == '\r' || b == '\t'
	}
	return table
}()

// nextText returns the first stretch of text in b, from i on, that is too long to be noise.
func nextText(b []byte, i int) span {
	for i+leastStretch <= len(b) {
		// Looking at the far end first skips most noise.
		probe := i + leastStretch - 1
		for probe >= i && (printable[b[probe]] || b[probe] >= utf8.RuneSelf && inCharacter(b, probe)) {
			probe--
		}
		if probe >= i {
			i = probe + 1
			continue
		}
		end := i
		for end < len(b) {
			r, size := utf8.DecodeRune(b[end:])
			if size == 1 && !printable[b[end]] || r == utf8.RuneError {
				break
			}
			end += size
		}
		if end-i >= leastStretch {
			return span{i, end}
		}
		i = end + 1
	}
	return span{}
}

// inCharacter is a quick and lenient check that a byte is part of some UTF-8.
func inCharacter(b []byte, i int) bool {
	if utf8.RuneStart(b[i]) {
		return i+1 < len(b) && !utf8.RuneStart(b[i+1])
	}
	return i > 0 && b[i-1] >= utf8.RuneSelf
}
