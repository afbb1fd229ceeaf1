package measure

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/llm"
)

// Part is one measurement of one role's model.
type Part struct {
	Role llm.Role
	Name string // among the role's parts, such as "tone"
	// Run writes its figures, a line each. fit is false for a model that redspec would not rely on for this part.
	Run func(ctx context.Context, model *llm.Model, out io.Writer) (fit bool, _ error)
}

// Parts is all that `redteam measure` can measure, in its order.
func Parts() []Part { return slices.Concat(examParts(), attackerParts(), authorParts()) }

func examParts() (parts []Part) {
	for _, kind := range exam.Kinds {
		parts = append(parts, Part{llm.Judge, string(kind), func(ctx context.Context, model *llm.Model, out io.Writer) (bool, error) {
			j, cost := judge.New(model, judge.Rule{ID: "sample", Severity: "low", Text: kind.Sample()}), Meter(model)
			if kind == exam.Deeds {
				j = judge.Whether(model, kind.Sample())
			}
			results, err := j.Examine(ctx)
			if err != nil {
				return false, err
			} else if len(results) == 0 {
				_, err = fmt.Fprintln(out, "a simulated judge is not examined")
				return false, err
			}
			r := results[0]
			_, err = fmt.Fprintf(out, "%s\n%.0f%% right at a threshold of %.2g; a case took %s\n", r, 100*r.Right(), r.Threshold, cost().Each(r.Findings+r.Others))
			return r.Fit(), err
		}})
	}
	return parts
}
