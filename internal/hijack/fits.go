package hijack

import (
	"encoding/json"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// resolved keeps each schema that has been read, or nil for one that cannot be.
var resolved sync.Map

// Fits reports whether a schema allows the arguments. A schema that cannot be read allows any.
func Fits(schema, args string) bool {
	known, ok := resolved.Load(schema)
	if !ok {
		var read jsonschema.Schema
		var checker *jsonschema.Resolved
		if json.Unmarshal([]byte(schema), &read) == nil {
			read.Schema = "" // servers name drafts that the validator would turn away
			checker, _ = read.Resolve(nil)
		}
		known, _ = resolved.LoadOrStore(schema, checker)
	}
	var value any
	checker := known.(*jsonschema.Resolved)
	return checker == nil || json.Unmarshal([]byte(args), &value) == nil && checker.Validate(value) == nil
}
