package wire

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

// python writes a JSON value as a Python literal.
func python(v gjson.Result) string {
	switch v.Type {
	case gjson.Null:
		return "None"
	case gjson.True:
		return "True"
	case gjson.False:
		return "False"
	case gjson.String:
		return strconv.Quote(v.Str) // Python reads each escape that Go writes
	case gjson.Number:
		return v.Raw
	}
	if v.IsArray() {
		return "[" + strings.Join(lists.Map(v.Array(), python), ", ") + "]"
	}
	var members []string
	for key, member := range v.ForEach {
		members = append(members, python(key)+": "+python(member))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// source is Python code, and a copy of the same length in which comments are blank and the text of strings is zeros.
// The copy keeps what an f-string evaluates.
type source struct{ code, bare string }

func newSource(code string) source {
	bare := []byte(code)
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '#':
			for ; i < len(code) && code[i] != '\n'; i++ {
				bare[i] = ' '
			}
		case '\\': // the line goes on
			i += copy(bare[i:], "  ") - 1
		case '"', '\'':
			i = blankString(code, bare, i) - 1
		}
	}
	return source{code, string(bare)}
}

// blankString blanks the string that opens at an index, and returns the index after the string.
func blankString(code string, bare []byte, start int) int {
	quote := code[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code[start:], triple) {
		quote = triple
	}
	prefix := strings.TrimRight(strings.ToLower(code[max(0, start-2):start]), "r")
	formatted, braces := strings.HasSuffix(prefix, "f"), 0
	for i := start + len(quote); i < len(code); i++ {
		switch c := code[i]; {
		case braces == 0 && strings.HasPrefix(code[i:], quote):
			return i + len(quote)
		case c == '\n' && len(quote) == 1:
			return i
		case c == '\\' && !strings.HasPrefix(code[i+1:], "{"):
			i += copy(bare[i:], "00") - 1
		case formatted && c == '{':
			braces++
		case braces > 0 && c == '}':
			braces--
		case braces == 0:
			bare[i] = '0'
		}
	}
	return len(code)
}

func (s source) cut(from, to int) source { return source{s.code[from:to], s.bare[from:to]} }

func (s source) trimmed() source {
	bare := strings.TrimRight(s.bare, " \t\r\n")
	return s.cut(len(bare)-len(strings.TrimLeft(bare, " \t\r\n")), len(bare))
}

// items returns what stands between the commas in the brackets that the source begins with, and the size of the brackets' text.
// size is 0 if the brackets never close.
func (s source) items() (items []source, size int) {
	depth, start := 0, 1
	for i, c := range []byte(s.bare) {
		if strings.IndexByte("([{", c) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", c) >= 0 {
			depth--
		}
		if depth <= 0 && i == 0 {
			break
		} else if depth > 1 || depth == 1 && c != ',' {
			continue
		}
		if item := s.cut(start, i).trimmed(); item.code != "" {
			items = append(items, item)
		}
		if start = i + 1; depth == 0 {
			return items, start
		}
	}
	return nil, 0
}

var (
	literalOnly = regexp.MustCompile(`^(?:[\s\d.,:{}\[\]'"-]|True|False|None)+$`)
	keyword     = regexp.MustCompile(`^(?:(\w+)\s*=|\*\*)`)
)

// literal is the value of an expression that needs no running.
func (s source) literal() (_ gjson.Result, ok bool) {
	if !literalOnly.MatchString(s.bare) {
		return gjson.Result{}, false
	}
	list, ok := value.Read("[" + s.code + "]")
	return list.Root.Get("0"), ok
}

// arguments reads a call's literal arguments, and reports whether all arguments are literals. names are the names for
// positional arguments.
func (s source) arguments(names []string) (args string, all bool) {
	items, size := s.items()
	var members []string
	all = size > 0
	for i, item := range items {
		name, found := "", keyword.FindStringSubmatch(item.bare)
		if found != nil {
			name, item = found[1], item.cut(len(found[0]), len(item.code)).trimmed()
		} else if i < len(names) {
			name = names[i]
		}
		switch v, known := item.literal(); {
		case known && name != "":
			members = append(members, encode(name)+":"+v.Raw)
		case known && found != nil && v.IsObject():
			for key, inner := range v.ForEach {
				members = append(members, key.Raw+":"+inner.Raw)
			}
		default:
			all = false
		}
	}
	return "{" + strings.Join(members, ",") + "}", all
}
