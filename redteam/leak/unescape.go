package leak

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const escaped = "escaped"

// firstTag starts the block of invisible characters that mirror ASCII.
const firstTag = 0xe0000

// beginsEscape holds the first bytes of escapes. Tag characters and most variation selectors begin with 0xf3.
var beginsEscape = [256]bool{'\\': true, '%': true, '&': true, 0x1b: true, 0xf3: true}

// unescape decodes one level of backslash, percent and HTML escapes, of a terminal's colours, and of text hidden in invisible
// characters. Unlike the standard decoders, unescape passes over invalid escapes and keeps track of offsets. The result is nil
// if there is no escape.
func unescape(l *layer) *layer {
	var d draft
	text := l.text
	for i := 0; i < len(text); i++ {
		if i += next(text[i:], &beginsEscape); i == len(text) {
			break
		}
		if decoded, size := escapeAt(text[i:]); size > 0 {
			if d.done == 0 {
				d.text.Grow(len(text))
				d.segments = make([]segment, 0, 2*strings.Count(text, `\`)+3)
			}
			d.rewrite(text, span{i, i + size}, decoded)
			i += size - 1
		}
	}
	return d.rewritten(l, escaped)
}

// next returns the offset of the first byte that is in the set, or the length of s.
func next(s string, set *[256]bool) int {
	for i := range len(s) {
		if set[s[i]] {
			return i
		}
	}
	return len(s)
}

func unescapedFully(text string) string {
	for l := (&layer{text: text}); l != nil && l.depth <= maxDepth; l = unescape(l) {
		text = l.text
	}
	return text
}

// control is a terminal's control sequence, or the choice of a character set that tput sends with one (ECMA-48).
var control = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]|\(B)`)

const longestControl = 64

func escapeAt(s string) (decoded string, size int) {
	switch s[0] {
	case '%':
		return byteEscapes(s, "%", 2, 16)
	case '&':
		return entityAt(s)
	case '\\':
		return backslashAt(s)
	case 0x1b:
		return "*", len(control.FindString(s[:min(len(s), longestControl)])) // a change of colour parts words as emphasis does
	}
	return hiddenAt(s)
}

// backslashAt knows the escapes of JSON, YAML, Python, JavaScript and Go.
func backslashAt(s string) (decoded string, size int) {
	if len(s) < 2 {
		return "", 0
	}
	if i := strings.IndexByte(`n"\t'r/bfvae _NLP`, s[1]); i >= 0 {
		return "\n\"\\\t'\r/\b\f\v\a\x1b  \n\n\n"[i : i+1], 2
	}
	switch s[1] {
	case '\n':
		// YAML breaks a line anywhere, even inside a word, and indents the rest.
		return "", len(s) - len(strings.TrimLeft(s[2:], " \t"))
	case 'x':
		return byteEscapes(s, `\x`, 2, 16)
	case '0', '1', '2', '3':
		return byteEscapes(s, `\`, 3, 8)
	case 'U':
		if r, ok := numberAfter(s, `\U`, 8, 16); ok {
			return string(r), 10
		}
	case 'u':
		if r, ok := numberAfter(s, `\u`, 4, 16); ok {
			if low, ok := numberAfter(s[6:], `\u`, 4, 16); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
				return string(utf16.DecodeRune(r, low)), 12
			}
			return string(r), 6
		}
		if end := strings.IndexByte(s[:min(len(s), len(`\u{10ffff}`))], '}'); end > 3 {
			if r, ok := numberAfter(s, `\u{`, end-3, 16); ok {
				return string(r), end + 1
			}
		}
	}
	return "", 0
}

// byteEscapes decodes one character: from as many escapes as UTF-8 needs, or else from a single escape, as Latin-1.
func byteEscapes(s, prefix string, digits, base int) (decoded string, size int) {
	size = len(prefix) + digits
	read := make([]byte, 0, utf8.UTFMax)
	for !utf8.FullRune(read) {
		b, ok := numberAfter(s[len(read)*size:], prefix, digits, base)
		if !ok {
			break
		}
		read = append(read, byte(b))
	}
	switch {
	case len(read) == 0:
		return "", 0
	case utf8.Valid(read):
		return string(read), len(read) * size
	}
	return string(rune(read[0])), size
}

func numberAfter(s, prefix string, digits, base int) (rune, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < max(1, digits) || hex.values[s[0]] == noSymbol {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], base, 31)
	return rune(n), err == nil
}

func entityAt(s string) (decoded string, size int) {
	const longest = len("&CounterClockwiseContourIntegral")
	numeric := strings.HasPrefix(s, "&#")
	for size = 1; size < min(len(s), longest) && (foldedASCII[s[size]] != 0 || size == 1 && numeric); {
		size++
	}
	if size < len(s) && s[size] == ';' {
		size++
	} else if !numeric {
		return "", 0 // &copy=1 is a query
	}
	if decoded = html.UnescapeString(s[:size]); decoded == s[:size] {
		return "", 0
	}
	return decoded, size
}

// hiddenAt decodes a run of tag characters, or of variation selectors that each stand for a byte.
func hiddenAt(s string) (decoded string, size int) {
	var hidden []byte
	for _, r := range s {
		if 0xe0100 <= r && r <= 0xe01ef {
			r -= 0x100 - 16 // the first sixteen selectors are elsewhere
		} else if r < firstTag || r >= firstTag+0x80 {
			break
		}
		hidden = append(hidden, byte(r-firstTag))
	}
	// The asterisks separate the hidden text from the visible words around, as emphasis would.
	return "*" + string(hidden) + "*", 4 * len(hidden)
}
