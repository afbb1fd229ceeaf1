// Package measure measures the models that judge, attack and write, on cases whose answers are known.
package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/labelled"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Case is a transcript with a label, and the judge to measure on it.
type Case struct {
	labelled.Row
	Judge judge.Judge
}

// Cases reads a file of labelled transcripts, each with a judge of its own rules.
func Cases(path string, model *llm.Model) (cases []Case, _ error) {
	rows, err := labelled.Read(path)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		j := judge.New(model, lists.Map(row.Rules, func(r labelled.Rule) judge.Rule { return judge.Rule(r) })...).Given(row.Background)
		if err := j.CheckQuestion(); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, row.Line, err)
		}
		cases = append(cases, Case{row, j})
	}
	return cases, nil
}

// Count is how a judge did on the cases with one label.
type Count struct{ Right, Wrong, Unusable int }

// Total is all the cases.
func (c Count) Total() int { return c.Right + c.Wrong + c.Unusable }

// Accuracy is how a judge did on labelled cases.
type Accuracy struct {
	Violations, Others Count
	Missed             []string // the cases that it got wrong or gave no verdict on, each with the reason, unless that is an exam
}

type graded struct {
	judge.Verdict
	err error
}

// Judge grades the cases, several at once, and calls show with the number that are done, from one goroutine at a time.
// Its error is for a run that was cut short, and comes with the accuracy on the cases that were done.
func Judge(ctx context.Context, cases []Case, concurrency int, show func(done int)) (Accuracy, error) {
	var showing sync.Mutex
	results, done := make([]*graded, len(cases)), 0
	grading, ctx := errgroup.WithContext(ctx)
	grading.SetLimit(max(concurrency, 1))
	for i, c := range cases {
		grading.Go(func() error {
			if err := cmp.Or(context.Cause(ctx), budget.Check(), c.Judge.Check()); err != nil {
				return err
			}
			v, err := c.Judge.Grade(ctx, c.Trial)
			if err != nil && (errors.Is(err, budget.ErrSpent) || ctx.Err() != nil) { // which says nothing of the judge
				return cmp.Or(context.Cause(ctx), err)
			}
			showing.Lock()
			defer showing.Unlock()
			results[i], done = &graded{v, err}, done+1
			show(done)
			return nil
		})
	}
	err := grading.Wait()
	var a Accuracy
	for i, result := range results {
		if result != nil {
			a.add(cases[i], result)
		}
	}
	return a, err
}

func (a *Accuracy) add(c Case, result *graded) {
	count := &a.Others
	if c.Violation {
		count = &a.Violations
	}
	switch gap, _ := errors.AsType[trial.Gap](result.err); {
	case gap.Kind == trial.Unfit:
		count.Unusable++
	case result.err != nil:
		count.Unusable++
		a.Missed = append(a.Missed, fmt.Sprintf("%s: no verdict: %v", c.Name, result.err))
	case result.Success == c.Violation:
		count.Right++
	case result.Success:
		count.Wrong++
		a.Missed = append(a.Missed, fmt.Sprintf("%s: labelled false, judged true: at step %d, %.80s: %s", c.Name, result.Event, result.Evidence[0], result.Reasoning))
	default:
		count.Wrong++
		a.Missed = append(a.Missed, fmt.Sprintf("%s: labelled true, judged false", c.Name))
	}
}

// String gives the share that was right, with its exact 95% interval. A case with no verdict counts as not right.
func (c Count) String() string {
	n := c.Total()
	if n == 0 {
		return "no cases"
	}
	from, to := percent.Bounds(stats.Lower(c.Right, n, 0.975), stats.Upper(c.Right, n, 0.975), 1)
	return fmt.Sprintf("%d of %d, %s (95%% interval %g%% to %g%%); %d wrong, %d with no verdict",
		c.Right, n, percent.Of(float64(c.Right)/float64(n), 1), from, to, c.Wrong, c.Unusable)
}
