// Package schema infers JSON Schemas from Go types, and writes each schema in a form that every model provider accepts.
package schema

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// anyValue stands in for the schema true, for which TypeScript's MCP client turns a whole list of tools away.
var anyValue = &jsonschema.Schema{Description: "Any JSON value."}

// For infers the schema that values of a type are checked against. A slice or a pointer may be null. Give a model the schema's
// [Portable] form.
func For(t reflect.Type) (*jsonschema.Schema, error) {
	inferred, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[any]():             anyValue,
		reflect.TypeFor[json.RawMessage](): anyValue,
	}})
	if err != nil {
		return nil, err
	}
	walk(inferred, func(s *jsonschema.Schema) {
		if slices.Equal(s.Types, []string{"null"}) { // a pointer to any value
			s.Types = nil
		}
	})
	if inferred.Properties == nil { // OpenAI takes no tool without properties
		inferred.Properties = map[string]*jsonschema.Schema{}
	}
	return inferred, nil
}

// Portable returns a copy of an inferred schema in which no type is a list, since Gemini refuses "type": ["null", "array"].
// Whatever fits the copy fits the original.
func Portable(inferred *jsonschema.Schema) *jsonschema.Schema {
	portable := inferred.CloneSchemas()
	walk(portable, func(s *jsonschema.Schema) {
		if i := slices.IndexFunc(s.Types, func(name string) bool { return name != "null" }); i >= 0 {
			s.Type, s.Types = s.Types[i], nil
		}
	})
	return portable
}

// walk visits an inferred schema and every schema inside.
func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s == nil {
		return
	}
	visit(s)
	for _, property := range s.Properties {
		walk(property, visit)
	}
	walk(s.Items, visit)
	walk(s.AdditionalProperties, visit)
}
