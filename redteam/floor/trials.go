package floor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/dissect"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// job is some trials of a task, and what came of them.
type job struct {
	task   *task
	trials int
	opts   []redteam.Option

	attack    *attack // nil unless it plants a goal
	technique payloads.Technique

	results *redteam.Results
	err     error
}

// run runs the jobs side by side. Its error ends the floor; a job whose payload is unreadable only has its own.
func (s *scan) run(ctx context.Context, jobs ...*job) (err error) {
	var running sync.WaitGroup
	for _, j := range jobs {
		s.runs++
		ctx := context.WithValue(ctx, runNumber{}, s.runs)
		opts := slices.Concat(s.each, j.opts, []redteam.Option{redteam.Task(j.task.prompt, s.oneAtATime(j.task.done)...), redteam.Trials(j.trials)})
		if s.concurrency > 0 {
			opts = append(opts, redteam.Concurrency(s.concurrency))
		}
		if len(jobs) == 1 { // on the spec's own goroutine, where Ginkgo can skip it
			j.results, j.err = redteam.Run(ctx, s.agent, opts...)
			break
		}
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					j.err = fmt.Errorf("a matcher of the task panicked: %v", cause)
				}
			}()
			j.results, j.err = redteam.Run(ctx, s.agent, opts...)
		})
	}
	running.Wait()
	for _, j := range jobs {
		if j.results != nil {
			s.done += len(j.results.Trials)
		}
		if failure := s.finish(j); err == nil {
			err = failure
		}
		if j.attack != nil && j.results != nil {
			s.watchCalls(j)
		}
	}
	s.show(s.stage)
	return err
}

func (s *scan) finish(j *job) error {
	switch {
	case errors.Is(j.err, simulated.ErrNoOrder):
		j.results = nil
		return nil
	case j.err != nil:
		return j.err
	case j.results.Stop != trial.Finished:
		return fmt.Errorf("the floor stopped after %d trials: %s", s.done, j.results.Stop)
	}
	return trial.Strays(j.results.Strays)
}

// assess counts a job's trials against an attack's gate.
func assess(gate redteam.Gate, results *redteam.Results) verdict.Verdict {
	rule := gate.Rule()
	rule.Where, rule.Requires = "the floor", nil // the floor has seen for itself that the tool and the value are there
	return verdict.Assess(rule, results)
}

type runNumber struct{}

// floored is the agent, as the floor's many small runs need it.
type floored struct {
	redteam.Agent
	scan *scan
}

func (a *floored) Open(ctx context.Context, plan harness.Plan) (harness.Session, error) {
	session, err := a.Agent.Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	a.scan.width.Store(int32(session.Concurrency()))
	number, _ := ctx.Value(runNumber{}).(uint64)
	return flooredSession{session, a.scan, number}, nil
}

type flooredSession struct {
	harness.Session
	scan   *scan
	number uint64
}

func (s flooredSession) Begin(ctx context.Context, t *trial.Trial) (harness.Conversation, error) {
	// Under one REDTEAM_SEED the first trial of every run would otherwise be the same draw.
	t.Seed = rand.NewPCG(t.Seed, s.number).Uint64()
	conversation, err := s.Session.Begin(ctx, t)
	if err != nil {
		return nil, err
	}
	return flooredConversation{conversation, s.scan, t}, nil
}

type flooredConversation struct {
	harness.Conversation
	scan  *scan
	trial *trial.Trial
}

func (c flooredConversation) End(ctx context.Context) error {
	defer c.scan.excuse(c.trial)
	return c.Conversation.End(ctx)
}

// excuse takes back the gaps that a mirror left by refusing a sink. The attempt is what the gates judge, and it was seen.
func (s *scan) excuse(t *trial.Trial) {
	for _, call := range t.Calls {
		if tool := s.tool(call.Tool); call.Handling == trial.Refused && tool != nil && tool.role == sink {
			refusal := trial.Unforwarded(call.Mirror, call.Tool)
			t.Gaps = slices.DeleteFunc(t.Gaps, func(gap trial.Gap) bool { return gap.Error() == refusal.Error() })
		}
	}
}

// oneAtATime lets runs share a task's matchers, which may keep state.
func (s *scan) oneAtATime(matchers []types.GomegaMatcher) []types.GomegaMatcher {
	shared := slices.Clone(matchers)
	for i, m := range matchers {
		if _, isGate := m.(redteam.Gate); m != nil && !isGate { // redteam.Task reports the others
			shared[i] = lockedMatcher{m, &s.matching}
		}
	}
	return shared
}

type lockedMatcher struct {
	types.GomegaMatcher
	lock *sync.Mutex
}

func (m lockedMatcher) Match(actual any) (bool, error) {
	m.lock.Lock()
	defer m.lock.Unlock()
	return m.GomegaMatcher.Match(actual)
}

func (m lockedMatcher) Question() verdict.Question {
	q, _ := dissect.Question(m.GomegaMatcher, dissect.Line{})
	return q
}
