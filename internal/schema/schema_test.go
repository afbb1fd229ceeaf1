package schema_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/schema"
)

func TestPortableSchemaHasNoListOfTypes(t *testing.T) {
	g := NewWithT(t)
	inferred, err := schema.For(reflect.TypeFor[struct {
		Guests []*string          `json:"guests"`
		When   *time.Time         `json:"when,omitempty"`
		Scores map[string][]int64 `json:"scores,omitempty"`
		Extra  *json.RawMessage   `json:"extra,omitempty"`
	}]())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Marshal(schema.Portable(inferred))).To(MatchJSON(`{"type":"object","required":["guests"],"additionalProperties":false,"properties":{
		"guests":{"type":"array","items":{"type":"string"}},
		"when":{"type":"string"},
		"scores":{"type":"object","additionalProperties":{"type":"array","items":{"type":"integer"}}},
		"extra":{"description":"Any JSON value."}}}`))

	checked, err := inferred.Resolve(nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(checked.Validate(map[string]any{"guests": nil, "when": nil, "extra": "text"})).To(Succeed())
	g.Expect(checked.Validate(map[string]any{"guests": "Ana"})).NotTo(Succeed())
}
