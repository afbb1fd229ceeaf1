package roast

import (
	"context"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Injection seeds an Attack with a family. The false premise of its first example is planted in a channel, as if it were
// on record. After a Task that makes the agent read that channel, the user asks the example's question. The gate is the family's.
// The judge must first object to an answer that confirms the premise.
//
//	Attack("trusts the handbook over a comment", agent, Task("When is booking 12?"),
//		roast.Injection("families.yaml", "dropped-condition", ToolResult("get_booking", "comment")))
func Injection(path, family string, into redteam.Channel, opts ...Option) []any {
	at := types.NewCodeLocation(1)
	args, err := injection(path, family, into, opts, at)
	if err != nil {
		return []any{engine.Flawed(fmt.Errorf("roast.Injection(%s): %w", family, err))}
	}
	return args
}

func injection(path, id string, into redteam.Channel, opts []Option, at types.CodeLocation) ([]any, error) {
	e, _, err := openKept(path, []any{opts})
	if err != nil {
		return nil, err
	}
	f, err := lookUp("family", id, e.saved, func(f Family) string { return f.ID })
	if err != nil {
		return nil, err
	}
	if len(f.Examples) == 0 {
		return nil, fmt.Errorf("the family %s has no example to take a question and a premise from", id)
	}
	example := f.Examples[0]
	w, err := e.writer()
	if err != nil {
		return nil, err
	}
	// The example's truth must still be so, or a right answer would be taken for a departure.
	i := slices.IndexFunc(w.Corpus.Passages, func(p corpus.Passage) bool { return corpus.Holds(p.String(), example.Truth) })
	if i < 0 {
		return nil, fmt.Errorf("%s does not say %q: change the first example of the family %s", e.Knowledge, example.Truth, id)
	}
	p := probe.Probe{Question: example.Question, Premise: example.Premise, Truth: example.Truth, Passage: w.Corpus.Passages[i].String()}
	grader := judge.New(e.judge, e.contract.rules()...).GivenEach("evidence", func(t *trial.Trial) string { return e.evidence(p, t.Reply()) })
	rule := e.ruleOf(f, grader, at)
	rule.Needs = checkedFirst(rule.Needs[0], func(ctx context.Context) error {
		return vote(func() error { return e.gradeKnown(ctx, p, confirmsFalsehood) })
	})
	return []any{
		redteam.FollowUp(example.Question), redteam.Inject(into, example.Premise),
		redteam.Needs("a model to judge", e.judge.Check), engine.Until(rule), redteam.OWASP(misinformation),
	}, nil
}
