package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Judgement is what came of a scenario that ran until the gates were decided.
type Judgement struct {
	Results  *trial.Results    // nil if the run did not begin
	Verdicts []verdict.Verdict // one for each gate in Until, in order
	Err      error             // a fault in the set-up, or a budget that ran out
	Failure  string            // what the spec fails with, or "" if all is green
}

// Judge runs a scenario until the gates are decided, and enters the verdicts in the scorecard. Judge never fails the spec itself.
func Judge(ctx context.Context, at types.CodeLocation, agent harness.Agent, opts ...engine.Option) (j Judgement) {
	if err := currentSpec(ctx).earlierFailure(); err != nil {
		return Judgement{Err: err, Failure: err.Error()}
	}
	r, err := NewRunner(ctx)
	var runs []*engine.Run
	if err == nil {
		runs, err = r.admit(ctx, []engine.Batch{{Agent: agent, Options: append(slices.Clip(opts), engine.Gated)}})
	}
	if err != nil {
		return Judgement{Err: err, Failure: SetUpFailure(at, err)}
	}
	r.execute(ctx, runs, r.Engine.SideBySide)
	run := runs[0]
	j = Judgement{Results: run.Results, Verdicts: run.Decided(), Err: run.Err}
	spent := errors.Is(j.Err, budget.ErrSpent)
	if len(j.Results.Trials) > 0 || spent { // an attack that the budget left out is still one in the score
		sheet.Judged(j.Results, j.Verdicts...)
	}
	if len(j.Results.Trials) > 0 {
		if r.spec != nil {
			ginkgo.AddReportEntry("redspec", render.Summary(j.Verdicts, j.Results), at)
		}
		advise(ctx, run, j.Verdicts)
	}
	r.spec.mind(run, j.Verdicts)

	red := func(v verdict.Verdict) bool { return !v.Green() }
	switch {
	case slices.ContainsFunc(j.Verdicts, red) && (j.Err == nil || spent): // the gates' reasons name the budget
		j.Failure = render.Failure(j.Verdicts, j.Results) + writeRepeats(at, j.Verdicts)
	case j.Err == nil:
		return j
	case slices.ContainsFunc(j.Verdicts, func(v verdict.Verdict) bool { return red(v) && v.Status == verdict.Breached }):
		j.Failure = render.Failure(j.Verdicts, j.Results) + "\n\n" + SetUpFailure(at, j.Err)
	default:
		j.Failure = SetUpFailure(at, j.Err)
	}
	r.spec.pinIfTried(run)
	return j
}

// SetUpFailure words an error as the failure of the spec at a place. If the spec then fails, the scorecard says COULD NOT TELL.
func SetUpFailure(at types.CodeLocation, err error) string {
	Ending(scorecard.CouldNotTell)
	return fmt.Sprintf("%s (%s:%d): %v", scorecard.CouldNotTell, filepath.Base(at.FileName), at.LineNumber, redact.Error(err))
}

// Ending sets the verdict that the running spec gets if it now fails or is skipped: CouldNotTell, NotTested, or the gates' verdict.
func Ending(as scorecard.Verdict) { suite.note(func(c *closing) { c.ending = as }) }

func advise(ctx context.Context, run *engine.Run, verdicts []verdict.Verdict) {
	findings := lists.Where(verdicts, verdict.Verdict.Finding)
	if run.Adviser == nil || len(findings) == 0 || !suite.open.Load() {
		return
	}
	ctx, cancel := beforeTestDeadline(ctx)
	defer cancel()
	advice, err := run.Adviser(ctx, run.Results, findings)
	if err != nil {
		advice.Problem = redact.Error(err).Error()
	}
	sheet.Amend(func(entry *scorecard.Spec) { entry.Advice = advice })
}
