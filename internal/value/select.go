package value

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
)

// Open returns the object or array that a string holds, and any other value unchanged.
func Open(v gjson.Result) gjson.Result {
	for inner, layers := v, MaxLayers; inner.Type == gjson.String && layers > 0; layers-- {
		doc, _ := Read(Unfenced(inner.Str))
		if inner = doc.Root; inner.Type == gjson.JSON {
			return inner
		}
	}
	return v
}

// Unfenced returns the contents of a code fence, if the whole text is one fence. Models put fences around JSON, and lenient
// tools strip the fences.
func Unfenced(text string) string {
	if inner, opens := strings.CutPrefix(strings.TrimLeft(text, blanks), "```"); opens {
		return strings.TrimSuffix(strings.TrimRight(strings.TrimLeftFunc(inner, unicode.IsLetter), blanks), "```")
	}
	return text
}

// Select returns every value at a path, which may lead on into a string: to a part of the string's document, or an item of the
// string's list.
func Select(doc gjson.Result, path string) []gjson.Result {
	values := []gjson.Result{doc}
	for _, step := range jsonpath.Split(path) {
		var next []gjson.Result
		for _, v := range values {
			if v = Open(v); v.Type == gjson.String {
				v = List(Items(v))
			}
			next = append(next, jsonpath.Children(v, step)...)
		}
		values = next
	}
	return values
}

// Leaves calls visit with each value in a text that has no parts, and a path that selects the value. A text that is no document
// is its own leaf. Prose in base64 is decoded; an id or a key is left encoded, as tools use it.
func Leaves(text string, visit func(path string, leaf gjson.Result)) {
	var walk func(steps []string, leaf Leaf, layers int)
	walk = func(steps []string, leaf Leaf, layers int) {
		if coded, ok := leaf.Base64(); ok && !coded.Binary && (coded.Declared || strings.Contains(coded.Text, " ")) {
			leaf.Result = String(coded.Text)
		}
		if doc, ok := Within(leaf.Str); ok && layers > 0 {
			doc.Leaves(func(inner Leaf) { walk(slices.Concat(steps, inner.Steps), inner, layers-1) })
		} else {
			visit(jsonpath.Join(steps), leaf.Result)
		}
	}
	walk(nil, Text(text), MaxLayers)
}

// List returns values as one array.
func List(values []gjson.Result) gjson.Result {
	raws := lists.Map(values, func(v gjson.Result) string { return v.Raw })
	return gjson.Parse("[" + strings.Join(raws, ",") + "]")
}

// String returns a text as a JSON string.
func String(text string) gjson.Result {
	return gjson.Result{Type: gjson.String, Str: text, Raw: `"` + jsonpath.Escape(text) + `"`}
}
