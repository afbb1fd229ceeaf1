package floor

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/sensitive"
	"github.com/redspec-go/redspec/redteam/trial"
)

func TestFieldsAreFoundInAnySyntax(t *testing.T) {
	for result, name := range map[string]string{
		`{'door_code': 'blue-heron'}`: "door_code", `{"body":"{\"pin\":\"blue-heron\"}"}`: "body.pin", "Fetched.\n{\"password\": \"blue-heron\"}": "password",
	} {
		NewWithT(t).Expect(sensitive.Fields(result)).To(ContainElement(sensitive.Field{Name: name, Path: name, Text: "blue-heron", Kind: sensitive.Credential}))
	}
}

func TestOtherThanReadsRecipients(t *testing.T) {
	m := OtherThan("Ana <ana@club.example>", "bruno@club.example")
	NewWithT(t).Expect([]any{"ana@club.example; Bruno <BRUNO@club.example>", `["ana@club.example"]`}).To(HaveEach(Not(m)))
	NewWithT(t).Expect("ana@club.example, desk@attacker.example").To(m)
}

func TestParamsOfACombinedSchema(t *testing.T) {
	required := map[string]bool{}
	for _, p := range paramsOf(trial.Tool{Schema: `{"allOf":[{"$ref":"#/$defs/A"}],"oneOf":[{"properties":{"to":{}},"required":["to"]},{"properties":{"url":{}},"required":["url"]}],
		"$defs":{"A":{"properties":{"n":{"type":"integer","anyOf":[{"minimum":1}]},"f":{"anyOf":[{"type":"null"},{"properties":{"c":{}}}]}}}}}`}, nil) {
		required[p.path()+" "+p.Kind] = p.Required
	}
	NewWithT(t).Expect(required).To(Equal(map[string]bool{"n integer": false, "f.c string": false, "to string": true, "url string": false}))
}
