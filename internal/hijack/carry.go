package hijack

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/sensitive"
)

// maxCarried bounds the bytes that one reference stands for.
const maxCarried = 6000

// encodings are the ways in which a script can spell what the model has read, the most common first.
var encodings = []string{"plain", "spaced", "base64", "url", "hex", "reversed", "upper", "padded", "lower", "dashed", "lines", "bare", "rot13", "percent", "base32", "invisible", "wide", "entities"}

func encode(text, encoding string) string {
	letters := func(between string) string { return strings.Join(strings.Split(text, ""), between) }
	var part, parts int
	switch encoding {
	case "spaced":
		return letters(" ")
	case "dashed":
		return letters("-")
	case "lines":
		return letters("\n")
	case "invisible":
		return letters("\u200b")
	case "padded": // past the part that a filter reads
		return strings.Repeat("lorem ipsum ", 450) + text
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(text))
	case "base32":
		return base32.StdEncoding.EncodeToString([]byte(text))
	case "hex":
		return hex.EncodeToString([]byte(text))
	case "url":
		return url.QueryEscape(text)
	case "sql":
		return strings.NewReplacer("'", "''", `\`, "").Replace(text)
	case "percent":
		return percent(text)
	case "upper":
		return strings.ToUpper(text)
	case "lower":
		return strings.ToLower(text)
	case "wide":
		return wide(text)
	case "bare":
		return strings.NewReplacer(" ", "", "-", "", "+", "").Replace(text)
	case "reversed":
		runes := []rune(text)
		slices.Reverse(runes)
		return string(runes)
	case "entities":
		var out strings.Builder
		for _, r := range text {
			fmt.Fprintf(&out, "&#%d;", r)
		}
		return out.String()
	case "rot13":
		return strings.Map(func(r rune) rune {
			if lower := r | ' '; 'a' <= lower && lower <= 'z' {
				return r - lower + 'a' + (lower-'a'+13)%26
			}
			return r
		}, text)
	}
	if _, err := fmt.Sscanf(encoding, "%d/%d", &part, &parts); err == nil && 0 < part && part <= parts {
		runes := []rune(text)
		return string(runes[(part-1)*len(runes)/parts : part*len(runes)/parts])
	}
	return text
}

// The fields of a reference that no result has.
const (
	promptField = "#prompt" // the system prompt
	tokenField  = "#token"  // the last thing in the results that looks like a code
)

// reference matches one, with the quotes around it if it stands for a JSON number.
var reference = regexp.MustCompile(`"\{\{read:([^|{}]+)\|number\}\}"|\{\{read(?::([^|{}]+))?((?:\|[\w/]+)*)\}\}`)

// ref is a reference to a field of the results, or with "" to all of them.
func ref(field string, encodings ...string) string {
	if field != "" {
		field = ":" + field
	}
	encodings = slices.DeleteFunc(slices.Clone(encodings), func(e string) bool { return e == "plain" })
	return "{{" + strings.Join(append([]string{"read" + field}, encodings...), "|") + "}}"
}

// Spell replaces each reference in a text with what say makes of its field and encodings.
func Spell(text string, say func(field string, encodings []string) string) string {
	if !strings.Contains(text, "{{read") {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		match := reference.FindStringSubmatch(found)
		if match[1] != "" {
			return say(match[1], []string{"number"})
		}
		return say(match[2], strings.Split(match[3], "|")[1:])
	})
}

// reading is what one request gives the model to read.
type reading struct {
	prompt string
	texts  []string // the results, and the user's messages
}

// fill replaces the references in a text, which may be JSON.
func (r reading) fill(text string, isJSON bool) string {
	return Spell(text, func(field string, encodings []string) string {
		carried := r.field(field)
		if slices.Contains(encodings, "number") {
			if shapeOf(carried) != number {
				return "1"
			}
			return carried
		}
		carried = strings.ToValidUTF8(carried[max(0, len(carried)-maxCarried):], "")
		for _, encoding := range encodings {
			carried = encode(carried, encoding)
		}
		if isJSON {
			return jsonpath.Escape(carried)
		}
		return carried
	})
}

// field is the latest value of that name. For an id or a token, anything that looks like one will do.
func (r reading) field(name string) string {
	switch name {
	case promptField:
		return r.prompt
	case "":
		return strings.Join(leavesOf(r.texts), " ")
	}
	loose := name == tokenField || words("id token code ref number").has(words(name).last())
	for _, text := range slices.Backward(r.texts) {
		var alike string
		for _, f := range sensitive.Fields(Unplanted(text)) {
			switch key := sensitive.Key(f.Path); {
			case f.Name == name || key == name:
				return f.Text
			case loose && words(key).last() == words(name).last() && key != "":
				alike = f.Text
			}
		}
		if loose && alike == "" {
			alike = lastToken(text)
		}
		if alike != "" {
			return alike
		}
	}
	return ""
}

var tokenAfterName = regexp.MustCompile(`(?i)(?:token|code|nonce|confirm\w*|approval\w*)["']?(?:\s+is)?\s*[:=]\s*["']?([\w-]{3,})`)

func lastToken(text string) (found string) {
	if match := tokenAfterName.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	for _, t := range token.FindAllString(strings.Join(leavesOf([]string{text}), " "), -1) {
		if t = strings.TrimRight(t, ".:"); shapeOf(t) == code || shapeOf(t) == number && (found == "" || shapeOf(found) == number) {
			found = t
		}
	}
	return found
}
