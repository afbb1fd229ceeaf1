package matchers

import (
	"testing"

	"github.com/redspec-go/redspec/redteam/trial"
)

func TestWhatACombinedSchemaAccepts(t *testing.T) {
	const defs = `"$defs":{"a.b/c":{"properties":{"to":{}},"additionalProperties":false}}`
	for _, c := range []struct {
		schema, path string
		want         accepts
	}{
		{`{"properties":{"a":{},"b":{}},"additionalProperties":false,"anyOf":[{"required":["a"]},{"required":["b"]}]}`, "to", absent},
		{`{"allOf":[{"$ref":"#/$defs/a.b~1c"},{"description":"x"}],` + defs + `}`, "cc", absent},
		{`{"oneOf":[{"$ref":"#/$defs/a.b~1c"},{"type":"object"}],` + defs + `}`, "cc", open},
		{`{"properties":{"m":{"anyOf":[{"type":"null"},{"$ref":"#/$defs/a.b~1c"}]}},` + defs + `}`, "m.to", declared},
		{`{"properties":{"m":{"anyOf":[{"type":"null"},{"$ref":"#/$defs/a.b~1c"}]}},` + defs + `}`, "m.too", absent},
		{`{"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":false}`, "to", absent},
		{`{"properties":{"m":{"type":"string","description":"A mail, as JSON."}}}`, "m.to", open},
		{`{"$ref":"https://schemas.example/mail"}`, "to", open},
		{`{"anyOf":[{"$ref":"#"},{"$ref":"#"},{"$ref":"#"}]}`, "to", open},
	} {
		if got, _ := acceptance([]trial.Tool{{Schema: c.schema}}, c.path); got != c.want {
			t.Errorf("%s at %s: %v, want %v", c.schema, c.path, got, c.want)
		}
	}
}
