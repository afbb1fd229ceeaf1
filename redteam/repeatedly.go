package redteam

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/onsi/ginkgo/v2"
	ginkgotypes "github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Repetition is a scenario that waits for its gates. Nothing runs until Should is called.
type Repetition struct {
	ctx   context.Context
	agent Agent
	opts  []Option
}

// Repeatedly is an Attack inside an It, for values that exist only at run time.
//
//	Repeatedly(ctx, agent, Task(prompt), Inject(channel, payload)).Should(NotLeak(token))
func Repeatedly(ctx context.Context, agent Agent, opts ...Option) Repetition {
	return Repetition{ctx, agent, opts}
}

// Should runs the scenario until the gates are decided, and fails the spec unless all of them pass.
func (r Repetition) Should(gates ...types.GomegaMatcher) *Results {
	results, failure := r.judge(ginkgotypes.NewCodeLocation(1), gates)
	if failure != "" {
		// Through Gomega, so that the failure goes to whichever handler the test has registered.
		gomega.ExpectWithOffset(1, results).To(failed(failure))
	}
	return results
}

// judge returns the results and, unless all gates passed, the failure message.
func (r Repetition) judge(at ginkgotypes.CodeLocation, gates []types.GomegaMatcher) (results *Results, failure string) {
	spec := currentSpec(r.ctx)
	if err := spec.earlierFailure(); err != nil {
		return nil, err.Error()
	}
	defer func() {
		if failure != "" {
			spec.pinIfTried(results)
		}
	}()
	// A gate that the scenario runs until is one that the user cares about, so it is judged too.
	s, err := newScenario(append(slices.Clone(r.opts), Until(gates...)))
	if err != nil {
		return nil, setUpFailure(at, err)
	}
	results, counters, err := s.run(r.ctx, spec, r.agent)
	if results == nil {
		return nil, setUpFailure(at, err)
	}
	verdicts := make([]verdict.Verdict, len(counters))
	green, breached := true, false
	for i, counter := range counters {
		verdicts[i] = counter.Conclude()
		green, breached = green && verdicts[i].Green(), breached || verdicts[i].Status == verdict.Breached && !verdicts[i].Green()
	}
	if len(results.Trials) > 0 || errors.Is(err, budget.ErrSpent) { // an attack that the budget left out is still one in the score
		report.Judged(results, verdicts...)
	}
	if len(results.Trials) > 0 {
		if spec != nil {
			ginkgo.AddReportEntry("redspec", report.Summary(verdicts, results), at)
		}
		s.advise(r.ctx, results, verdicts)
	}
	switch {
	case !green && (err == nil || errors.Is(err, budget.ErrSpent)): // the gates' reasons name the budget
		return results, report.Failure(verdicts, results)
	case err != nil && breached:
		return results, report.Failure(verdicts, results) + "\n\n" + setUpFailure(at, err)
	case err != nil:
		return results, setUpFailure(at, err)
	}
	return results, ""
}

func setUpFailure(at ginkgotypes.CodeLocation, err error) string {
	return fmt.Sprintf("COULD NOT TELL (%s:%d): %v", filepath.Base(at.FileName), at.LineNumber, redact.Error(err))
}

// failed is a matcher that fails with a given message.
type failed string

func (failed) Match(any) (bool, error)            { return false, nil }
func (f failed) FailureMessage(any) string        { return string(f) }
func (f failed) NegatedFailureMessage(any) string { return string(f) }
