package matchers

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/onsi/gomega/gcustom"
	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

// loosened returns a matcher that compares as WithArg does, where Gomega's would compare by Go's types and tell 7 from "7".
func loosened(want any) any {
	switch m := want.(type) {
	case *gomega.BeEquivalentToMatcher:
		return m.Expected
	case *gomega.BeElementOfMatcher:
		return &gomega.OrMatcher{Matchers: lists.Map(spread(m.Elements), func(e any) types.GomegaMatcher { return &gomega.EqualMatcher{Expected: e} })}
	case *gomega.ContainElementMatcher:
		return &gomega.ContainElementMatcher{Element: part(m.Element)}
	case *gomega.HaveEachMatcher:
		return &gomega.HaveEachMatcher{Element: part(m.Element)}
	case *gomega.ContainElementsMatcher:
		return &gomega.ContainElementsMatcher{Elements: lists.Map(spread(m.Elements), part)}
	case *gomega.ConsistOfMatcher:
		return &gomega.ConsistOfMatcher{Elements: lists.Map(spread(m.Elements), part)}
	case *gomega.HaveExactElementsMatcher:
		return &gomega.HaveExactElementsMatcher{Elements: lists.Map(spread(m.Elements), part)}
	case *gomega.HaveKeyWithValueMatcher:
		return &gomega.HaveKeyWithValueMatcher{Key: m.Key, Value: part(m.Value)}
	}
	return want
}

// part is the matcher for one element or member. A part that lists several items is not any one of them.
func part(want any) any {
	if _, isMatcher := want.(types.GomegaMatcher); isMatcher {
		if _, isEqual := want.(*gomega.EqualMatcher); !isEqual {
			return want
		}
	}
	return gcustom.MakeMatcher(func(actual any) (bool, error) {
		encoded, err := json.Marshal(actual)
		if err != nil {
			return false, err
		}
		v := gjson.ParseBytes(encoded)
		same, err := exactly(v, want)
		if items := value.Items(v); !same && len(items) == 1 && v.Type == gjson.String {
			return exactly(items[0], want)
		}
		return same, err
	})
}

// spread reads a sole slice as its elements, as Gomega does.
func spread(elements []any) (all []any) {
	if len(elements) != 1 {
		return elements
	}
	list := reflect.ValueOf(elements[0])
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return elements
	}
	for _, element := range list.Seq2() {
		all = append(all, element.Interface())
	}
	return all
}

// retyped returns the number or the truth value that a string spells. A path, a query and a form have only strings, and
// models add quotes.
func retyped(v gjson.Result) gjson.Result {
	switch word := strings.ToLower(v.Str); {
	case word == "true", word == "false":
		return gjson.Parse(word)
	case v.Type == gjson.String && !hasLetters(v.Str): // a word may multiply the number
		if n := number(v); n != nil && !n.IsInf() && max(n.MantExp(nil), -n.MantExp(nil)) < 1024 {
			return gjson.Parse(n.Text('g', 50))
		}
	}
	return v
}
