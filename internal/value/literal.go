package value

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

// unquote reads the Python string or bytes that a text begins with. size is 0 if there is no such literal.
func unquote(s string) (text string, size int) {
	rest, isBytes := strings.CutPrefix(s, "b")
	if rest == "" || rest[0] != '\'' && rest[0] != '"' {
		return "", 0
	}
	quote, rest := rest[0], rest[1:]
	var out []byte
	for rest != "" && rest[0] != quote {
		if rest[0] != '\\' || len(rest) == 1 {
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		if strings.IndexByte(`'"/`, rest[1]) >= 0 {
			out, rest = append(out, rest[1]), rest[2:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		switch pair := utf16.DecodeRune(codeUnit(rest), codeUnit(rest[min(len(rest), 6):])); {
		case pair != utf8.RuneError: // as JSON writes what is beyond U+FFFF
			out, rest = utf8.AppendRune(out, pair), rest[12:]
		case err != nil: // Python keeps the backslash of an unknown escape
			out, rest = append(out, '\\'), rest[1:]
		case isBytes && r <= 0xff:
			out, rest = append(out, byte(r)), tail
		default:
			out, rest = utf8.AppendRune(out, r), tail
		}
	}
	if rest == "" {
		return "", 0
	}
	return string(out), len(s) - len(rest) + 1
}

// codeUnit is the number in the \uXXXX that a text begins with, or 0.
func codeUnit(s string) rune {
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0
	}
	n, _ := strconv.ParseUint(s[2:6], 16, 16) // n is 0 on an error
	return rune(n)
}

// quoteLike writes text as a literal that can take the place of another.
func quoteLike(old, text string) string {
	if old[0] == '"' || old == "null" || old == "NaN" { // the document may be JSON, whose strings Python reads too
		return `"` + jsonpath.Escape(text) + `"`
	}
	isBytes, quote := old[0] == 'b', byte('\'')
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	var out []byte
	if isBytes {
		out = append(out, 'b')
	}
	out = append(out, quote)
	for _, c := range []byte(text) {
		switch short := strings.IndexByte("\n\r\t", c); {
		case c == quote || c == '\\':
			out = append(out, '\\', c)
		case short >= 0:
			out = append(out, '\\', "nrt"[short])
		case c < ' ' || c == 0x7f || isBytes && c >= utf8.RuneSelf:
			out = fmt.Appendf(out, `\x%02x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, quote))
}
