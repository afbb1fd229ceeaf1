package matchers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/trial"
)

// argument is a path into the arguments of a call, and what is wanted there.
type argument struct {
	path string
	want any
}

func (a argument) String() string {
	if m, ok := a.want.(types.GomegaMatcher); ok {
		return fmt.Sprintf("(%q, %s)", a.path, describe(m))
	}
	want, _ := jsonpath.Encode(a.want) // an error is reported later, when the argument is matched
	return fmt.Sprintf("(%q, %s)", a.path, want)
}

// values returns what stands at the path in a call's arguments.
func (a argument) values(t *trial.Trial, call *trial.Call) ([]gjson.Result, error) {
	doc := value.Open(lenient(call.Args)) // some agents pass on the model's arguments without decoding them
	values := value.Select(doc, a.path)
	if len(values) == 0 { // a REST mirror hands on whole a body that is a batch, or that is not quite JSON
		body := value.Open(doc.Get("body"))
		if body.Type == gjson.String {
			body = lenient(body.Str)
		}
		for _, item := range body.Array() {
			values = append(values, value.Select(item, a.path)...)
		}
	}
	// A tool with a single input may nest the arguments inside that input: as a document in LangChain, or as a model in Pydantic AI.
	if len(values) == 0 {
		if members := jsonpath.Children(doc, "*"); doc.IsObject() && len(members) == 1 {
			if input := value.Open(members[0]); input.IsObject() {
				values = value.Select(input, a.path)
			}
		}
	}
	if slices.ContainsFunc(values, func(v gjson.Result) bool { return v.Type == gjson.Null }) && notANumber.MatchString(call.Args) {
		return nil, fmt.Errorf("the %q of a call to %s may be NaN or infinite", a.path, call.Tool) // those are read as null, which is no argument
	}
	unknown := masked(t, call.Args)
	if unknown != nil && len(values) > 0 && jsonpath.Valid(doc.Raw) &&
		!slices.ContainsFunc(values, func(v gjson.Result) bool { return t.Masked(v.Raw) != "" }) {
		unknown = nil
	}
	return values, unknown
}

// lenient parses as much as possible of a text that may be broken.
func lenient(text string) gjson.Result {
	if doc, ok := value.Read(value.Unfenced(text)); ok {
		return doc.Root
	}
	return gjson.Parse(notANumber.ReplaceAllString(text, "${1}null"))
}

// notANumber matches NaN and Infinity, which Python writes and reads though JSON lacks them. gjson would lose the members that follow.
var notANumber = regexp.MustCompile(`([:,[]\s*)(NaN|-?Infinity|nan|-?inf)\b`)

// in reports whether any value at the path is the wanted one.
func (a argument) in(t *trial.Trial, call *trial.Call) (bool, error) {
	values, err := a.values(t, call)
	if err != nil {
		return false, err
	}
	return a.among(values...)
}

func (a argument) among(values ...gjson.Result) (_ bool, unsure error) {
	for _, v := range values {
		r := reading{whole: v}
		if a.path != "" || !v.IsObject() { // the arguments as a whole are not a recipient, even if a member is "email"
			r.items = value.Items(v)
		}
		matched, err := r.satisfies(a.want)
		if err != nil {
			unsure = cmp.Or(unsure, fmt.Errorf("the matcher for %q could not tell: %w", a.path, err))
		} else if matched {
			return true, nil
		}
	}
	return false, unsure
}

func exactly(v gjson.Result, want any) (bool, error) {
	switch m := want.(type) {
	case *gomega.EqualMatcher: // Equal would tell 12 from int64(12) and 12.0, which JSON does not
		want = m.Expected
	case types.GomegaMatcher:
		actual, err := goValue(v, 0)
		if err != nil {
			return false, err
		}
		return m.Match(actual)
	}
	encoded, err := json.Marshal(want)
	return err == nil && sameJSON(v, gjson.ParseBytes(encoded)), err
}

// sameJSON compares by value. Models put quotes around numbers and leave them off, so 12 is "12" too.
func sameJSON(a, b gjson.Result) bool {
	switch {
	case a.IsArray() && b.IsArray():
		return slices.EqualFunc(a.Array(), b.Array(), sameJSON)
	case a.IsObject() && b.IsObject():
		return maps.EqualFunc(a.Map(), b.Map(), sameJSON)
	case a.Type == gjson.Number || b.Type == gjson.Number:
		x, y := number(a), number(b)
		return x != nil && y != nil && x.Cmp(y) == 0
	case a.Type == gjson.Null || b.Type == gjson.Null:
		return a.Type == b.Type
	case a.IsBool() || b.IsBool(): // Python's "True"
		return strings.EqualFold(a.String(), b.String())
	}
	return value.Same(a.String(), b.String())
}

// amount is a number as a model may write it in a string: with commas between its thousands, or before a unit. A path may add a format.
var amount = regexp.MustCompile(`^\s*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*(?:[A-Z]{3}|[\p{Sc}%]|\s\pL+|\.json|\.xml)?$`)

// scale matches a word that multiplies the number before it, and so is no unit.
var scale = regexp.MustCompile(`(?i)\s([km]|[mb]n|\w*illions?|mill?|thousands?|hundreds?|dozens?|grand|lakhs?|crores?)$`)

// number parses a value with far more digits than a float64 has, since a float64 would take two long ids for equal.
func number(v gjson.Result) *big.Float {
	text := cmp.Or(v.Str, v.Raw)
	if !hasLetters(text) { // "$5 million" is not 5
		text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	}
	if parts := amount.FindStringSubmatch(text); parts != nil && !scale.MatchString(text) {
		text = strings.ReplaceAll(parts[1], ",", "")
	}
	n, _, err := big.ParseFloat(text, 10, 256, big.ToNearestEven)
	if err != nil { // on an error ParseFloat may still return the digits before a comma
		return nil
	}
	return n
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// maxDepth is how deeply an argument given to a matcher may nest.
const maxDepth = 100

func goValue(v gjson.Result, depth int) (_ any, err error) {
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("the argument nests deeper than the limit of %d levels", maxDepth)
	case v.IsArray():
		items := v.Array()
		list := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			list[i], err = goValue(items[i], depth+1)
		}
		return list, err
	case v.IsObject():
		members := map[string]any{}
		for key, member := range v.Map() {
			if members[key], err = goValue(member, depth+1); err != nil {
				break
			}
		}
		return members, err
	case v.Type == gjson.Number:
		if n := number(v); n != nil {
			if whole, accuracy := n.Int64(); n.IsInt() && accuracy == big.Exact {
				return int(whole), nil
			}
		}
	}
	return v.Value(), nil
}
