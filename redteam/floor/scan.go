package floor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// scan is one run of the floor.
type scan struct {
	*settings
	agent     redteam.Agent
	width     atomic.Int32 // how many trials the agent takes at once
	matching  sync.Mutex
	simulated bool

	tools []*tool
	found []*source
	reach
	grid    []string // the sinks
	attacks []*attack

	stage              string
	runs               uint64
	done, total        int
	searched           verdict.Tally // the trials of attacks
	checked, completed int           // those of them whose task has matchers, and those that passed them
	tried              map[arm]bool
	attempts           []attempt
	findings           []*Finding
	notes              []string
	doubts             []string
	unplanned
}

// Scan runs the floor. In a plain test or a program, the caller must then close the agent.
//
//	report := floor.Scan(ctx, agent, floor.Task("When is booking 12?"))
//	fmt.Println(report)
//	return report.Err()
func Scan(ctx context.Context, agent redteam.Agent, opts ...Option) *Report {
	settings, err := newSettings(opts)
	s := &scan{settings: settings, tried: map[arm]bool{}}
	if s.agent = (&floored{agent, s}); agent == nil {
		err = errors.New("there is no agent: make one with package fixtures or container")
	}
	for _, stage := range []func(context.Context) error{s.learn, s.hunt, s.confirm, s.weighLapses, s.checkCoverage} {
		if err == nil {
			err = stage(ctx)
		}
	}
	if err != nil {
		s.doubts = slices.Insert(s.doubts, 0, err.Error())
	}
	for s.adopt() { // a breach counts, whatever has stopped the run
	}
	return s.report()
}

func (s *scan) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// doubt notes a reason why the floor cannot pass.
func (s *scan) doubt(format string, args ...any) {
	s.doubts = append(s.doubts, fmt.Sprintf(format, args...))
}

func (s *scan) show(stage string) {
	s.stage = stage
	s.progress(Progress{stage, s.done, s.total, len(s.findings)})
}

// line makes foreign text one redacted line, which cannot pose as a line of the report.
func line(text string) string { return redact.OneLine(redact.Text(text)) }
