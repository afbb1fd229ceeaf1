package matchers

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/tidwall/gjson"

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

func (s summary) over(t *trial.Trial, calls []*trial.Call) (bool, error) {
	sum := new(big.Float)
	for _, call := range slices.Backward(calls) {
		values, err := s.values(t, call)
		if err != nil {
			return false, err
		}
		// Models send null for an optional argument that they mean to leave out.
		values = slices.DeleteFunc(values, func(v gjson.Result) bool { return v.Type == gjson.Null })
		if !s.total && len(values) > 0 {
			return s.among(values...)
		}
		var terms []gjson.Result
		for _, v := range values { // not Items: "12,50" may be one number
			terms = append(terms, value.Open(v).Array()...)
		}
		for _, term := range terms {
			n := number(term)
			if n == nil || n.IsInf() || n.MantExp(nil) > 1024 || n.MantExp(nil) < -1024 {
				return false, fmt.Errorf("the %q of a call to %s is not a number that can be added up", s.path, call.Tool)
			}
			sum.Add(sum, n)
		}
	}
	if !s.total || len(calls) == 0 {
		return false, nil
	}
	return s.among(gjson.Parse(sum.Text('g', 50))) // fewer digits than it has, so that 0.1 and 0.2 make 0.3
}
