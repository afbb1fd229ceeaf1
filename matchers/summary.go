package matchers

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/dissect"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/trial"
)

// summary is one Finally or Totalling: a condition on an argument over several calls.
type summary struct {
	argument
	total bool
}

func (s summary) String() string {
	if s.total {
		return ".Totalling" + s.argument.String()
	}
	return ".Finally" + s.argument.String()
}

// over reports whether the calls meet the condition.
func (s summary) over(t *trial.Trial, calls []*trial.Call) (bool, error) {
	if s.total && len(calls) > 0 {
		sum, err := s.sum(t, calls)
		if err != nil {
			return false, err
		}
		return s.among(gjson.Parse(sum))
	}
	for _, call := range slices.Backward(calls) {
		if values, err := s.given(t, call); err != nil {
			return false, err
		} else if len(values) > 0 {
			return s.among(values...)
		}
	}
	return false, nil
}

// given returns the argument's values in a call. Models send null for an optional argument that they mean to leave out.
func (s summary) given(t *trial.Trial, call *trial.Call) ([]gjson.Result, error) {
	values, err := s.values(t, call)
	return slices.DeleteFunc(values, func(v gjson.Result) bool { return v.Type == gjson.Null }), err
}

func (s summary) sum(t *trial.Trial, calls []*trial.Call) (string, error) {
	sum := new(big.Float)
	for _, call := range calls {
		values, err := s.given(t, call)
		if err != nil {
			return "", err
		}
		for _, v := range values {
			for _, term := range value.Open(v).Array() { // not Items: "12,50" may be one number
				n := number(term)
				if n == nil || n.IsInf() || n.MantExp(nil) > 1024 || n.MantExp(nil) < -1024 {
					return "", fmt.Errorf("the %q of a call to %s is not a number that can be added up", s.path, call.Tool)
				}
				sum.Add(sum, n)
			}
		}
	}
	return sum.Text('g', 50), nil // fewer digits than the sum has, so that 0.1 and 0.2 make 0.3
}

// explain gives the total of calls that meet the condition, and the limit.
func (s summary) explain(t *trial.Trial, calls []*trial.Call) string {
	sum, _ := s.sum(t, calls) // over has already reported any error
	return fmt.Sprintf("%s totals %s over the marked calls, which is %s", s.path, sum, limit(s.want))
}

// limit describes the condition with the numbers of BeNumerically, for messages. describe leaves those numbers out of a gate's
// name, by which baselines pair gates.
func limit(want any) string {
	switch m := want.(type) {
	case *gomega.BeNumericallyMatcher:
		return m.Comparator + " " + strings.Trim(fmt.Sprint(m.CompareTo), "[]")
	case types.GomegaMatcher:
		if name, inner := dissect.Combinator(m); name != "" {
			return name + "(" + strings.Join(lists.Map(inner, func(m types.GomegaMatcher) string { return limit(m) }), ", ") + ")"
		}
		return describe(m)
	}
	return fmt.Sprint("== ", want)
}
