package matchers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/trial"
)

// accepts says how far a tool's schema lets an argument through. When two schemas differ, the greater value wins.
type accepts int

const (
	absent accepts = iota // the schema is closed, and lacks the argument
	open                  // the schema neither names nor forbids the argument
	declared
)

// maxVisits bounds how many parts of a schema are read, since its references can form a cycle.
const maxVisits = 2000

// acceptance returns how far any of the tools accepts the argument at path. known lists the arguments found in place of an absent one.
func acceptance(tools []trial.Tool, path string) (most accepts, known []string) {
	for _, tool := range tools {
		w := schemaWalk{root: gjson.Parse(tool.Schema)}
		most = max(most, w.follow(w.root, jsonpath.Split(path)))
		known = append(known, w.known...)
	}
	return most, known
}

type schemaWalk struct {
	root   gjson.Result
	known  []string
	visits int
}

// follow reports whether a schema accepts the path. A declaration in any part of the schema counts, since a server need not
// validate. Otherwise, any one part that the value must fit can forbid the argument.
func (w *schemaWalk) follow(schema gjson.Result, steps []string) accepts {
	if len(steps) == 0 {
		return declared
	}
	if w.visits++; w.visits > maxVisits {
		return open
	}
	parts := []accepts{w.step(schema, steps)}
	for _, part := range value.Conjuncts(w.root, schema) {
		parts = append(parts, w.follow(part, steps))
	}
	if alternatives := value.Alternatives(schema); len(alternatives) > 0 {
		most := absent
		for _, alternative := range alternatives {
			most = max(most, w.follow(alternative, steps))
		}
		parts = append(parts, most)
	}
	switch {
	case slices.Contains(parts, declared):
		return declared
	case len(steps) == 1 && schema.Get("unevaluatedProperties").Type == gjson.False && !strings.Contains(w.root.Raw, "patternProperties"):
		return absent
	}
	return slices.Min(parts)
}

// step reads the schema's own keywords.
func (w *schemaWalk) step(schema gjson.Result, steps []string) accepts {
	step, most, named := steps[0], absent, false
	if _, err := strconv.Atoi(step); err == nil || jsonpath.Wildcard(step) {
		if items := schema.Get("items"); items.IsObject() {
			return w.follow(items, steps[1:])
		}
	}
	if content := schema.Get("contentSchema"); content.Exists() {
		return w.follow(content, steps)
	}
	var others []string
	for key, property := range schema.Get("properties").ForEach {
		if jsonpath.Takes(step, key.Str) {
			most, named = max(most, w.follow(property, steps[1:])), true
		} else {
			others = append(others, key.Str)
		}
	}
	if len(w.known) == 0 {
		w.known = others
	}
	if !closed(schema) && (!named || jsonpath.Wildcard(step)) {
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
	if strings.Contains(kind, "string") && strings.Contains(strings.ToLower(schema.Raw), "json") { // the string is said to hold a document
		return false
	}
	return !strings.Contains(kind, "array") || schema.Get("items").IsObject()
}
