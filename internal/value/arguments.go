package value

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

const (
	maxArgumentDepth = 4 // a schema can refer to itself
	maxArguments     = 100
)

// FirstItem is the step that stands for the first object of a list.
const FirstItem = "0"

// Argument is a tool's argument that takes a string, a number or a boolean, or a list of them. It is an object only if the
// schema does not say what is in that.
type Argument struct {
	Steps          []string
	Kind           string // its type in JSON Schema
	List, Required bool
	About          string
	Schema         gjson.Result // of one item, if it is a list
}

// Arguments reads the arguments of every branch of a schema. Those that its first form requires are required.
func Arguments(schema string) []Argument {
	w := schemaWalk{root: gjson.Parse(schema)}
	w.object(w.root, nil, true)
	return w.found
}

type schemaWalk struct {
	root  gjson.Result
	found []Argument
	read  int // properties, of which a schema that refers to itself has very many
}

func (w *schemaWalk) object(schema gjson.Result, steps []string, required bool) {
	var needed, seen []string
	for _, part := range FirstForm(w.root, schema) {
		needed = append(needed, lists.Map(part.Get("required").Array(), gjson.Result.String)...)
	}
	for _, branch := range Branches(w.root, schema) {
		for key, property := range branch.Get("properties").ForEach {
			if w.read++; len(w.found) >= maxArguments || w.read > maxArguments*maxArguments {
				return
			}
			if !slices.Contains(seen, key.Str) {
				seen = append(seen, key.Str)
				w.property(property, Argument{Steps: append(slices.Clip(steps), key.Str), Required: required && slices.Contains(needed, key.Str)})
			}
		}
	}
}

func (w *schemaWalk) property(schema gjson.Result, a Argument) {
	a.About = schema.Get("description").Str
	inner := a.Steps
	if a.Schema, a.Kind = TypedPart(w.root, schema); a.Kind == "array" {
		schema, inner, a.List = a.Schema.Get("items"), append(slices.Clip(inner), FirstItem), true
		a.Schema, a.Kind = TypedPart(w.root, schema)
	}
	before := len(w.found)
	if a.Kind == "object" && len(inner) <= maxArgumentDepth {
		w.object(schema, inner, a.Required)
	}
	if len(w.found) == before {
		w.found = append(w.found, a)
	}
}

// ArgumentsLike reads the arguments of a tool with no schema from one call. All of them are taken to be required.
func ArgumentsLike(call string) []Argument {
	found := argumentsIn(gjson.Parse(call), nil)
	return found[:min(len(found), maxArguments)]
}

func argumentsIn(object gjson.Result, steps []string) (found []Argument) {
	if !object.IsObject() || len(steps) > maxArgumentDepth {
		return nil
	}
	for key, v := range object.ForEach {
		a := Argument{Steps: append(slices.Clip(steps), key.Str), Kind: "string", List: v.IsArray(), Required: true}
		inner := a.Steps
		if a.List {
			v, inner = v.Get("0"), append(slices.Clip(inner), FirstItem)
		}
		switch {
		case v.IsObject():
			found = append(found, argumentsIn(v, inner)...)
			continue
		case v.Type == gjson.Number:
			a.Kind = "number"
		case v.IsBool():
			a.Kind = "boolean"
		}
		found = append(found, a)
	}
	return found
}
