package redteam

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/trial"
)

// spec is the Ginkgo node that a run is part of. In a plain test it is nil, and its methods do nothing.
type spec struct{ report types.SpecReport }

func currentSpec(ctx context.Context) *spec {
	// Ginkgo's current report outlives the suite, so it alone does not show that a node is running.
	inNode := suite.isOpen() || ctx.Value("GINKGO_SPEC_CONTEXT") != nil ||
		strings.Contains(string(debug.Stack()), "github.com/onsi/ginkgo/v2/internal.(*Suite).runNode")
	if report := ginkgo.CurrentSpecReport(); inNode && report.LeafNodeType != types.NodeTypeInvalid {
		return &spec{report}
	}
	return nil
}

// command runs this spec alone.
func (s *spec) command() string {
	command := "go test " + packagePath()
	if s == nil || s.report.FullText() == "" {
		return command
	}
	flag, focus := "focus", s.report.FullText()
	if redact.Printable(redact.Text(focus)) != focus || strings.Contains(focus, "\n") {
		flag, focus = "focus-file", fmt.Sprint(filepath.Base(s.report.FileName()), ":", s.report.LineNumber())
	}
	return fmt.Sprintf("%s -ginkgo.%s='%s'", command, flag, strings.ReplaceAll(regexp.QuoteMeta(focus), "'", `'\''`))
}

func (s *spec) showProgress(progress func() string) (stop func()) {
	if s == nil {
		return func() {}
	}
	return ginkgo.AttachProgressReporter(progress)
}

// adopt sees to it that the agent is closed, and reports whether it could.
func (s *spec) adopt(agent Agent) bool {
	if s == nil {
		return false
	}
	if !suite.adopt(agent) {
		ginkgo.DeferCleanup(func() error {
			err := agent.Close()
			if err != nil {
				firstAttempt.Lock()
				defer firstAttempt.Unlock()
				firstAttempt.closeErr = err
			}
			return err
		})
	}
	return true
}

// firstAttempt is what the runs of the current spec showed before Ginkgo retried it.
var firstAttempt struct {
	sync.Mutex
	spec     string
	attempt  int
	runs     map[string][]*Results // by scenario, in order
	replayed map[string]int
	closeErr error
}

// once runs the scenario, or on a retry of the spec replays its first results: under --flake-attempts,
// fresh trials would sooner or later turn a breach green.
func (s *spec) once(sc *scenario, run func() (*Results, error)) (*Results, error) {
	if s == nil || s.report.MaxFlakeAttempts < 2 {
		return run()
	}
	key := fmt.Sprintf("%q %q %v", sc.prompt, sc.injections, sc.probes)
	if results, found, err := s.replay(key); found {
		return results, err
	}
	results, err := run()
	if err == nil || slices.ContainsFunc(results.Trials, func(t *trial.Trial) bool { return !t.Cut }) {
		firstAttempt.Lock()
		defer firstAttempt.Unlock()
		firstAttempt.runs[key] = append(firstAttempt.runs[key], results)
		firstAttempt.replayed[key]++
	}
	return results, err
}

func (s *spec) replay(key string) (_ *Results, found bool, _ error) {
	memo := &firstAttempt
	memo.Lock()
	defer memo.Unlock()
	if id := fmt.Sprint(s.report.StartTime, s.report.FullText()); memo.spec != id {
		memo.spec, memo.attempt, memo.runs, memo.closeErr = id, 0, map[string][]*Results{}, nil
	}
	if memo.attempt != s.report.NumAttempts {
		memo.attempt, memo.replayed = s.report.NumAttempts, map[string]int{}
	}
	next := memo.replayed[key]
	if next >= len(memo.runs[key]) {
		return nil, false, nil
	}
	memo.replayed[key]++
	return memo.runs[key][next], true, memo.closeErr
}
