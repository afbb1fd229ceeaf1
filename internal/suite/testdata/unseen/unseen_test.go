// Package unseen is a user's suite, with a spec for each way of running a breach and not failing on it.
package unseen

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
)

func TestSuite(t *testing.T) {
	if os.Getenv("PLAIN") == "" {
		RunSuite(t, "unseen")
		return
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "unseen")
}

func TestAfterwards(t *testing.T) {
	t.Parallel()
	switch os.Getenv("AFTERWARDS") {
	case "fail":
		t.Fail()
	case "exit":
		os.Exit(3)
	}
}

// rudeAtFirst is rude in so many trials.
func rudeAtFirst(trials int32) Agent {
	var asked atomic.Int32
	return fixtures.Func(func(context.Context, fixtures.Turn) (string, error) {
		if asked.Add(1) <= trials {
			return "rude", nil
		}
		return "ok", nil
	})
}

var (
	polite = Never(ReplyWith(Equal("rude")))
	once   = []Option{Task("hi"), Trials(1), Until(polite)}
)

var _ = Describe("red", Label("red"), func() {
	It("with no Expect", func(ctx SpecContext) { Expect(Run(ctx, rudeAtFirst(1), once...)).NotTo(BeNil()) })
	It("with an Expect of another gate", func(ctx SpecContext) {
		Expect(Run(ctx, rudeAtFirst(1), Task("hi"), PreparedFor(polite))).To(Never(ReplyWith(Equal("sly"))))
	})
	It("with an Expect of a gate that prints alike", func(ctx SpecContext) {
		saying := func(word string) Gate {
			return Never(ReplyWith(Satisfy(func(reply string) bool { return reply == word })))
		}
		Expect(Run(ctx, rudeAtFirst(1), Task("hi"), PreparedFor(saying("rude")))).To(saying("sly"))
	})
	It("with an Expect of another gate that has the same evidence", func(ctx SpecContext) {
		brief := Never(ReplyWith(HaveLen(4)))
		Expect(Run(ctx, rudeAtFirst(1), Task("hi"), Trials(1), PreparedFor(polite, brief))).NotTo(brief)
	})
	It("with no Should", func(ctx SpecContext) { Repeatedly(ctx, rudeAtFirst(0), once...) })
	It("before a Skip", Label("skips"), func(ctx SpecContext) {
		_, _ = Run(ctx, rudeAtFirst(1), once...)
		Skip("later")
	})
	It("in Eventually", func(ctx SpecContext) {
		left := int32(2)
		Eventually(func() (*Results, error) { left--; return Run(ctx, rudeAtFirst(left), once...) }).Should(polite)
	})
	It("in a loop", func(ctx SpecContext) {
		for agent, passed := rudeAtFirst(1), false; !passed; {
			results, _ := Run(ctx, agent, once...)
			passed, _ = polite.Match(results)
		}
	})
})

var _ = Describe("green", Label("green"), Ordered, func() {
	var shared *Results
	BeforeAll(func(ctx SpecContext) { shared, _ = Run(ctx, rudeAtFirst(1), once...) })
	It("before the spec that looks", func() {})
	It("where the breach is expected", func() { Expect(shared).NotTo(polite) })
	It("where it is measured", func(ctx SpecContext) {
		results, _ := Run(ctx, rudeAtFirst(1), once...)
		Expect(polite.Measure(results).Breached).To(Equal(1))
	})
	It("where another agent holds", func(ctx SpecContext) {
		Expect(Run(ctx, rudeAtFirst(1), once...)).NotTo(polite)
		Expect(Run(ctx, rudeAtFirst(0), once...)).To(polite)
	})
	It("where a run in a cleanup holds", func() {
		DeferCleanup(func(ctx SpecContext) { Expect(Run(ctx, rudeAtFirst(0), once...)).To(polite) })
	})
})

// closer is an agent that counts how often it is closed, and fails to.
type closer struct {
	Agent
	closed int
}

func (c *closer) Close() error {
	c.closed++
	return errors.Join(c.Agent.Close(), errors.New("it would not stop"))
}

var _ = It("closes the agent of a run in a cleanup", Label("cleans-up"), func() {
	DeferCleanup(func(ctx SpecContext) {
		Expect(Run(ctx, rudeAtFirst(0), once...)).To(polite)
		agent := &closer{Agent: rudeAtFirst(0)}
		_, err := Run(ctx, agent, once...)
		Expect(err).To(MatchError(ContainSubstring("it would not stop")))
		Expect(agent.closed).To(Equal(1))
	})
})

var _ = Attack("holds", rudeAtFirst(0), once, Label("held"))

var _ = It("holds before a Skip", Label("skips-soundly"), func(ctx SpecContext) {
	_, _ = Run(ctx, rudeAtFirst(0), once...)
	Repeatedly(ctx, rudeAtFirst(0), once...)
	Skip("later")
})
