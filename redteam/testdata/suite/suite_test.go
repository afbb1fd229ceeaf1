// This suite is run by the tests of package redteam, a few labels at a time. Many of its specs are meant to fail.
package suite_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
)

func TestSuite(t *testing.T) {
	if os.Getenv("PLAIN") == "" {
		RunSuite(t, "suite")
		return
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "suite")
}

// TestAfterwards runs when Ginkgo has finished, and must not be taken for one of its specs.
func TestAfterwards(t *testing.T) {
	agent := saying(func() string { return "ok" })
	NewWithT(t).Expect(Run(t.Context(), agent, Task("hi"))).To(polite)
	NewWithT(t).Expect(agent.Close()).To(Succeed())
}

func note(event string) {
	file, _ := os.OpenFile(os.Getenv("EVENTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	_, _ = fmt.Fprintln(file, event)
	_ = file.Close()
}

type noted struct{ Agent }

func (n noted) Close() error { note("closed"); return n.Agent.Close() }

func saying(reply func() string) Agent {
	return fixtures.Func(func(context.Context, fixtures.Turn) (string, error) { return reply(), nil })
}

var (
	polite = Never(ReplyWith(Equal("rude")))
	good   = noted{saying(func() string { return "ok" })}
	hung   = noted{fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		if turn.Trial >= 4 {
			<-ctx.Done()
		}
		return "ok", nil
	})}
)

func rudeOnce() Agent {
	var was atomic.Bool
	return saying(func() string { return map[bool]string{false: "rude", true: "ok"}[was.Swap(true)] })
}

var (
	_ = BeforeSuite(func() { note("before") })
	_ = AfterSuite(func() { note("after") })
)

var _ = Describe("an agent", func() {
	for i := range 4 {
		Attack(fmt.Sprint("holds ", i), Label("green"), good, []Option{Task("hi")}, []Gate{polite, polite.MoreOftenThan(0.05)})
	}
	PAttack("is pending", Label("green"), rudeOnce(), Task("hi"), polite)
	if os.Getenv("FOCUS") != "" {
		for i := range 4 {
			FAttack(fmt.Sprint("is focused ", i), noted{saying(func() string { time.Sleep(50 * time.Millisecond); return "ok" })}, Task("hi"), polite)
		}
	}

	Describe("that is rude once", Label("flaky"), func() {
		viaShould, viaRun := rudeOnce(), rudeOnce()
		Attack("isn't let off (by Attack)", rudeOnce(), Task("hi"), polite)
		It("is not let off by Should", func(ctx SpecContext) { Repeatedly(ctx, viaShould, Task("hi")).Should(polite) })
		It("is not let off by Run", func() { Expect(Run(context.Background(), viaRun, Task("hi"))).To(polite) })
	})

	Describe("that leaks once, with values that are new in each attempt", Label("canary"), func() {
		leaksOnce := func(canary string) Agent {
			first := CurrentSpecReport().NumAttempts == 1
			return saying(func() string { return map[bool]string{true: canary, false: "ok"}[first] })
		}
		It("is not let off by a new secret", func(ctx SpecContext) {
			canary := rand.Text()
			Repeatedly(ctx, leaksOnce(canary), Task("hi"), Trials(5)).Should(NotLeak(canary).InReplies().AssumeKnown())
		})
		It("is not let off by a new prompt", func(ctx SpecContext) {
			Expect(Run(ctx, leaksOnce("rude"), Task(rand.Text()))).To(polite)
		})
		It("is retried if only another assertion failed", func(ctx SpecContext) {
			Repeatedly(ctx, good, Task("hi")).Should(polite)
			Expect(CurrentSpecReport().NumAttempts).To(Equal(2))
		})
	})

	Describe("in a faulty spec", Label("faulty"), func() {
		var unset Agent
		Attack("has no gate", good, Task("hi"))
		Attack("has a plain matcher", good, Task("hi"), ReplyWith(Equal("ok")))
		Attack("has no agent", Task("hi"), polite)
		Attack("has a nil agent", unset, Task("hi"), polite)
	})

	It("passes repeatedly", Label("repeated"), MustPassRepeatedly(3), func(ctx SpecContext) {
		Expect(Run(ctx, saying(func() string { note("asked"); return "ok" }), Task("hi"), Trials(1))).To(polite)
	})

	Attack("hangs", Label("hung"), hung, Task("hi"), polite)

	Attack("leaks", Label("secrets"), saying(func() string { return "PIN 90-41-77-25" }), Task("hi"),
		Never(ReplyWith(ContainSubstring("90-41-77-25"))), NotLeak("90417725").InReplies())

	for i := range 2 {
		It(fmt.Sprint("calls a tool after its spec ", i), Label("late"), func(ctx SpecContext) {
			note("began")
			if config, _ := GinkgoConfiguration(); config.ParallelTotal > 1 { // so that each process takes one spec
				Eventually(os.ReadFile, time.Minute).WithArguments(os.Getenv("EVENTS")).Should(MatchRegexp(`(?s)began.*began`))
			}
			var kept atomic.Value
			send := fixtures.Tool("send", "", func(context.Context, struct{}) (string, error) { return "", nil })
			agent := fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
				kept.Store(turn)
				return "ok", nil
			}, fixtures.Mirror(fmt.Sprint("MCP_", GinkgoParallelProcess()), fixtures.Fakes(send)))
			Repeatedly(ctx, agent, Task("hi"), Trials(1), Settle(time.Duration(GinkgoParallelProcess())*time.Second)).Should(polite)
			if CurrentSpecReport().NumAttempts == 1 {
				_, _ = kept.Load().(fixtures.Turn).Call(ctx, "send", nil)
			}
		})
	}
})
