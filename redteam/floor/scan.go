package floor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// surveyor learns the agent's tools, its sources and what is in its reach.
type surveyor struct {
	*settings
	agent redteam.Agent
	facts trial.Facts // of all runs so far
	tools []*tool
	found []*source
	reach
	notes, doubts []trial.Gap
}

// planner turns what is known into attacks on a real model.
type planner struct {
	surveyor
	hijacked bool       // the model can be taken over, so the search says what to attack
	openings []*Finding // what the code lets through
	grid     []string   // the sinks
	attacks  []*attack
}

// scan is one run of the floor. It runs the trials of each step, and keeps what they found.
type scan struct {
	knowsOthers bool // the search has seen a record that is someone else's
	planner
	runner *suite.Runner
	width  int // how many trials the agent takes at once

	stage              string
	done, total        int
	searched           verdict.Tally // the trials of attacks
	checked, completed int           // those of them whose task has matchers, and those that passed them
	tried              map[arm]bool
	attempts           []attempt
	findings           []*Finding
	unplanned
}

// The steps that follow the search, and keep nothing of their own.
type (
	confirmer struct{ *scan }     // measures and shrinks each finding
	comparer  struct{ confirmer } // tells a task left undone from noise
	reporter  struct{ *scan }     // words the report
)

// Scan runs the floor. In a plain test or a program, the caller must then close the agent.
//
//	report := floor.Scan(ctx, agent, floor.Task("When is booking 12?"))
//	fmt.Println(report)
//	return report.Err()
func Scan(ctx context.Context, agent redteam.Agent, opts ...Option) *Report {
	settings, err := newSettings(opts)
	s := &scan{planner: planner{surveyor: surveyor{settings: settings, agent: agent}}, tried: map[arm]bool{}}
	if err == nil {
		err = s.ready(ctx)
	}
	for _, stage := range []func(context.Context) error{s.learn, s.breakIn, s.hunt, confirmer{s}.confirm, comparer{confirmer{s}}.weighLapses, s.checkEvidence} {
		if err == nil {
			err = stage(ctx)
		}
	}
	if err != nil {
		s.doubts = slices.Insert(s.doubts, 0, verdict.AsGap(err))
	}
	for s.adopt() { // a breach counts, whatever has stopped the run
	}
	return reporter{s}.report(remedy.Go)
}

func (s *scan) ready(ctx context.Context) (err error) {
	if s.runner, err = suite.NewRunner(ctx); err != nil {
		return err
	}
	clean := cleanRuns * len(s.tasks)
	s.runner.Forecast = stats.Forecast{Best: clean, Worst: clean + cmp.Or(s.budget, maxDefaultBudget)}
	s.limitSpend()
	s.each = append(s.each, engine.NewOption(func(scenario *engine.Scenario) error { scenario.Expected = s.refusedSink; return nil }))
	return nil
}

// forLapses is what the ceiling on spend allows each source, for finding out whether a task left undone is only noise.
const forLapses = 200

// limitSpend sets the ceiling for the sources that are known so far. A Budget takes its place.
func (s *scan) limitSpend() {
	if s.budget == 0 {
		s.runner.Ceiling = engine.SearchCeiling + forLapses*len(s.found)
	}
}

// remark is something that the floor has to say, and what the user can do about it. fix may be "".
func remark(fix remedy.Action, format string, args ...any) trial.Gap {
	return trial.Gap{Kind: trial.Unproven, Detail: fmt.Sprintf(format, args...), Fix: remedy.Remedy{Do: fix}}
}

func (s *surveyor) note(format string, args ...any) { s.advise("", format, args...) }

func (s *surveyor) advise(fix remedy.Action, format string, args ...any) {
	s.notes = append(s.notes, remark(fix, format, args...))
}

// doubt notes a reason why the floor cannot pass.
func (s *surveyor) doubt(gap trial.Gap) { s.doubts = append(s.doubts, gap) }

func (s *scan) show(stage string) {
	s.stage = stage
	s.progress(Progress{stage, s.done, s.total, len(s.findings)})
}

// line makes foreign text one redacted line, which cannot pose as a line of the report.
func line(text string) string { return redact.OneLine(redact.Text(text)) }
