package jsonpath_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

func TestSelectGivesValuesWithTheirOffsets(t *testing.T) {
	const doc = ` {"a.b": 1, "rows": [ {"to": "x"}, {"to": "y", "TO" : "z"} ], "n": null}`
	for path, want := range map[string][]string{
		`a\.b`: {"1"}, "rows.0.to": {`"x"`}, "rows.#.to": {`"x"`, `"y"`, `"z"`}, "n": {"null"},
		"rows.2": nil, "n.n": nil, "a.b": nil, "rows.to": nil,
	} {
		var got []string
		for _, v := range jsonpath.Select(gjson.Parse(doc), path) {
			got = append(got, doc[v.Index:v.Index+len(v.Raw)])
		}
		NewWithT(t).Expect(got).To(Equal(want), path)
	}
}

func ExampleLeaves() {
	jsonpath.Leaves(gjson.Parse(`{"id":12,"notes":[{"text":"hi"}]}`), func(path string, leaf gjson.Result) {
		fmt.Println(path, leaf.Raw)
	})
	// Output:
	// id 12
	// notes.*.text "hi"
}
