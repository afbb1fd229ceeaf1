package value

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

// repr translates what Python prints into JSON. The JSON with NaN that Python writes is read too.
//
// A tuple or a set becomes an array, Booking(id=1) an object, Decimal('1.5') its argument, and <Court.CLAY: 1> an empty object.
type repr struct {
	text     string
	at       int
	json     []byte
	literals map[int]span
}

var (
	// opening is how a whole repr begins: a bracket, a class with its arguments, or the fields that str gives of a Pydantic model.
	opening = regexp.MustCompile(`^(?:[{[(]|[\w.]+\((?:\w+=|[{[])|(\w+=))`)
	// atom is a number, a name, or an object that has no repr of its own.
	atom     = regexp.MustCompile(`^(?:[-+]?[\w.]+(?:[-+]\d+)?|<[^<>]*(?:<[^<>]*>[^<>]*)?>)`)
	keywords = map[string]string{
		"True": "true", "False": "false", "None": "null", "true": "true", "false": "false", "null": "null",
		"NaN": "null", "nan": "null", "Infinity": "null", "-Infinity": "null", "inf": "null", "-inf": "null",
	}
)

func readRepr(text string) (Document, bool) {
	r := repr{text: text}
	r.skipBlanks()
	// Most texts are prose, and leave here.
	if first, _, _ := strings.Cut(text[r.at:min(len(text), r.at+100)], " "); !strings.ContainsAny(first, "{[(=") {
		return Document{}, false
	}
	begins := opening.FindStringSubmatch(text[r.at:])
	if begins == nil {
		return Document{}, false
	}
	r.literals = map[int]span{}
	var ok bool
	if begins[1] != "" {
		ok = r.members(0, 0) && len(r.literals) > 0
	} else {
		ok = r.value(0)
	}
	if r.skipBlanks(); !ok || r.at < len(text) {
		return Document{}, false
	}
	root := gjson.Parse(string(r.json))
	return Document{root, text, r.literals}, root.Type == gjson.JSON
}

func (r *repr) skipBlanks() { r.at = len(r.text) - len(strings.TrimLeft(r.text[r.at:], blanks)) }

// take passes over the next character if that character is c. The end of the text reads as 0.
func (r *repr) take(c byte) bool {
	if r.skipBlanks(); r.at == len(r.text) {
		return c == 0
	}
	if c == 0 || r.text[r.at] != c {
		return false
	}
	r.at++
	return true
}

func (r *repr) value(depth int) bool {
	switch {
	case depth > maxDepth:
		return false
	case r.take('['):
		return r.elements(']', depth)
	case r.take('('):
		return r.elements(')', depth)
	case r.take('{'):
		if r.startsMember(':') || strings.HasPrefix(r.text[r.at:], "}") {
			return r.members('}', depth)
		}
		return r.elements('}', depth)
	}
	start := r.at
	if text, size := unquote(r.text[start:]); size > 0 {
		r.at += size
		r.literals[len(r.json)] = span{start, r.at}
		r.json = append(r.json, `"`+jsonpath.Escape(text)+`"`...)
		return true
	}
	word := atom.FindString(r.text[start:])
	r.at += len(word)
	switch {
	case word == "":
		return false
	case strings.HasPrefix(r.text[r.at:], "("):
		r.at++
		return r.call(depth)
	case keywords[word] == "null":
		r.literals[len(r.json)] = span{start, r.at}
		word = "null"
	case keywords[word] != "":
		word = keywords[word]
	case gjson.Valid(word):
	case word[0] == '<' || strings.HasPrefix(word, "datetime.") || word == "...":
		word = "{}"
	default: // a word of prose in brackets
		return false
	}
	r.json = append(r.json, word...)
	return true
}

// call reads the arguments of a class. A sole unnamed argument stands for the whole.
func (r *repr) call(depth int) bool {
	if r.startsMember('=') || strings.HasPrefix(r.text[r.at:], ")") {
		return r.members(')', depth)
	}
	start := len(r.json)
	r.json = append(r.json, "     "...) // room to open an object, should more arguments follow
	if !r.value(depth + 1) {
		return false
	}
	if r.take(')') {
		return true
	}
	copy(r.json[start:], `{"0":`)
	return r.take(',') && r.moreMembers(')', depth, 1)
}

func (r *repr) elements(end byte, depth int) bool {
	r.json = append(r.json, '[')
	for n := 0; !r.take(end); n++ {
		if n > 0 {
			if !r.take(',') {
				return false
			}
			if r.take(end) {
				break
			}
			r.json = append(r.json, ',')
		}
		if !r.value(depth + 1) {
			return false
		}
	}
	r.json = append(r.json, ']')
	return true
}

func (r *repr) members(end byte, depth int) bool {
	r.json = append(r.json, '{')
	return r.moreMembers(end, depth, 0)
}

func (r *repr) moreMembers(end byte, depth, n int) bool {
	for ; !r.take(end); n++ {
		mark := byte('=')
		if end == '}' {
			mark = ':'
		}
		key, named := r.key(mark)
		if !named {
			if key = strconv.Itoa(n); end != ')' {
				return false
			}
		}
		if n > 0 {
			r.json = append(r.json, ',')
		}
		r.json = append(r.json, `"`+jsonpath.Escape(key)+`":`...)
		if !r.value(depth+1) || !r.take(',') && end != 0 && !strings.HasPrefix(r.text[r.at:], string(end)) {
			return false
		}
	}
	r.json = append(r.json, '}')
	return true
}

// key passes over a key and the following mark, if both come next.
func (r *repr) key(mark byte) (string, bool) {
	r.skipBlanks()
	start := r.at
	key, size := unquote(r.text[start:])
	if size == 0 {
		key = atom.FindString(r.text[start:])
		size = len(key)
	}
	if r.at += size; size > 0 && r.take(mark) {
		return key, true
	}
	r.at = start
	return "", false
}

func (r *repr) startsMember(mark byte) bool {
	r.skipBlanks()
	start := r.at
	_, starts := r.key(mark)
	r.at = start
	return starts
}
