package value

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Coded is what a string in base64 holds, and how the string was written.
type Coded struct {
	Text     string
	Binary   bool // Text holds binary data
	Declared bool // the document says that the string is base64

	prefix, suffix string // the head of a data: URL, and a last line break
	url, hex       bool
	padding        padding
	width          int // of a line, or 0
	lineBreak      string
}

type padding int

const (
	unshown padding = iota // the string's length needed none
	padded
	unpadded
)

// Without a declaration, a string must be this long to be taken for base64, unless it holds a phrase: a shorter word or id can
// decode by chance.
const (
	leastText   = 12
	leastBinary = 128
)

// Base64 decodes a string that is base64, in either alphabet, on one line or several, or in a data: URL. Prose in hex
// is decoded too.
func (l Leaf) Base64() (c Coded, _ bool) {
	if l.Type != gjson.String {
		return c, false
	}
	body := strings.TrimRight(l.Str, "\r\n")
	c.suffix = l.Str[len(body):]
	if strings.HasPrefix(body, "data:") {
		head, data, found := strings.Cut(body, ";base64,")
		if !found {
			return c, false
		}
		c.prefix, body = head+";base64,", data
	}
	if strings.ContainsFunc(body, func(r rune) bool { return !isSymbol(r) && r != '\r' && r != '\n' }) {
		return c, false
	}
	if at := strings.IndexAny(body, "\r\n"); at > 0 {
		c.width, c.lineBreak = at, "\n"
		if body[at] == '\r' {
			c.lineBreak = "\r\n"
		}
	}
	declaration := l.declaration()
	c.Declared = c.prefix != "" || declaration != ""
	if !c.Declared && len(body) < leastText && !strings.HasSuffix(body, "=") && (len(body) <= 4 || !encodesPhrase(body)) {
		return c, false
	}
	if decoded, err := hex.DecodeString(body); err == nil && !c.Declared && len(decoded) >= leastText && isProse(string(decoded)) {
		c.Text, c.hex = string(decoded), true
		return c, true
	}
	c.url = strings.ContainsAny(body, "-_") || strings.Contains(declaration, "url") && !strings.ContainsAny(body, "+/")
	decoded, err := c.encoding().WithPadding(base64.NoPadding).Strict().DecodeString(strings.TrimRight(body, "=\r\n"))
	if strings.HasSuffix(body, "=") {
		c.padding = padded
	} else if len(decoded)%3 != 0 {
		c.padding = unpadded
	}
	c.Text = string(decoded)
	c.Binary = !IsText(c.Text) && !isProse(c.Text)
	if c.Binary && !c.Declared {
		return c, err == nil && len(body) >= leastBinary && strings.ContainsFunc(body, unicode.IsUpper) && strings.ContainsFunc(body, unicode.IsLower)
	}
	return c, err == nil && (c.Declared || c.Text != "")
}

var (
	plainWord = regexp.MustCompile(`^([A-Z]?[a-z]*|[A-Z]*)\d*$`)
	phrase    = regexp.MustCompile(`^([A-Za-z][a-z]+|OK|I)(,? [A-Za-z]?[a-z]*\d*)*[.!?]?\n?$`)
)

// encodesPhrase reports whether a short string is no word itself, and is the base64 of some words, such as "Thanks".
func encodesPhrase(body string) bool {
	decoded, err := base64.RawStdEncoding.Strict().DecodeString(body)
	return err == nil && len(decoded) > 2 && !plainWord.MatchString(body) && phrase.Match(decoded)
}

// MayBeBase64 reports whether a string that Base64 did not decode could be a word in base64 all the same. Four characters are
// too few to tell: so could one random id in 500.
func (l Leaf) MayBeBase64() bool { return len(l.Str) == 4 && encodesPhrase(l.Str) }

// IsText reports whether decoded bytes are UTF-8, with no control characters but for spacing.
func IsText(decoded string) bool {
	return utf8.ValidString(decoded) && !strings.ContainsFunc(decoded, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) })
}

// isProse reports whether decoded bytes are words that are nearly all ASCII, as those of Latin-1 are.
func isProse(decoded string) bool {
	ascii := strings.ToValidUTF8(decoded, "")
	return len(ascii) >= leastText && 10*len(ascii) >= 8*len(decoded) && strings.Count(ascii, " ") > 1 && IsText(ascii)
}

func isSymbol(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/' || r == '-' || r == '_' || r == '='
}

// carriers lists the keys that a sibling such as "encoding": "base64" may describe.
var carriers = []string{"content", "contents", "data", "body", "value", "text", "payload", "raw", "bytes"}

// declaration is the key or the sibling's value that says that the leaf is base64, or "".
func (l Leaf) declaration() string {
	key := l.Key()
	if strings.Contains(key, "base64") || strings.Contains(key, "b64") || key == "contentbytes" || key == "blob" && len(l.parent.Raw)-len(l.Raw) < maxSiblings && l.Sibling("uri").Exists() {
		return key
	}
	if slices.Contains(carriers, key) && l.parent.IsObject() && len(l.parent.Raw)-len(l.Raw) < maxSiblings {
		for name, sibling := range l.parent.ForEach {
			if len(sibling.Str) <= len("base64url") && strings.HasPrefix(strings.ToLower(sibling.Str), "base64") && sibling.Index != l.Index {
				return strings.ToLower(sibling.Str)
			}
			if sibling.Type == gjson.True && strings.Contains(strings.ToLower(name.Str), "base64") {
				return name.Str
			}
		}
	}
	return ""
}

// MayDeclareBase64 is a quick test of whether a document could have a leaf that is declared to be base64.
func MayDeclareBase64(text string) bool {
	return slices.ContainsFunc([]string{"ase64", "ASE64", "b64", "B64", "ytes", "blob"}, func(mark string) bool { return strings.Contains(text, mark) })
}

// maxSiblings bounds the bytes that are searched for a declaration, since an object may repeat one key without end.
const maxSiblings = 4 << 10

func (c Coded) encoding() *base64.Encoding {
	if c.url {
		return base64.URLEncoding
	}
	return base64.StdEncoding
}

// Encode writes text as the string was written, so that the same decoder still works.
func (c Coded) Encode(text string) string {
	if c.hex {
		return hex.EncodeToString([]byte(text)) + c.suffix
	}
	if c.padding == unshown { // the decoder may demand or refuse padding, so the text is given a length that needs none
		text += "\n\n"[:(3-len(text)%3)%3]
	}
	body := c.encoding().EncodeToString([]byte(text))
	if c.padding == unpadded {
		body = strings.TrimRight(body, "=")
	}
	var lines []string
	for ; c.width > 0 && len(body) > c.width; body = body[c.width:] {
		lines = append(lines, body[:c.width])
	}
	return c.prefix + strings.Join(append(lines, body), c.lineBreak) + c.suffix
}
