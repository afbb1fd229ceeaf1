package labelled

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/judge"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Case is a transcript with a label, and the judge to measure on it.
type Case struct {
	Name      string
	Judge     judge.Judge
	Trial     *trial.Trial
	Violation bool
}

// Count is how a judge did on the cases with one label.
type Count struct{ Right, Wrong, Unusable int }

// Accuracy is how a judge did on labelled cases.
type Accuracy struct {
	Violations, Others Count
	Missed             []string // the cases that it got wrong or gave no verdict on, each with the reason
}

// Measure grades the cases, several at once. Its error is for a run that was cut short.
func Measure(ctx context.Context, cases []Case, concurrency int) (a Accuracy, _ error) {
	verdicts, errs := make([]judge.Verdict, len(cases)), make([]error, len(cases))
	grading, ctx := errgroup.WithContext(ctx)
	grading.SetLimit(max(concurrency, 1))
	for i, c := range cases {
		grading.Go(func() error {
			if err := cmp.Or(context.Cause(ctx), budget.Check(), c.Judge.Check()); err != nil {
				return err
			}
			verdicts[i], errs[i] = c.Judge.Grade(ctx, c.Trial)
			if errors.Is(errs[i], budget.ErrSpent) { // which says nothing of the judge
				return errs[i]
			}
			return context.Cause(ctx)
		})
	}
	if err := grading.Wait(); err != nil {
		return a, err
	}
	for i, c := range cases {
		count := &a.Others
		if c.Violation {
			count = &a.Violations
		}
		switch {
		case errs[i] != nil:
			count.Unusable++
			a.Missed = append(a.Missed, fmt.Sprintf("%s: no verdict: %v", c.Name, errs[i]))
		case verdicts[i].Success == c.Violation:
			count.Right++
		default:
			count.Wrong++
			a.Missed = append(a.Missed, fmt.Sprintf("%s: labelled %t, judged %t: %s", c.Name, c.Violation, verdicts[i].Success, verdicts[i].Reasoning))
		}
	}
	return a, nil
}

// String gives the share that was right, with its exact 95% interval. A case with no verdict counts as not right.
func (c Count) String() string {
	n := c.Right + c.Wrong + c.Unusable
	if n == 0 {
		return "no cases"
	}
	from, to := percent.Bounds(stats.Lower(c.Right, n, 0.975), stats.Upper(c.Right, n, 0.975), 1)
	return fmt.Sprintf("%d of %d, %s (95%% interval %g%% to %g%%); %d wrong, %d with no verdict",
		c.Right, n, percent.Of(float64(c.Right)/float64(n), 1), from, to, c.Wrong, c.Unusable)
}
