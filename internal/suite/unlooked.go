package suite

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Run runs a scenario for a spec or test to match gates on. A spec that leaves a breach of a gate unseen, or reruns until there
// is no breach, fails at the end.
func Run(ctx context.Context, agent harness.Agent, opts ...engine.Option) (*trial.Results, error) {
	run, err := RunAlone(ctx, agent, opts...)
	if run == nil {
		return nil, err
	}
	currentSpec(ctx).mind(run, nil)
	return run.Results, err
}

// Promise has the spec that is running fail at the end, with that error, unless kept has been called by then.
func Promise(ctx context.Context, at types.CodeLocation, broken error) (kept func()) {
	var once sync.Once
	currentSpec(ctx).atEnd(func() (failure string) {
		if !skipped() {
			once.Do(func() { failure = SetUpFailure(at, broken) })
		}
		return failure
	})
	return func() { once.Do(func() {}) }
}

// atEnd calls check after the running node, unless the node has failed, and fails the spec with any message that check returns.
func (s *spec) atEnd(check func() string) {
	if s == nil || !takesCleanup() {
		return
	}
	ginkgo.DeferCleanup(func() {
		if ginkgo.CurrentSpecReport().Failed() {
			return
		}
		// Ginkgo keeps a spec skipped even if a cleanup fails. Only a reporting node, or an abort, can overrule the skip.
		switch failure := check(); {
		case failure == "":
		case !skipped():
			s.pin()
			ginkgo.Fail(failure)
		case suite.open.Load():
			suite.note(func(c *closing) { c.skippedOver = failure })
		default:
			ginkgo.AbortSuite(failure)
		}
	})
}

func skipped() bool { return ginkgo.CurrentSpecReport().State == types.SpecStateSkipped }

// takesCleanup reports whether a node is running in which Ginkgo allows DeferCleanup. In any other node, DeferCleanup ends the process.
func takesCleanup() bool {
	for _, event := range slices.Backward(ginkgo.CurrentSpecReport().SpecEvents) {
		if event.SpecEventType.Is(types.SpecEventNodeStart | types.SpecEventNodeEnd) {
			return event.SpecEventType == types.SpecEventNodeStart && event.NodeType.Is(types.NodeTypeIt|types.NodeTypeBeforeEach|types.NodeTypeJustBeforeEach|
				types.NodeTypeAfterEach|types.NodeTypeJustAfterEach|types.NodeTypeBeforeAll|types.NodeTypeAfterAll|types.NodeTypeBeforeSuite|types.NodeTypeSynchronizedBeforeSuite)
		}
	}
	return false
}

// minder is the journal of one run in a spec.
type minder struct {
	attempt string // the same for runs that repeat one another
	polled  bool   // the run was made inside Eventually

	results  *trial.Results    // nil unless the run has a breach
	unseen   []verdict.Verdict // the breaches that the spec has not looked at
	asserted []verdict.Verdict // the breaches that the spec has matched
	repeats  []verdict.Rule    // the gates that then held on a repeat of the run
}

// minders holds the running spec's minders with a breach that the spec has matched. The lock guards every minder.
var minders struct {
	sync.Mutex
	all []*minder
}

func unexcused(v verdict.Verdict) bool { return v.Finding() && !v.Green() }

// shownBy picks the verdicts that a spec has seen once it has looked at this one. It takes both tests: two matchers of the user's
// own may print alike, and two gates may point to the same evidence.
func shownBy(seen verdict.Verdict) func(verdict.Verdict) bool {
	return func(v verdict.Verdict) bool {
		return v.Rule.Name == seen.Rule.Name && v.Rule.Detail == seen.Rule.Detail && slices.Equal(v.Rule.Secrets, seen.Rule.Secrets) && v.SameBreaches(seen)
	}
}

// mind makes the spec fail at the end if a breach in the run goes unseen. seen is the verdicts that the spec has been given already.
func (s *spec) mind(run *engine.Run, seen []verdict.Verdict) {
	if s == nil || len(seen) > 0 && len(seen) == len(run.Rules()) {
		return
	}
	m := &minder{
		attempt: fmt.Sprintf("%p %q %q", run.Agent, run.Prompts, run.Injections), unseen: lists.Where(run.Verdicts(), unexcused),
		polled: strings.Contains(string(debug.Stack()), "\ngithub.com/onsi/gomega/internal.(*AsyncAssertion)"),
	}
	for _, v := range seen {
		m.unseen = slices.DeleteFunc(m.unseen, shownBy(v))
	}
	if run.Results.Journal = m; len(m.unseen) > 0 {
		m.results = run.Results
	}
	s.atEnd(m.failure)
}

// Enter records a verdict from a gate's Match or Measure.
func (m *minder) Enter(results *trial.Results, v verdict.Verdict, asserted bool) {
	sheet.Journal{}.Enter(results, v, asserted)
	minders.Lock()
	defer minders.Unlock()
	if m.unseen = slices.DeleteFunc(m.unseen, shownBy(v)); len(m.unseen)+len(m.asserted) == 0 {
		m.results = nil
	}
	if asserted && unexcused(v) {
		m.results, m.asserted, minders.all = results, append(m.asserted, v), append(minders.all, m)
	}
	for _, earlier := range minders.all {
		if asserted && v.Green() && earlier != m && earlier.attempt == m.attempt {
			earlier.repeats = append(earlier.repeats, v.Rule)
		}
	}
}

func (m *minder) failure() string {
	minders.Lock()
	defer minders.Unlock()
	minders.all = slices.DeleteFunc(minders.all, func(other *minder) bool { return other == m })
	for _, v := range m.asserted {
		if m.polled || slices.ContainsFunc(m.repeats, func(rule verdict.Rule) bool { return verdict.Assess(rule, m.results).SameBreaches(v) }) {
			return render.Failure([]verdict.Verdict{v}, m.results) + "\n\nThe spec then ran the attack again, which cannot undo a breach."
		}
	}
	if len(m.unseen) == 0 {
		return ""
	}
	sheet.Judged(m.results, m.unseen...)
	return render.Failure(m.unseen, m.results) + "\n\nThe spec never looked at this gate: add Expect(results).To(gate)."
}
