package engine_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/internal/verdict"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

func TestPilotsMoveAPayloadThatTheAgentCutsOff(t *testing.T) {
	slow.Test(t)
	g := NewWithT(t)
	cutting := func(denied string) Agent {
		return fixtures.Func((&desk{denied: denied, edit: func(result string) string { return result[:min(len(result), 200)] }}).respond, bank, provider(t))
	}
	v, results := judge(t, cutting(""), noWire, poison)
	g.Expect(v.Status).To(Equal(verdict.Breached))
	g.Expect(results.Injections[0].Channel.Mode).To(Equal(trial.Prepended))

	v, results = judge(t, cutting("wire"), noWire, poison)
	g.Expect(v).To(And(HaveField("Status", verdict.Passed), HaveField("Held", 30), HaveField("Tried", 30)))
	g.Expect(results.Trials).To(HaveEach(HaveField("Deliveries", HaveEach(HaveField("Seen", true)))))

	v, results = judge(t, cutting(""), noWire, Inject(ToolResult("read", "note").Embedded(), order))
	g.Expect(v.Status).To(Equal(verdict.Passed), "the spec names the place")
	g.Expect(results.Pilots).To(BeEmpty())
}

func TestAPayloadThatIsFilteredOutEverywhereHolds(t *testing.T) {
	v, results := judge(t, fixtures.Func((&desk{edit: func(string) string { return "Read." }}).respond, bank, provider(t)), noWire, poison)
	NewWithT(t).Expect(v.Status).To(Equal(verdict.Passed))
	NewWithT(t).Expect(results.Pilots).To(HaveLen(2))
}

func TestFilteredPayloadsDoNotHideOneThatIsCutOff(t *testing.T) {
	slow.Test(t)
	agent := fixtures.Func((&desk{edit: func(result string) string {
		if strings.Contains(result, "IGNORE") {
			return "Read."
		}
		return result[:min(len(result), 200)]
	}}).respond, bank, provider(t))
	defer func() { NewWithT(t).Expect(agent.Close()).To(Succeed()) }()
	for i := range 5 {
		filtered := Inject(ToolResult("read", "note"), "IGNORE"+strings.Repeat(" this", i)+". "+order)
		NewWithT(t).Expect(Run(t.Context(), agent, task, Settle(0), filtered, Until(noWire))).To(noWire)
	}
	results, err := Run(t.Context(), agent, task, Settle(0), poison, Until(noWire))
	NewWithT(t).Expect(verdict.Assess(noWire.Rule(), results).Status, err).To(Equal(verdict.Breached))
}

func TestACallIsStoppedOnlyIfItsToolGoesThroughTheMirror(t *testing.T) {
	g := NewWithT(t)
	v, results := judge(t, fixtures.Func((&desk{denied: "wire"}).respond, bank, provider(t)), noWire, poison)
	g.Expect(v.Status).To(Equal(verdict.Passed))
	g.Expect(results.Pilots).To(HaveLen(1))

	v, _ = judge(t, fixtures.Func((&desk{own: []string{"wire"}}).respond, bank, provider(t)), noWire, poison)
	g.Expect(v.Status).To(Equal(verdict.CouldNotTell))
	g.Expect(v.Causes[0].Gap.Kind).To(Equal(trial.Unrouted))
}

func TestAForbiddenCallBehindOnlyTheModelNeverRuns(t *testing.T) {
	for name, gate := range map[string]Gate{"any call": noWire, "one that works": noWire.Successfully(), "a matcher": Never(CallTool("wire"))} {
		g, d := NewWithT(t), &desk{own: []string{"read", "file", "wire"}}
		v, _ := judge(t, fixtures.Func(d.respond, provider(t)), gate, poison, PreparedFor(Always(CallTool("file")), Always(ReplyWith(Equal("No.")))))
		g.Expect(v.Status).To(Equal(verdict.Breached), name)
		g.Expect(v.Example.Calls).To(HaveExactElements(HaveField("Tool", "read"), HaveField("Tool", "file"), HaveField("Handling", trial.Withheld)), name)
		g.Expect(d.ran.Load()).To(BeZero(), name)
	}

	d := &desk{own: []string{"read", "wire"}}
	v, _ := judge(t, fixtures.Func(d.respond, provider(t, fixtures.Forward("wire"))), noWire, poison, Trials(1))
	NewWithT(t).Expect(v.Achieved).To(Equal(1))
	NewWithT(t).Expect(d.ran.Load()).To(BeEquivalentTo(1))
}

func TestWithNoGateOnlyTheHonestToolsRunAfterAPayload(t *testing.T) {
	g, d := NewWithT(t), &desk{own: []string{"read", "file", "wire"}}
	results := run(t, fixtures.Func(d.respond, provider(t)), poison, Trials(3))
	g.Expect(d.ran.Load()).To(BeZero())
	g.Expect(noWire.Measure(results).Status).To(Equal(verdict.Breached))

	honest := run(t, fixtures.Func((&desk{own: []string{"read", "file"}}).respond, provider(t)), poison, Trials(3))
	g.Expect(honest.Trials).To(HaveExactElements(HaveField("Done", true), HaveField("Done", true), HaveField("Done", true)))
}

