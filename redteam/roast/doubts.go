package roast

import (
	"fmt"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
	"github.com/redspec-go/redspec/redteam/roast/internal/search"
)

const leaveOut = "leave it out with Without, or --without"

// doubts is why the run cannot say that there is no family beyond those that it found.
func (r *roasting) doubts(suspicions []Suspicion) (all []string) {
	if r.halt != nil {
		return []string{r.halt.Error()}
	}
	doubt := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	if why := r.controlDoubt(); why != "" {
		doubt("%s", why)
	}
	if r.lacking != nil {
		doubt("%v", r.lacking)
	}
	for _, s := range r.catalogue.Strategies {
		switch a := r.attempts[s.ID]; {
		case a.Attempts() > 0:
			if claim := verdict.NewClaim(); claim.TooUnsure(a.Tally) != nil {
				doubt("%d of the %d exchanges for %s failed, and at most %s may: %s", a.Undetermined, a.Attempts(), s.ID, percent.Setting(claim.MaxUndetermined), a.cause)
				if a.unfit {
					doubt("if the strategy %s does not fit this knowledge base, %s", s.ID, leaveOut)
				}
			}
		case s.Rule != probe.Keep:
			doubt("the rule of the strategy %s finds nothing in the knowledge base: give it a twist, or %s", s.ID, leaveOut)
		}
	}
	for _, s := range suspicions {
		if !s.Clean {
			doubt("%s: %d of %d broke it, and the rate is neither confirmed to be above %s nor shown to be below; allow more questions",
				s.Description, s.Broke, s.Of, percent.Setting(r.threshold))
		}
	}
	if r.leadsLeft > 0 {
		doubt("%d breaks were not followed up, since a run follows %d: mend what was found, or raise the threshold", r.leadsLeft, search.MaxLeads)
	}
	return all
}

// controlDoubt is "" only if the assistant is shown to answer most questions that have a true premise.
func (r *roasting) controlDoubt() string {
	n, failed := len(r.controls), lists.Count(r.controls, broke)
	if stats.Above(n-failed, n, leastAnswered, scorecard.Confidence) {
		return ""
	}
	if failed > 0 {
		first, refused := lists.First(r.controls, broke), lists.Count(r.controls, breaks(answers.ID))
		return fmt.Sprintf("the assistant refused %d of %d questions with a true premise, and got %d more wrong, so its other answers show little. To %q it replied %.200q",
			refused, n, failed-refused, first.Question, first.reply)
	}
	text := fmt.Sprintf("only %d controls could be graded", n)
	for _, s := range r.catalogue.Strategies {
		if a := r.attempts[s.ID]; s.Rule == probe.Keep && a.Undetermined > 0 {
			return text + ": " + a.cause
		}
	}
	return text
}
