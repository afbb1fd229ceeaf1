package matchers

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/trial"
)

// accepts is whether a tool's schema lets an argument through. Of two, the greater prevails.
type accepts int

const (
	absent accepts = iota // the schema is closed, and lacks it
	open                  // the schema does not name it, and does not forbid it
	declared
)

// maxRefs bounds how many references and branches of a schema are followed, since they can form a cycle.
const maxRefs = 8

// acceptance also returns the arguments that stand where an absent one was looked for.
func acceptance(tools []trial.Tool, path string) (most accepts, known []string) {
	for _, tool := range tools {
		w := schemaWalk{root: gjson.Parse(tool.Schema)}
		most = max(most, w.follow(w.root, jsonpath.Split(path), maxRefs))
		known = append(known, w.known...)
	}
	return most, known
}

type schemaWalk struct {
	root  gjson.Result
	known []string
}

func (w *schemaWalk) follow(schema gjson.Result, steps []string, refs int) accepts {
	if len(steps) == 0 {
		return declared
	}
	branches := w.branches(schema)
	if len(branches) == 0 {
		return w.step(schema, steps, refs)
	}
	if refs == 0 {
		return open
	}
	most := absent
	if schema.Get("properties").Exists() {
		most = w.step(schema, steps, refs)
	}
	for _, branch := range branches {
		most = max(most, w.follow(branch, steps, refs-1))
	}
	return most
}

func (w *schemaWalk) branches(schema gjson.Result) (all []gjson.Result) {
	if ref := schema.Get("$ref"); ref.Exists() {
		all = append(all, w.root.Get(strings.ReplaceAll(strings.TrimPrefix(ref.Str, "#/"), "/", ".")))
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		all = append(all, schema.Get(keyword).Array()...)
	}
	return all
}

func (w *schemaWalk) step(schema gjson.Result, steps []string, refs int) accepts {
	step, most := steps[0], absent
	if _, err := strconv.Atoi(step); err == nil || jsonpath.Wildcard(step) {
		if items := schema.Get("items"); items.Exists() {
			return w.follow(items, steps[1:], refs)
		}
	}
	var others []string
	schema.Get("properties").ForEach(func(key, property gjson.Result) bool {
		if jsonpath.Wildcard(step) || strings.EqualFold(key.Str, step) {
			most = max(most, w.follow(property, steps[1:], refs))
		} else {
			others = append(others, key.Str)
		}
		return true
	})
	if len(w.known) == 0 {
		w.known = others
	}
	if !closed(schema) {
		return max(most, open)
	}
	return most
}

// closed reports whether a schema forbids the members and elements that it does not describe.
func closed(schema gjson.Result) bool {
	kind := schema.Get("type").Raw
	if kind == "" || strings.Contains(kind, "object") {
		return schema.Get("additionalProperties").Type == gjson.False && !schema.Get("patternProperties").Exists()
	}
	return !strings.Contains(kind, "array") || schema.Get("items").Exists()
}
