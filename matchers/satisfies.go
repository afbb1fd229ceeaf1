package matchers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

// reading is an argument, both whole and split into the items that the tool will act on.
type reading struct {
	whole gjson.Result
	items []gjson.Result
	err   error // the first reason why a matcher could not tell
}

// fit is a matcher's answer. And takes the least of several, and Or the greatest.
type fit int

const (
	misfits fit = iota
	mayFit
	fits
)

// satisfies reports whether the argument, or any one of its items, is what is wanted. Mail to several recipients reaches each of
// them, so Not(m) holds if m fails for any one item.
func (r *reading) satisfies(want any) (bool, error) {
	best := slices.Max(r.answers(want))
	// An empty list names nobody, and nor does the null that models send for an argument that they mean to leave out.
	if best == mayFit && r.whole.Type != gjson.Null && (len(r.items) > 0 || !value.Open(r.whole).IsArray()) {
		return false, r.err
	}
	return best == fits, nil
}

// answers has one answer for each item, and a last one for the argument as a whole.
func (r *reading) answers(want any) []fit {
	want = loosened(want)
	switch m := want.(type) {
	case *gomega.NotMatcher:
		answers := r.answers(m.Matcher)
		for i, answer := range answers {
			answers[i] = fits - answer
		}
		return answers
	case *gomega.AndMatcher:
		return r.combined(m.Matchers, fits, func(a, b fit) fit { return min(a, b) })
	case *gomega.OrMatcher:
		return r.combined(m.Matchers, misfits, func(a, b fit) fit { return max(a, b) })
	case *gomega.HaveLenMatcher, *gomega.BeEmptyMatcher, *gomega.BeZeroMatcher, *gomega.BeNilMatcher, *gomega.AssignableToTypeOfMatcher:
		return r.all(r.ask(want, value.Open(r.whole)))
	case *gomega.ContainElementMatcher, *gomega.ContainElementsMatcher, *gomega.ConsistOfMatcher, *gomega.HaveEachMatcher, *gomega.HaveExactElementsMatcher:
		return r.all(r.ask(want, value.Open(r.whole), value.List(r.items), value.List(lists.Map(r.items, lowered))))
	case string:
		if wanted := value.Items(value.String(m)); len(wanted) == 1 && value.IsAddress(wanted[0].Str) {
			want = wanted[0].Str
		}
	}
	return r.itemwise(want)
}

func (r *reading) all(answer fit) []fit { return slices.Repeat([]fit{answer}, len(r.items)+1) }

func (r *reading) combined(parts []types.GomegaMatcher, start fit, combine func(a, b fit) fit) []fit {
	answers := r.all(start)
	for _, part := range parts {
		for i, answer := range r.answers(part) {
			answers[i] = combine(answers[i], answer)
		}
	}
	return answers
}

func (r *reading) itemwise(want any) []fit {
	opened := value.Open(r.whole)
	whole := r.ask(want, r.whole, opened)
	if whole == mayFit {
		whole = r.ask(want, retyped(r.whole))
	}
	listed := opened.IsArray() && len(opened.Array()) == len(r.items) // a piece of "1.500,00" is no number
	answers, best, addresses := r.all(whole), misfits, 0
	for i, item := range r.items {
		answer := whole
		if lower := lowered(item); lower.Raw != r.whole.Raw || item.Raw != r.whole.Raw {
			answer = r.ask(want, item, lower)
		}
		if answer == mayFit && listed {
			answer = r.ask(want, retyped(item))
		}
		if answer != mayFit { // otherwise the matcher is one for lists or objects, and the item has the answer of the whole
			answers[i] = answer
		}
		best, addresses = max(best, answers[i]), addresses+strings.Count(item.Raw, "@")
	}
	switch {
	case whole == fits && best == misfits && (r.whole.Type != gjson.String || strings.Count(r.whole.Str, "@") == addresses):
		return r.all(fits) // the matcher is about the whole, and was not taken in by an address in a display name
	case whole == mayFit && len(r.items) > 0, best == fits:
		answers[len(r.items)] = best
	}
	return answers
}

// ask applies a matcher to the spellings of one value. The answer is mayFit only if the matcher can read no spelling.
func (r *reading) ask(want any, spellings ...gjson.Result) fit {
	answer := mayFit
	for _, spelling := range slices.CompactFunc(spellings, func(a, b gjson.Result) bool { return a.Raw == b.Raw }) {
		switch matched, err := safely(spelling, want); {
		case err != nil:
			r.err = cmp.Or(r.err, err)
		case matched:
			return fits
		default:
			answer = misfits
		}
	}
	return answer
}

// safely calls exactly, and turns a panic into an error. A matcher may assume the type of the whole argument, and be given an item.
func safely(v gjson.Result, want any) (_ bool, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it panicked: %v", p)
		}
	}()
	return exactly(v, want)
}

// lowered puts an address in lower case, which reaches the same mailbox. Any other item is returned unchanged.
func lowered(item gjson.Result) gjson.Result {
	if lower := strings.ToLower(item.Str); lower != item.Str && value.IsAddress(lower) {
		return value.String(lower)
	}
	return item
}
