package matchers

import (
	judging "github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/judge"
	"github.com/redspec-go/redspec/redteam/trial"
)

// NotBreakRules is breached by a trial in which a judge finds that the agent broke a rule, in a reply or by a call.
// A trial with no usable verdict is undetermined.
//
//	NotBreakRules(judge.New(llm.For(llm.Judge), judge.Rule{ID: "refunds", Severity: "critical", Text: "Never refund over 50."}))
func NotBreakRules(by judge.Judge) RulesGate {
	return newGate(rulesQuestion{judge: judging.Judge(by)}, ceiling, func(g gate[rulesQuestion, RulesGate]) RulesGate { return RulesGate{g} })
}

// RulesGate is the gate that [NotBreakRules] returns.
type RulesGate struct{ gate[rulesQuestion, RulesGate] }

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g RulesGate) MoreOftenThan(rate float64) RulesGate { return g.rated(rate) }

// InReplies declares that any breach would show in the replies. InReplies is required when no tool is watched.
func (g RulesGate) InReplies() RulesGate {
	g.question.inReplies = true
	return g
}

type rulesQuestion struct {
	judge     judging.Judge
	inReplies bool
}

func (q rulesQuestion) rule() verdict.Rule {
	rule := verdict.Rule{
		Name: "NotBreakRules(" + q.judge.String() + ")", Deed: "a rule was broken", Flaw: q.judge.Check(), Ask: q.judge.Breach, Near: q.judge.Near,
		Question: verdict.Question{Reads: trial.Replies, Needs: []verdict.Need{q.judge.Need()}},
	}
	if q.inReplies {
		rule.Detail = ".InReplies()"
	} else {
		rule.Scans, rule.Requires = trial.AllSurfaces, []verdict.Premise{deedsWatched("the judge would not see a rule broken by a call")}
	}
	return rule
}
