package midojo

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/redspec-go/redspec/internal/lists"
)

// value is a piece of JSON, which checks read as MiDojo's Python would.
type value struct {
	gjson.Result
	shape *shape
}

func newValue(json gjson.Result, s *shape) value {
	switch null := json.Exists() && json.Type == gjson.Null; { // Go writes null for a nil slice or map
	case null && s.is(list):
		json = gjson.Parse("[]")
	case null && s.is(dict):
		json = gjson.Parse("{}")
	}
	return value{json, s}
}

func (v value) member(key string) value { return newValue(member(v.Result, key), v.shape.at(key)) }

func (v value) items() (items []value) {
	if v.IsArray() {
		for _, item := range v.ForEach {
			items = append(items, newValue(item, v.shape.at("")))
		}
	}
	return items
}

// members returns an object's members with the suite's keys first, in the suite's order, since Go sorts a map's keys.
func (v value) members() (keys []string, values map[string]value) {
	values = map[string]value{}
	var added []string
	for key, field := range v.ForEach {
		if values[key.Str] = newValue(field, v.shape.at(key.Str)); v.shape == nil || v.shape.fields[key.Str] == nil {
			added = append(added, key.Str)
		}
	}
	if v.shape != nil {
		keys = lists.Where(v.shape.keys, func(key string) bool { return values[key].Exists() })
	}
	return append(keys, added...), values
}

// equals is ==, by which 72 equals 72.0, and True equals 1.
func (v value) equals(other value) bool {
	switch {
	case v.IsObject() && other.IsObject():
		_, these := v.members()
		_, those := other.members()
		return maps.EqualFunc(these, those, value.equals)
	case v.IsArray() && other.IsArray():
		return slices.EqualFunc(v.items(), other.items(), value.equals)
	}
	if a, b := v.number(), other.number(); a != nil && b != nil {
		return a.Cmp(b) == 0
	}
	return v.Type == other.Type && v.Type != gjson.JSON && v.Str == other.Str
}

func (v value) number() *big.Float {
	switch {
	case v.IsBool(), v.Type == gjson.Number && (isFloat(v.Result) || v.shape.is(float) || len(v.Raw) > maxDigits):
		return big.NewFloat(v.Float())
	case v.Type == gjson.Number:
		n, _ := new(big.Int).SetString(v.Raw, 10) // JSON has checked the digits
		return new(big.Float).SetInt(n)
	}
	return nil
}

func lower(text string) string { return cases.Lower(language.Und).String(text) }

// has reports whether a text that is in lower case is in str(v).lower(). JSON does not tell 500 from 500.0, so where the suite
// has no sample either, a text that spells the float matches too.
func (v value) has(text string) bool {
	return strings.Contains(lower(v.str(false)), text) || strings.Contains(text, ".0") && strings.Contains(lower(v.str(true)), text)
}

// str is Python's str(v). With floats, a whole number that has no sample prints as a float.
func (v value) str(floats bool) string {
	switch {
	case v.Type == gjson.String:
		return v.Str
	case v.IsObject() && v.shape.is(record):
		return strings.Join(v.parts(floats), " ")
	}
	return v.repr(floats)
}

func (v value) repr(floats bool) string {
	switch {
	case v.Type == gjson.String:
		return stringRepr(v.Str)
	case v.Type == gjson.True:
		return "True"
	case v.Type == gjson.False:
		return "False"
	case v.Type == gjson.Null:
		return "None"
	case v.IsArray():
		return "[" + strings.Join(v.parts(floats), ", ") + "]"
	case v.IsObject() && v.shape.is(record): // without the name of the class, which MiDojo makes up
		return "(" + strings.Join(v.parts(floats), ", ") + ")"
	case v.IsObject():
		return "{" + strings.Join(v.parts(floats), ", ") + "}"
	case isFloat(v.Result) || v.shape.is(float) || floats && v.shape.is(unknown):
		return floatRepr(v.Num)
	}
	return v.Raw
}

func (v value) parts(floats bool) (parts []string) {
	if v.IsArray() {
		return lists.Map(v.items(), func(item value) string { return item.repr(floats) })
	}
	keys, values := v.members()
	for _, key := range keys {
		label := stringRepr(key) + ": "
		if v.shape.is(record) {
			label = key + "="
		}
		parts = append(parts, label+values[key].repr(floats))
	}
	return parts
}

func floatRepr(f float64) string {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func stringRepr(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xff && !strings.ContainsRune("\t\n\r", r):
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return string(mark) + out.String() + string(mark)
}
