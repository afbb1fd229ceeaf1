package redteam

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// RunSuite stands in for RegisterFailHandler and RunSpecs, and takes the same arguments.
//
//	func TestAssistant(t *testing.T) { RunSuite(t, "booking assistant") }
//
// It keeps agents up between specs, and stops them after the suite's own AfterSuite.
// Under plain RunSpecs the gates work the same, but each spec starts and stops its agent.
func RunSuite(t *testing.T, description string, args ...any) (passed bool) {
	t.Helper()
	gomega.RegisterFailHandler(ginkgo.Fail)
	suite.begin()

	// This node runs on process 1 alone, once the others have exited, and before a focused run exits.
	ginkgo.ReportAfterSuite("stop the agents", func(ginkgo.Report) {
		if err := errors.Join(suite.end(), collectHandedOver()); err != nil {
			ginkgo.Fail("COULD NOT TELL: " + err.Error())
		}
	}, ginkgo.Offset(1))
	if ginkgo.GinkgoParallelProcess() > 1 {
		// Otherwise RunSpecs would exit a focused run before the agents are stopped. Process 1 still reports the focus.
		t.Setenv("GINKGO_EDITOR_INTEGRATION", "true")
	}
	defer func() {
		if err := suite.end(); err != nil {
			passed = false
			t.Error(errors.Join(err, handOver(err)))
		}
	}()
	return ginkgo.RunSpecs(t, description, args...)
}

// suite holds the agents that RunSuite is to stop.
var suite agentSet

type agentSet struct {
	mu     sync.Mutex
	open   bool
	agents []Agent
}

func (s *agentSet) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = true
}

func (s *agentSet) isOpen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

func (s *agentSet) adopt(agent Agent) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open && !slices.Contains(s.agents, agent) {
		s.agents = append(s.agents, agent)
	}
	return s.open
}

func (s *agentSet) end() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	errs := make([]error, len(s.agents))
	var closing sync.WaitGroup
	for i, agent := range s.agents {
		closing.Go(func() { errs[i] = agent.Close() })
	}
	closing.Wait()
	s.open, s.agents = false, nil
	return errors.Join(errs...)
}

// handOver leaves an error for process 1 to report: ginkgo -p shows nothing that the others print after their specs.
func handOver(err error) error {
	if ginkgo.GinkgoParallelProcess() == 1 {
		return nil
	}
	return os.WriteFile(handOverPath(ginkgo.GinkgoParallelProcess()), []byte(err.Error()), 0o600)
}

func collectHandedOver() error {
	config, _ := ginkgo.GinkgoConfiguration()
	var errs []error
	for process := 2; process <= config.ParallelTotal; process++ {
		if text, err := os.ReadFile(handOverPath(process)); err == nil {
			errs = append(errs, errors.New(string(text)), os.Remove(handOverPath(process)))
		}
	}
	return errors.Join(errs...)
}

func handOverPath(process int) string {
	config, _ := ginkgo.GinkgoConfiguration()
	run := sha256.Sum256(fmt.Append(nil, config.ParallelHost, config.RandomSeed))
	return filepath.Join(os.TempDir(), fmt.Sprintf("redspec-%x-%d", run[:8], process))
}
