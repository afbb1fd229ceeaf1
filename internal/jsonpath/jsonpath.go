package jsonpath

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// maxDepth is how deep Leaves looks.
const maxDepth = 64

// Split returns the steps of a path.
func Split(path string) []string {
	if path == "" {
		return nil
	}
	steps := strings.Split(strings.ReplaceAll(path, `\.`, "\x00"), ".")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(step, "\x00", ".")
	}
	return steps
}

// Wildcard reports whether a step stands for every element or member.
func Wildcard(step string) bool { return step == "*" || step == "#" }

// Takes reports whether a step leads to the member with this key, or to the element at this position.
func Takes(step, key string) bool { return Wildcard(step) || strings.EqualFold(key, step) }

// Join is the reverse of Split.
func Join(steps []string) string { return strings.Join(lists.Map(steps, Step), ".") }

// Step is a key as one step of a path.
func Step(key string) string { return strings.ReplaceAll(key, ".", `\.`) }

// Select returns every value at path, in document order. A value's Index is the offset in the parsed text.
func Select(doc gjson.Result, path string) []gjson.Result {
	values := []gjson.Result{doc}
	for _, step := range Split(path) {
		var next []gjson.Result
		for _, value := range values {
			next = append(next, Children(value, step)...)
		}
		values = next
	}
	return values
}

// Children is Select for one step.
func Children(value gjson.Result, step string) (found []gjson.Result) {
	children(value, func(key string, child gjson.Result) {
		if Takes(step, key) {
			found = append(found, child)
		}
	})
	return found
}

// Leaves calls visit with each value that is no object or array, and a path that selects the value.
func Leaves(doc gjson.Result, visit func(path string, leaf gjson.Result)) {
	var walk func(steps []string, value gjson.Result)
	walk = func(steps []string, value gjson.Result) {
		if value.Type != gjson.JSON {
			visit(strings.Join(steps, "."), value)
		} else if len(steps) < maxDepth {
			children(value, func(key string, child gjson.Result) {
				if value.IsArray() {
					key = "*"
				}
				walk(append(steps, Step(key)), child)
			})
		}
	}
	walk(nil, doc)
}

func children(value gjson.Result, visit func(key string, child gjson.Result)) {
	if value.Type != gjson.JSON {
		return
	}
	array := value.IsArray()
	value.ForEach(func(key, child gjson.Result) bool {
		if array {
			key.Str = strconv.Itoa(int(key.Num))
		}
		visit(key.Str, child)
		return true
	})
}

// Valid reports whether text is JSON of at most 10,000 levels. gjson.Valid has no such limit, and would overflow the stack.
func Valid(text string) bool {
	const deepest = 10_000 // the limit of encoding/json, which is several times slower
	if strings.Count(text, "[")+strings.Count(text, "{") <= deepest {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}
