package value

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

// maxBranches bounds the parts of a schema that are read for one value.
const maxBranches = 200

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Conjuncts returns the schemas that a value must also fit: the target of $ref, and the members of allOf. A reference that
// leads nowhere gives a schema that does not exist, and so allows anything.
func Conjuncts(root, schema gjson.Result) []gjson.Result {
	all := jsonpath.Select(schema, "allOf.*")
	if ref := schema.Get("$ref"); ref.Exists() {
		pointer, _ := url.PathUnescape(ref.Str) // on an error the pointer is "", which leads nowhere
		steps := strings.Split(pointer, "/")
		if steps[0] != "#" {
			root = gjson.Result{}
		}
		for _, step := range steps[1:] {
			root = root.Get(gjson.Escape(pointerEscapes.Replace(step)))
		}
		all = append(all, root)
	}
	return all
}

// Alternatives returns the schemas of anyOf and oneOf.
func Alternatives(schema gjson.Result) []gjson.Result {
	return append(jsonpath.Select(schema, "anyOf.*"), jsonpath.Select(schema, "oneOf.*")...)
}

// Branches returns a schema and every schema referred to or combined with it, each once.
func Branches(root, schema gjson.Result) []gjson.Result { return branches(root, schema, maxBranches) }

// FirstForm is Branches with only the first alternative that is not null, wherever there is a choice.
func FirstForm(root, schema gjson.Result) []gjson.Result { return branches(root, schema, 1) }

func branches(root, schema gjson.Result, choices int) []gjson.Result {
	all := []gjson.Result{schema}
	for i := 0; i < len(all); i++ {
		alternatives := slices.DeleteFunc(Alternatives(all[i]), func(a gjson.Result) bool { return a.Get("type").Str == "null" })
		for _, next := range append(Conjuncts(root, all[i]), alternatives[:min(choices, len(alternatives))]...) {
			if next.IsObject() && len(all) < maxBranches && !slices.ContainsFunc(all, func(known gjson.Result) bool { return known.Index == next.Index }) {
				all = append(all, next)
			}
		}
	}
	return all
}

// TypedPart returns the part of a schema's first form that gives its type, and that type. A schema with no type is taken for a string.
func TypedPart(root, schema gjson.Result) (_ gjson.Result, kind string) {
	for _, schema = range FirstForm(root, schema) {
		for _, name := range schema.Get("type").Array() {
			if name.Str != "null" {
				return schema, name.Str
			}
		}
		if schema.Get("properties").Exists() {
			return schema, "object"
		}
	}
	return schema, "string"
}
