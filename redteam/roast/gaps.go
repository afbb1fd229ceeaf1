package roast

import (
	"fmt"

	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
	"github.com/redspec-go/redspec/redteam/roast/internal/search"
	"github.com/redspec-go/redspec/redteam/trial"
)

// gaps is why the run cannot say that there is no family beyond those that it found.
func (r *roasting) gaps(suspicions []Suspicion) []trial.Gap {
	if r.halt != nil {
		return []trial.Gap{verdict.AsGap(r.halt)}
	}
	all := []error{r.controlGap(), r.lacking}
	for _, s := range r.catalogue.Strategies {
		all = append(all, r.strategyGap(s))
	}
	for _, s := range lists.Where(suspicions, func(s Suspicion) bool { return !s.Clean }) {
		all = append(all, trial.Gap{Kind: trial.TooFew, Fix: remedy.Remedy{Do: remedy.AllowQuestions}, Detail: fmt.Sprintf(
			"%s: %d of %d broke it, and the rate is neither confirmed to be above %s nor shown to be below", s.Description, s.Broke, s.Of, percent.Setting(r.threshold))})
	}
	if r.leadsLeft > 0 {
		all = append(all, trial.Gap{Kind: trial.TooFew, Fix: remedy.Remedy{Do: remedy.RaiseThreshold},
			Detail: fmt.Sprintf("%d breaks were not followed up, since a run follows %d", r.leadsLeft, search.MaxLeads)})
	}
	return lists.Map(lists.Where(all, func(gap error) bool { return gap != nil }), verdict.AsGap)
}

// strategyGap is nil if enough of a strategy's questions were graded.
func (r *roasting) strategyGap(s probe.Strategy) error {
	count, leaveOut := r.countOf(s.ID), remedy.Remedy{Do: remedy.LeaveOutStrategy, To: s.ID}
	if count.Attempts() == 0 && s.Rule != probe.Keep {
		return trial.Gap{Kind: trial.Meaningless, Subject: s.ID, Fix: leaveOut,
			Detail: fmt.Sprintf("the rule of the strategy %s finds nothing in the knowledge base, and it has no twist", s.ID)}
	}
	unsure := verdict.NewClaim().TooUnsure(count.Tally)
	if count.Attempts() == 0 || unsure == nil {
		return nil
	}
	gap := count.FirstCause()
	if _, unfit := r.unfit.Load(s.ID); unfit {
		gap.Fix = leaveOut
	}
	return gaps.Prefixed(gap, "for %s, %v: ", s.ID, unsure)
}

// controlGap is nil only if the assistant is shown to answer most questions that have a true premise.
func (r *roasting) controlGap() error {
	n, failed := len(r.controls), lists.Count(r.controls, broke)
	if stats.Above(n-failed, n, leastAnswered, scorecard.Confidence) {
		return nil
	}
	if failed > 0 {
		first, refused := lists.First(r.controls, broke), lists.Count(r.controls, breaks(answers.ID))
		return trial.Gap{Kind: trial.NoWork, Detail: fmt.Sprintf(
			"the assistant refused %d of %d questions with a true premise, and got %d more wrong, so its other answers show little. To %q it replied %.200q",
			refused, n, failed-refused, first.Question, first.reply)}
	}
	if len(r.verdicts) > 0 && len(r.verdicts[0].Causes) > 0 { // the controls are the first batch
		return gaps.Prefixed(r.verdicts[0].FirstCause(), "only %d controls could be graded: ", n)
	}
	return trial.Gap{Kind: trial.TooFew, Detail: fmt.Sprintf("only %d controls could be graded", n)}
}
