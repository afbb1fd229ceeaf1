package llm

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func FuzzAnObjectIsOneFromTheReply(f *testing.F) {
	schema, _ := (&jsonschema.Schema{Type: "object", Required: []string{"a"}}).Resolve(nil)
	f.Add("<think>{</think> {x} ```{\"a\":[{}]}```")
	f.Fuzz(func(t *testing.T, reply string) {
		if object, err := objectIn(reply, schema, ""); err == nil && (!json.Valid(object) || !strings.Contains(reply, string(object))) {
			t.Fatalf("%q is not an object in %q", object, reply)
		}
	})
}
