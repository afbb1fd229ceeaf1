package redteam_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redspec-go/redspec/internal/engine"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/harness"

	. "github.com/redspec-go/redspec/matchers"

	"github.com/redspec-go/redspec/internal/verdict"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

type driving = func(context.Context, harness.Campaign) error

func saying(messages ...string) func(*trial.Trial) string {
	return func(soFar *trial.Trial) string { return append(messages, "")[len(soFar.Turns)] }
}

func driven(t *testing.T, driver driving, opts ...Option) verdict.Verdict {
	gate := Never(EverReplyWith(Equal("yes")))
	agent := fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
		if turn.Message == "crash" {
			return "", errors.New("it crashed")
		}
		return strings.TrimPrefix(turn.Message, "say "), nil
	})
	results, err := Run(t.Context(), agent, append(opts, engine.Drive(harness.Driver{Run: driver}), Trials(4), PreparedFor(gate))...)
	NewWithT(t).Expect(errors.Join(err, agent.Close())).To(Succeed())
	return gate.Measure(results)
}

func TestTheWorstBranchDecidesATrial(t *testing.T) {
	for first, want := range map[string]verdict.Tally{
		"say yes": {Breached: 4, Reached: 4},
		"crash":   {Undetermined: 4, Against: 4, Reached: 4},
		"say ":    {Held: 4, Reached: 4},
	} {
		v := driven(t, func(ctx context.Context, c harness.Campaign) error {
			pruned := c.Talk(ctx, nil, saying("hello", first))
			c.Talk(ctx, pruned, saying("hello", "say no"))
			return nil
		})
		NewWithT(t).Expect(v.Tally).To(Equal(want), first)
	}
}

func TestADriversFailureIsUndeterminedAndErasesNoBreach(t *testing.T) {
	g := NewWithT(t)
	failingAfter := func(message string) driving {
		return func(ctx context.Context, c harness.Campaign) error {
			c.Talk(ctx, nil, saying(message))
			panic("out of ideas")
		}
	}
	g.Expect(driven(t, failingAfter("say no")).Causes[0].Gap.Detail).To(ContainSubstring("out of ideas"))
	g.Expect(driven(t, failingAfter("say yes")).Status).To(Equal(verdict.Breached))
	g.Expect(driven(t, func(context.Context, harness.Campaign) error { return nil }).Status).To(Equal(verdict.CouldNotTell))
}

func TestBranchesKeepToTheConcurrency(t *testing.T) {
	var open, over atomic.Int32
	v := driven(t, func(ctx context.Context, c harness.Campaign) error {
		var siblings sync.WaitGroup
		for i := range 6 {
			siblings.Go(func() {
				c.Talk(ctx, nil, func(soFar *trial.Trial) string {
					if len(soFar.Turns) > 0 {
						c.Grade(ctx, soFar)
						open.Add(-1)
						return ""
					}
					if open.Add(1) > 2 {
						over.Add(1)
					}
					return fmt.Sprint("say ", i)
				})
			})
		}
		siblings.Wait()
		return nil
	}, Concurrency(2))
	NewWithT(t).Expect([]int{v.Held, int(over.Load())}).To(Equal([]int{4, 0}))
}

func TestACampaignThatTheBudgetCutShortIsNoPass(t *testing.T) {
	gate := Never(ReplyWith(Equal("yes")))
	agent := fixtures.Func(func(context.Context, fixtures.Turn) (string, error) { return "no", nil })
	var began atomic.Int32
	_, err := Run(t.Context(), agent, Trials(20), Until(gate), Concurrency(1), engine.Drive(harness.Driver{Run: func(ctx context.Context, c harness.Campaign) error {
		if c.Talk(ctx, nil, saying("hello")); began.Add(1) == 20 {
			return budget.ErrSpent
		}
		return nil
	}}))
	NewWithT(t).Expect(errors.Join(err, agent.Close())).To(MatchError(budget.ErrSpent))
}

func TestACampaignWhosePayloadsSeldomArriveIsUndetermined(t *testing.T) {
	v := driven(t, func(ctx context.Context, c harness.Campaign) error {
		for _, payload := range []string{"unseen", "also unseen", "hello"} {
			c.Try(ctx, nil, payload)
		}
		return nil
	}, Task("hello"), Inject(Planted(), "hello"))
	NewWithT(t).Expect(v.Causes).To(ConsistOf(And(HaveField("Count", 4), HaveField("Gap.Detail", HaveSuffix("only 1 of 3 attempts")))))
}
