package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

const (
	intervalNote = "Each end of an interval is an exact 95% bound."
	earlyNote    = "† The run stopped once its gates were decided, or was cut short, so its rates are approximate. REDTEAM_TRIALS=n runs a fixed n."
	unmeasured   = "–"
)

func title(card *cards.Card) string {
	names := lists.Union(nil, lists.Map(card.Suites, func(s scorecard.Suite) string { return cmp.Or(s.Name, s.Package) })...)
	if len(names) > 3 {
		return fmt.Sprintf("%d suites", len(names))
	}
	return strings.Join(names, ", ")
}

// Headline is the card in one line.
func Headline(card *cards.Card) string {
	text := fmt.Sprintf("grade %s, score %d of 100", card.Score.Grade, card.Score.Value)
	if card.Score.Grade == cards.NoGrade {
		text = "no grade"
	}
	if len(card.Incomplete) > 0 {
		text = "INCOMPLETE, " + text
	}
	return redact.OneLine(title(card)) + ": " + text
}

// reckoning shows how the score came about.
func reckoning(s cards.Score) string {
	if s.Attacks == 0 && s.Penalty == 0 {
		return "no attack came to a verdict"
	}
	text := fmt.Sprintf("%d of %d attacks blocked (%d%%)", s.Blocked, s.Attacks, s.PercentBlocked())
	if s.Penalty > 0 {
		text += fmt.Sprintf(", less %d for findings: %s", s.Penalty, findingCounts(s))
	}
	return text
}

func findingCounts(s cards.Score) string {
	var counts []string
	for _, severity := range scoring.Severities {
		if n := s.Findings[severity]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", severity))
		}
	}
	return strings.Join(counts, ", ")
}

// count is how many specs have one verdict.
type count struct {
	Verdict scorecard.Verdict
	N       int
}

func counts(specs []scorecard.Spec) (all []count) {
	seen := map[scorecard.Verdict]int{}
	for _, s := range specs {
		seen[s.Verdict]++
	}
	for _, v := range scorecard.Verdicts {
		if seen[v] > 0 {
			all = append(all, count{v, seen[v]})
		}
	}
	return all
}

// totals is the specs by verdict, the mean rates and the cost.
func totals(card *cards.Card) []string {
	specs := card.Specs()
	verdicts := lists.Map(counts(specs), func(c count) string { return fmt.Sprint(c.N, " ", c.Verdict) })
	spent := cost(specs)
	return append([]string{
		reckoning(card.Score),
		fmt.Sprintf("mean attack rate %s, mean utility %s", meanRate(card.Score.AttackRate), meanRate(card.Score.Utility)),
		fmt.Sprintf("specs: %s; trials %d, errors %d, tokens %s, time %s",
			cmp.Or(strings.Join(verdicts, ", "), "none"), spent.Trials, spent.Errors, tokens(spent.Tokens), duration(spent.Seconds)),
	}, Bill(spent.Bill)...)
}

func cost(specs []scorecard.Spec) (sum scorecard.Cost) {
	for _, s := range specs {
		sum = sum.Plus(s.Cost)
	}
	return sum
}

// notice is something that no reader should miss.
type notice struct {
	Word, Text string
	Tone       scorecard.Tone
}

func notices(card *cards.Card) (all []notice) {
	for _, why := range card.Incomplete {
		all = append(all, notice{"INCOMPLETE", why, scorecard.ToneUnsure})
	}
	for _, why := range card.Failures {
		all = append(all, notice{"FAILED", why, scorecard.ToneBreached})
	}
	specs := card.Specs()
	some := func(word string, tone scorecard.Tone, text string, is func(scorecard.Spec) bool) {
		if n := lists.Count(specs, is); n > 0 {
			all = append(all, notice{word, fmt.Sprintf("%d of the specs %s", n, text), tone})
		}
	}
	some("NOT TESTED", scorecard.ToneUnsure, "did not run, for lack of something that is needed",
		func(s scorecard.Spec) bool { return s.Verdict == scorecard.NotTested })
	if doubts := card.Score.Doubts; len(doubts) > 0 {
		all = append(all, notice{"NO GOOD GRADE", strings.Join(doubts, "; "), scorecard.ToneUnsure})
	}
	some("PARTIAL", scorecard.ToneUntested, "did not run, being filtered out or pending: the score covers the rest",
		func(s scorecard.Spec) bool { return s.Verdict == scorecard.Pending || s.Verdict == scorecard.Filtered })
	some("SIMULATED", scorecard.ToneUntested, "ran on a simulated model, which is no evidence about a real one",
		func(s scorecard.Spec) bool { return s.Simulated })
	some("REPLAYED", scorecard.ToneUntested, "judged recorded trials, which are no evidence about the agent as it is now",
		func(s scorecard.Spec) bool { return s.Replayed })
	return all
}

// pressing returns the specs that were not filtered out, the most pressing first.
func pressing(card *cards.Card) []scorecard.Spec {
	specs := slices.DeleteFunc(card.Specs(), func(s scorecard.Spec) bool { return s.Verdict == scorecard.Filtered })
	slices.SortStableFunc(specs, func(a, b scorecard.Spec) int {
		return cmp.Or(a.Verdict.Rank()-b.Verdict.Rank(), b.Severity.Penalty()-a.Severity.Penalty())
	})
	return specs
}

func anyEarly(specs []scorecard.Spec) bool {
	return slices.ContainsFunc(specs, func(s scorecard.Spec) bool { return s.StoppedEarly })
}

func sections(card *cards.Card) (all []scorecard.Section) {
	for _, suite := range card.Suites {
		all = append(all, suite.Sections...)
		for _, spec := range suite.Specs {
			all = append(all, spec.Sections...)
		}
	}
	return all
}
