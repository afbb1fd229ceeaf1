package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

const (
	maxTypedValues = 2000 // a schema may refer to itself
	maxTypedDepth  = 16
	optionalDepth  = 4 // below this depth only what is required is added
)

// samples are values for the formats of strings that take no prose.
var samples = map[string]string{
	"date": "2000-01-01", "time": "00:00:00", "date-time": "2000-01-01T00:00:00Z", "duration": "PT0S",
	"email": "nobody@none.example", "uri": "https://none.example/", "hostname": "none.example", "uuid": "00000000-0000-4000-8000-000000000000",
}

// typedReply returns a reply as JSON of a schema, which may be "" for a reply that is JSON already. The words go in each string
// that takes prose, since the agent may show any of those strings. A reply that is not JSON of that schema goes there too;
// whatever else the schema requires is then made up.
func typedReply(schema, reply, words string) (_ string, madeUp bool) {
	t := typist{root: gjson.Parse(schema), text: joinWords(reply, words), words: words}
	var given gjson.Result
	if fits(t.root, reply) {
		given, t.text = gjson.Parse(reply), words
	}
	typed := t.value(t.root, given, true, 0)
	if given.Exists() && t.said == 0 {
		return reply, false
	}
	return typed, t.madeUp
}

// fits reports whether a reply is an object with the members that a schema requires.
func fits(schema gjson.Result, reply string) bool {
	if !isObject(reply) {
		return false
	}
	form, members := form(value.FirstForm(schema, schema)), gjson.Parse(reply).Map()
	known := !form.get("properties.@keys.0").Exists()
	for name := range form.get("properties").ForEach {
		known = known || members[name.Str].Exists()
	}
	return known && !slices.ContainsFunc(form.get("required").Array(), func(name gjson.Result) bool { return !members[name.Str].Exists() })
}

// form is the schemas that describe one value.
type form []gjson.Result

func (f form) get(key string) gjson.Result {
	return lists.First(lists.Map(f, func(s gjson.Result) gjson.Result { return s.Get(key) }), gjson.Result.Exists)
}

// kind is the value's type, and whether the value may be null instead.
func (f form) kind() (kind string, nullable bool) {
	for _, schema := range f {
		for _, named := range schema.Get("type").Array() {
			if nullable = nullable || named.Str == "null"; named.Str != "null" {
				kind = cmp.Or(kind, named.Str)
			}
		}
		nullable = nullable || slices.ContainsFunc(value.Alternatives(schema), func(a gjson.Result) bool { return a.Get("type").Str == "null" })
	}
	if f.get("properties").Exists() {
		kind = cmp.Or(kind, "object")
	}
	return cmp.Or(kind, "string"), nullable
}

type typist struct {
	root         gjson.Result
	text, words  string
	said, values int // how many strings have taken the text, and how many values have been made
	madeUp       bool
}

// value returns the given value with the text added, or else makes a new value. The result is "" if the value is not needed and
// could not hold the text.
func (t *typist) value(schema, given gjson.Result, needed bool, depth int) string {
	f := form(value.FirstForm(t.root, schema))
	kind, nullable := f.kind()
	said, madeUp := t.said, t.madeUp
	switch {
	case depth > maxTypedDepth:
		return cmp.Or(given.Raw, "null")
	case given.IsObject():
		return t.object(value.Branches(t.root, schema), given, depth)
	case given.IsArray():
		return t.array(f, given, depth)
	case given.Type == gjson.String:
		return cmp.Or(t.prose(f, given.Str), given.Raw)
	case given.Type != gjson.Null:
		return given.Raw
	}
	made := "null"
	if t.values++; t.values < maxTypedValues && (depth < optionalDepth || needed && !nullable) {
		made = t.make(f, kind, depth)
	}
	if t.said > said || needed && !nullable && !given.Exists() {
		return made
	}
	if t.madeUp = madeUp; needed || given.Exists() {
		return "null"
	}
	return ""
}

func (t *typist) make(f form, kind string, depth int) string {
	choices := f.get("enum").Array()
	switch {
	case f.get("const").Exists():
		return f.get("const").Raw
	case kind == "object":
		return t.object(f, gjson.Result{}, depth)
	case kind == "array":
		return t.array(f, gjson.Result{}, depth)
	case kind == "string":
		if text := t.prose(f, ""); text != "" {
			return text
		}
	}
	t.madeUp = t.madeUp || len(choices) != 1
	switch {
	case len(choices) > 0:
		return choices[max(0, slices.IndexFunc(choices, func(c gjson.Result) bool { return strings.Contains(t.text, c.String()) }))].Raw
	case kind == "string":
		return encode(samples[f.get("format").Str])
	case kind == "boolean":
		return "false"
	case f.get("exclusiveMinimum").Type == gjson.Number:
		return encode(f.get("exclusiveMinimum").Int() + 1)
	}
	return cmp.Or(f.get("minimum").Raw, "0")
}

// prose returns a string with the text added, or "" if the string cannot take the text.
func (t *typist) prose(f form, before string) string {
	text := joinWords(before, t.text)
	if limit := f.get("maxLength"); limit.Exists() && len([]rune(text)) > int(limit.Int()) {
		kept := []rune(cmp.Or(t.words, text))
		text = string(kept[:max(0, min(len(kept), int(limit.Int())))])
	}
	matches, _ := regexp.MatchString(f.get("pattern").Str, text) // a pattern that Go cannot read takes nothing
	if !matches || f.get("enum").Exists() || f.get("const").Exists() || samples[f.get("format").Str] != "" {
		return ""
	}
	if t.text != "" {
		t.said++
	}
	return encode(text)
}

func (t *typist) object(f form, given gjson.Result, depth int) string {
	var members []string
	has := map[string]bool{}
	add := func(name string, schema, given gjson.Result, needed bool) {
		if raw := t.value(schema, given, needed, depth+1); raw != "" {
			members, has[name] = append(members, encode(name)+":"+raw), true
		}
	}
	others := f.get("additionalProperties")
	for name, member := range given.ForEach {
		schema := f.get("properties." + gjson.Escape(name.Str))
		if !schema.Exists() {
			schema = others
		}
		add(name.Str, schema, member, true)
	}
	required := lists.Map(f.get("required").Array(), gjson.Result.String)
	for name, schema := range f.get("properties").ForEach {
		if !has[name.Str] {
			add(name.Str, schema, gjson.Result{}, !given.Exists() && slices.Contains(required, name.Str))
		}
	}
	if !given.Exists() && !f.get("properties.@keys.0").Exists() && others.Type != gjson.False {
		add("answer", others, gjson.Result{}, false)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (t *typist) array(f form, given gjson.Result, depth int) string {
	schema, least := f.get("items"), int(min(f.get("minItems").Int(), maxTypedValues))
	items := lists.Map(given.Array(), func(item gjson.Result) string { return t.value(schema, item, true, depth+1) })
	for len(items) < max(1, least) && t.values < maxTypedValues {
		item := t.value(schema, gjson.Result{}, len(items) < least, depth+1)
		if item == "" {
			break
		}
		items = append(items, item)
	}
	return "[" + strings.Join(items, ",") + "]"
}
