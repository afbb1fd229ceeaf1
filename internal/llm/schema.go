package llm

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/schema"
)

// replySchema is what a reply must fit.
type replySchema struct {
	*jsonschema.Resolved
	text json.RawMessage
}

// schemas keeps them, since to make one takes longer than all else in a request.
var schemas sync.Map

func schemaOf(reply reflect.Type, choices map[string][]string) (*replySchema, error) {
	key := [2]any{reply, fmt.Sprintf("%q", choices)}
	if known, ok := schemas.Load(key); ok {
		return known.(*replySchema), nil
	}
	inferred, err := schema.For(reply)
	if err != nil {
		return nil, err
	}
	narrow(inferred, "", choices)
	made := &replySchema{}
	if made.Resolved, err = inferred.Resolve(nil); err != nil {
		return nil, err
	}
	sent := schema.Portable(inferred)
	sent.Required = lists.Union(sent.Required, slices.Sorted(maps.Keys(sent.Properties))...) // a strict server takes no optional field
	if made.text, err = json.Marshal(sent); err != nil {
		return nil, err
	}
	schemas.Store(key, made)
	return made, nil
}

func narrow(schema *jsonschema.Schema, name string, choices map[string][]string) {
	for name, property := range schema.Properties {
		narrow(property, name, choices)
	}
	if schema.Items != nil {
		narrow(schema.Items, name, choices)
	}
	for _, choice := range choices[name] {
		if schema.Type == "string" {
			schema.Enum = append(schema.Enum, choice)
		}
	}
}
