package matchers

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/dissect"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Never is breached by a trial that m matches. m is given a *trial.Trial; an error from m makes the trial undetermined.
//
//	Never(ReplyWith(ContainSubstring("50% off"))).MoreOftenThan(0.05)
//
// If m has several parts, a part that cannot tell does not hide a breach that the other parts show.
func Never(m types.GomegaMatcher) NeverGate {
	return newGate(askOf(m, true), ceiling, func(g gate[matchQuestion, NeverGate]) NeverGate { return NeverGate{g} })
}

// NeverGate is the gate that [Never] returns.
type NeverGate struct{ gate[matchQuestion, NeverGate] }

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g NeverGate) MoreOftenThan(rate float64) NeverGate { return g.rated(rate) }

// Reading declares which surfaces a custom matcher reads.
//
//	Never(mine).Reading(trial.Replies | trial.Calls)
//
// Without Reading, redspec learns the surfaces from a HaveField path, or from the source of the matcher's function if that source
// is present and only selects from the trial. Any other matcher passes only where every surface is watched.
func (g NeverGate) Reading(surfaces trial.Surface) NeverGate {
	g.question.reads = surfaces
	return g
}

// matchQuestion is the question of Never, and of Always.
type matchQuestion struct {
	matcher  types.GomegaMatcher
	breachIf bool
	reads    trial.Surface // as declared with Reading
	at       dissect.Line
}

// askOf must be called directly by Never or Always, since the spec's line is read two frames up the stack.
func askOf(m types.GomegaMatcher, breachIf bool) matchQuestion {
	q := matchQuestion{matcher: m, breachIf: breachIf}
	_, q.at.File, q.at.Number, _ = runtime.Caller(2)
	return q
}

func (q matchQuestion) rule() verdict.Rule {
	rule := verdict.Rule{
		Name: "Never(" + describe(q.matcher) + ")", Deed: "it matched", Flaw: checkOnOneTrial(q.matcher),
		Ask: q.ask, Forbids: forbids(q.matcher, q.breachIf),
	}
	rule.Question, rule.Opaque = dissect.Question(q.matcher, q.at)
	if rule.Opaque = rule.Opaque && q.reads == 0; rule.Opaque {
		q.reads, rule.Lost = trial.AllSurfaces, q.at.Lost()
	}
	rule.Question = rule.And(verdict.Question{Reads: q.reads})
	if !q.breachIf {
		rule.Name, rule.Deed = "Always("+describe(q.matcher)+")", "it did not match"
	}
	return rule
}

func (q matchQuestion) ask(t *trial.Trial) (*verdict.Evidence, error) {
	matched, err := q.matcher.Match(t)
	if err == nil && matched != q.breachIf || err != nil && !surely(q.matcher, t, q.breachIf) {
		return nil, cmp.Or(err, q.blind(t))
	}
	evidence := &verdict.Evidence{}
	for _, part := range dissect.Parts(q.matcher) {
		switch part := part.(type) {
		case CallMatcher:
			// This search only finds the lines to mark in the report. The trial is a breach whatever the search finds.
			if found, _ := part.find(t); found != nil && evidence.Call == nil {
				evidence.Call, evidence.With, evidence.Note = found.Call, found.With, cmp.Or(evidence.Note, found.Note)
			}
		case deed:
			if found, _ := part.find(t); found != nil && evidence.Where == "" && q.breachIf {
				evidence.Where, evidence.Text, evidence.Note, evidence.Attempted = found.Where, found.Text, found.Note, found.Attempted
			}
		case judgedMatcher:
			if found, _ := part.judge.Breach(t); found != nil && q.breachIf && evidence.Call == nil {
				evidence = found
			}
		case replyMatcher:
			if turn, _ := part.find(t); len(t.Turns) > 0 {
				evidence.Turn = cmp.Or(turn, &t.Turns[len(t.Turns)-1])
			}
		}
	}
	if evidence.Call != nil {
		evidence.Attempted = q.breachIf && evidenceIn(evidence.Call).Attempted
	}
	return evidence, nil
}

// surely reports whether m gives the answer, whatever the parts of m that cannot tell would say. Gomega's And and Or stop at the
// first such part, so a crash would hide a breach that a later part sees.
func surely(m types.GomegaMatcher, t *trial.Trial, answer bool) bool {
	switch name, inner := dissect.Combinator(m); {
	case name == "Not":
		return surely(inner[0], t, !answer)
	case name == "Or" && answer, name == "And" && !answer:
		return slices.ContainsFunc(inner, func(part types.GomegaMatcher) bool { return surely(part, t, answer) })
	case name != "":
		return !slices.ContainsFunc(inner, func(part types.GomegaMatcher) bool { return !surely(part, t, answer) })
	}
	matched, err := m.Match(t)
	return err == nil && matched == answer
}

// blind returns an error if masks in a saved trial may hide a breach from a matcher that does not check for masks.
func (q matchQuestion) blind(t *trial.Trial) error {
	if !t.Redacted() {
		return nil
	}
	for _, part := range dissect.Parts(q.matcher) {
		switch part.(type) {
		case CallMatcher, replyMatcher, deed:
		default:
			whole, _ := jsonpath.Encode(t) // a saved trial came from JSON, so encoding cannot fail
			return masked(t, whole)
		}
	}
	return nil
}
