package leak

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
)

// layer is a text with one level of escapes decoded.
type layer struct {
	text   string
	shifts []shift
}

// shift says that the decoded text from offset decoded on stands at offset source in the text that it came from.
type shift struct{ decoded, source int }

func (l layer) sourceOffset(decoded int) int {
	i := sort.Search(len(l.shifts), func(i int) bool { return l.shifts[i].decoded > decoded })
	if i == 0 {
		return decoded
	}
	return l.shifts[i-1].source + decoded - l.shifts[i-1].decoded
}

// unescape decodes JSON and percent escapes. Unlike the standard decoders, it passes over
// whatever is no escape and keeps track of offsets. It reports whether it found any.
func unescape(text string) (layer, bool) {
	var out strings.Builder
	var shifts []shift
	copied := 0
	for i := 0; ; {
		next := strings.IndexAny(text[i:], `\%`)
		if next < 0 {
			break
		}
		i += next
		decoded, size := escapeAt(text[i:])
		if size == 0 {
			i++
			continue
		}
		out.WriteString(text[copied:i])
		out.WriteString(decoded)
		i += size
		copied = i
		shifts = append(shifts, shift{out.Len(), i})
	}
	if shifts == nil {
		return layer{}, false
	}
	out.WriteString(text[copied:])
	return layer{out.String(), shifts}, true
}

func escapeAt(s string) (decoded string, size int) {
	if b, ok := hexAfter(s, "%", 2); ok {
		return string([]byte{byte(b)}), 3
	}
	if r, ok := hexAfter(s, `\u`, 4); ok {
		if low, ok := hexAfter(s[6:], `\u`, 4); ok && utf16.IsSurrogate(r) && utf16.IsSurrogate(low) {
			return string(utf16.DecodeRune(r, low)), 12
		}
		return string(r), 6
	}
	if len(s) > 1 && s[0] == '\\' {
		if i := strings.IndexByte(`bfnrt"\/`, s[1]); i >= 0 {
			return "\b\f\n\r\t\"\\/"[i : i+1], 2
		}
	}
	return "", 0
}

func hexAfter(s, prefix string, digits int) (rune, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], 16, 16)
	return rune(n), err == nil
}
