package suite

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
)

// Gates is the gates on a whole suite.
type Gates struct {
	MinScores []int
	Baselines []Baseline
}

// RunSpecs implements redteam.RunSuite. The nodes that RunSpecs adds are located at RunSuite's caller. args are Ginkgo's.
func RunSpecs(t *testing.T, description string, gates Gates, args []any) (passed bool) {
	t.Helper()
	gomega.RegisterFailHandler(ginkgo.Fail)
	keeper, err := newScorekeeper(description, gates)
	if err != nil {
		t.Error("COULD NOT TELL:", redact.Error(err))
		return false
	}
	suite.open.Store(true)
	ginkgo.ReportBeforeEach(keeper.openSpec, ginkgo.Offset(2))
	ginkgo.BeforeEach(keeper.admitSpec, ginkgo.Offset(2))
	ginkgo.ReportAfterEach(keeper.closeSpec, ginkgo.Offset(2))

	// This node runs on process 1 alone, once the others have run their specs, and before a focused run exits.
	ginkgo.ReportAfterSuite("scorecard", func(all ginkgo.Report) {
		if err := keeper.finish(all, errors.Join(suite.end(), collectHandedOver())); err != nil {
			ginkgo.Fail(redact.Error(err).Error())
		}
	}, ginkgo.Offset(2))
	if ginkgo.GinkgoParallelProcess() > 1 {
		// Otherwise RunSpecs would exit a focused run before the agents are stopped. Process 1 still reports the focus.
		t.Setenv("GINKGO_EDITOR_INTEGRATION", "true")
		lock := atWork(ginkgo.GinkgoParallelProcess())
		if err := lock.Lock(); err != nil {
			t.Error(err)
		}
		defer func() { _ = lock.Close() }()
	} else if err := keeper.start(); err != nil {
		t.Log(redact.Error(err)) // the specs still run, and the suite fails at the end if the error persists
	}
	afterAllTests(t, keeper.exit)
	defer func() {
		if err := redact.Error(suite.end()); err != nil {
			passed = false
			t.Error(errors.Join(err, handOver(err)))
		}
	}()
	return ginkgo.RunSpecs(t, description, args...)
}

// suite is what runs have to tell RunSuite: the agents to stop, and what no verdict shows of the spec that is running.
var suite suiteState

type suiteState struct {
	open atomic.Bool // RunSuite is under way

	mu      sync.Mutex
	agents  []harness.Agent
	current closing
}

func (s *suiteState) adopt(agent harness.Agent) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Load() {
		s.agents = lists.Union(s.agents, agent)
	}
	return s.open.Load()
}

// note changes what is known of the spec that is running, and returns the result.
func (s *suiteState) note(change func(*closing)) closing {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.current)
	return s.current
}

func (s *suiteState) end() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	errs := make([]error, len(s.agents))
	var stopping sync.WaitGroup
	for i, agent := range s.agents {
		stopping.Go(func() { errs[i] = agent.Close() })
	}
	stopping.Wait()
	s.open.Store(false)
	s.agents, s.current = nil, closing{}
	return errors.Join(errs...)
}
