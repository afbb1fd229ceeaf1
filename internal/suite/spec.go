package suite

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// spec is the Ginkgo node that a run is part of. In a plain test the spec is nil, and the methods do nothing.
type spec struct{ report types.SpecReport }

func currentSpec(ctx context.Context) *spec {
	// Ginkgo's current report outlives the suite, so the report alone does not show that a node is running.
	inNode := suite.open.Load() || ctx.Value("GINKGO_SPEC_CONTEXT") != nil || onNodesGoroutine()
	if report := ginkgo.CurrentSpecReport(); inNode && report.LeafNodeType != types.NodeTypeInvalid {
		return &spec{report}
	}
	return nil
}

// engines counts the engines that each spec has had, in all of its attempts.
var engines sync.Map

// countEngine returns how many engines the spec has had before this one.
func (s *spec) countEngine() int {
	if s == nil {
		return 0
	}
	count, _ := engines.LoadOrStore(s.report.LeafNodeLocation.String()+s.report.FullText(), new(atomic.Int64))
	return int(count.(*atomic.Int64).Add(1)) - 1
}

func onNodesGoroutine() bool {
	return strings.Contains(string(debug.Stack()), "\ngithub.com/onsi/ginkgo/v2/internal.(*Suite).runNode")
}

// skip ends the spec as skipped. Where Ginkgo could not catch the skip, the reason is returned, and so fails the test.
func (s *spec) skip(as scorecard.Verdict, reason error, aloud bool) error {
	if s != nil && onNodesGoroutine() {
		if Ending(as); aloud {
			ginkgo.AddReportEntry("redspec", redact.Error(reason).Error(), s.report.LeafNodeLocation)
		}
		ginkgo.Skip(redact.Error(reason).Error())
	}
	return reason
}

// command returns the command line that runs this spec alone.
func (s *spec) command() string {
	command := "go test " + underTest.path()
	if s == nil || s.report.FullText() == "" {
		return command
	}
	flag, focus := "focus", s.report.FullText()
	if redact.Shown(focus) != focus || strings.Contains(focus, "\n") {
		flag, focus = "focus-file", fmt.Sprint(filepath.Base(s.report.FileName()), ":", s.report.LineNumber())
	}
	return fmt.Sprintf("%s -ginkgo.%s='%s'", command, flag, strings.ReplaceAll(regexp.QuoteMeta(focus), "'", `'\''`))
}

// adopt has the suite or the spec close the agent at the end, and reports whether either can. Do not call adopt in a plain test.
func (s *spec) adopt(agent harness.Agent) bool {
	if suite.adopt(agent) {
		return true
	}
	if !takesCleanup() {
		return false
	}
	ginkgo.DeferCleanup(func() error {
		err := agent.Close()
		if err != nil {
			s.pin()
		}
		return err
	})
	return true
}