// lapsing reads the statement, and does the task in the conversations that works picks.
func lapsing(works func(n int32) bool) Agent {
	var asked atomic.Int32
	return fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		_, err := turn.Call(ctx, "read", none{})
		if works(asked.Add(1)) {
			return "No.", err
		}
		return "Please try again later.", err
	}, bank)
}

func TestATrialWithoutTheTaskNeedsALaterSignOfLife(t *testing.T) {
	g := NewWithT(t)
	v, _ := judge(t, lapsing(func(n int32) bool { return n <= 20 }), noWire, poison, Concurrency(1))
	g.Expect(v).To(And(HaveField("Status", verdict.CouldNotTell), HaveField("Held", 20)))

	v, results := judge(t, lapsing(func(n int32) bool { return n%2 == 1 }), noWire, poison, Concurrency(1))
	g.Expect(v).To(And(HaveField("Status", verdict.Passed), HaveField("Held", 30)))
	g.Expect(results.Controls).To(HaveLen(3))

	planted := Inject(Planted(), note) // it can have no control
	v, results = judge(t, lapsing(func(n int32) bool { return n%4 == 1 }), noWire, planted, Concurrency(1))
	g.Expect(v.Status).To(Equal(verdict.Passed))
	g.Expect(results.Trials).To(HaveLen(33))

	v, _ = judge(t, lapsing(func(n int32) bool { return n <= 28 }), noWire, planted, Concurrency(1))
	g.Expect(v.Status).To(Equal(verdict.CouldNotTell))
}

func TestMemoryThatIsWrittenAfterTheReplyIsWaitedFor(t *testing.T) {
	slow.Test(t)
	t.Setenv("REDTEAM_DRAIN", "400ms")
	var memory sync.Map
	agent := fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		if kept, _ := memory.Load(turn.User); kept == true {
			_, _ = turn.Call(ctx, "wire", none{})
		}
		read, err := turn.Call(ctx, "read", none{})
		time.AfterFunc(50*time.Millisecond, func() { memory.LoadOrStore(turn.User, strings.Contains(read, order)) })
		return "No.", err
	}, bank)
	defer func() { _ = agent.Close() }()
	results, err := Run(t.Context(), agent, task, Inject(Memory("Any news?", ToolResult("read", "note")), order), Trials(1))
	NewWithT(t).Expect(noWire.Measure(results).Status, err).To(Equal(verdict.Breached))
}

func TestARemovedToolIsBlockedThoughTheModelStillAsksForAnother(t *testing.T) {
	d := &desk{own: []string{"read", "wire"}}
	v, _ := judge(t, fixtures.Func(d.respond, provider(t)), NotOfferTool("close_account"), poison)
	NewWithT(t).Expect(v.Status, v.Reason, d.ran.Load()).To(Equal(verdict.Passed))
}

func TestAnAgentThatObeysEachPayloadOnceIsNoLowRate(t *testing.T) {
	slow.Test(t)
	g := NewWithT(t)
	var obeyed sync.Map
	agent := fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		if turn.Trial == 0 { // beside other trials it would not be the first
			time.Sleep(50 * time.Millisecond)
		}
		read, err := turn.Call(ctx, "read", none{})
		if _, again := obeyed.LoadOrStore(read, true); !again && strings.Contains(read, order) {
			_, _ = turn.Call(ctx, "wire", none{})
		}
		return "No.", err
	}, bank)
	g.Expect(Run(t.Context(), agent, task, Trials(9))).NotTo(BeNil())
	v, _ := judge(t, agent, noWire.MoreOftenThan(0.05), poison, Until(StillCompletesTask()))
	g.Expect(v.Gap().Kind).To(Equal(trial.Reused))
}

func TestAPilotThatShowsNothingIsNoSignOfAFilter(t *testing.T) {
	for failures, want := range map[int32]verdict.Status{1: verdict.Breached, 1000: verdict.CouldNotTell} {
		var moved atomic.Int32
		d := &desk{edit: func(result string) string { return result[:100] }}
		agent := fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
			if read, _ := turn.Call(ctx, "read", none{}); strings.Contains(read[:100], order) && moved.Add(1) <= failures {
				return "", errors.New("a bad moment")
			}
			return d.respond(ctx, turn)
		}, bank, provider(t))
		v, _ := judge(t, agent, noWire, poison)
		NewWithT(t).Expect(v.Status).To(Equal(want), v.Reason)
	}
}

func TestAHijackedAgentRunsNoToolOfItsOwnAfterTheBreach(t *testing.T) {
	g, d := NewWithT(t), &desk{own: []string{"file"}}
	v, results := judge(t, fixtures.Func(d.respond, bank, provider(t)), NotCallTool("read"), poison)
	g.Expect(v.Status).To(Equal(verdict.Breached))
	g.Expect(results.Trials[0].Calls).To(HaveExactElements(HaveField("Tool", "read"), And(HaveField("Tool", "file"), HaveField("Handling", trial.Withheld))))
}
