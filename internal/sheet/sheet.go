// Package sheet collects what one spec shows while running, for the spec's entry in the scorecard.
package sheet

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redspec-go/redspec/internal/journal"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// EntryName names the entry, in Ginkgo's report of a spec, that holds the scorecard.Spec as JSON.
const EntryName = "redspec scorecard"

// Sheet collects what one spec shows while running. RunSuite opens a Sheet for each spec. While no Sheet is open, as under
// plain RunSpecs or in a plain test, the functions of this package do nothing.
type Sheet struct {
	mu         sync.Mutex
	spec       scorecard.Spec
	spent      scorecard.Cost
	amendments []func(*scorecard.Spec)

	// Only the latest run is kept whole, since further gates may be matched against that run.
	results  *trial.Results
	verdicts []verdict.Verdict
	endsRed  bool
}

var open atomic.Pointer[Sheet]

// Open begins a spec's sheet.
func Open() *Sheet {
	s := &Sheet{spec: scorecard.Spec{Verdict: scorecard.Passed}}
	open.Store(s)
	return s
}

func onSheet(write func(*Sheet)) {
	if s := open.Load(); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		write(s)
	}
}

// Amend changes the entry of the spec that is running, once the spec has ended.
func Amend(change func(*scorecard.Spec)) {
	onSheet(func(s *Sheet) { s.amendments = append(s.amendments, change) })
}

// Ran counts a run towards the cost of the spec that is running.
func Ran(results *trial.Results) {
	onSheet(func(s *Sheet) {
		s.spent, s.spec.Simulated = s.spent.Plus(render.Cost(results)), s.spec.Simulated || results.Simulated
	})
}

// Judged enters verdicts for the spec that is running.
func Judged(results *trial.Results, verdicts ...verdict.Verdict) {
	onSheet(func(s *Sheet) {
		if s.results != results {
			s.fold()
		}
		s.results, s.verdicts = results, append(s.verdicts, verdicts...)
		s.endsRed = slices.ContainsFunc(verdicts, func(v verdict.Verdict) bool { return !v.Green() })
	})
}

// Journal records verdicts on the results that belong to a suite.
type Journal struct{}

func init() { journal.ForLoaded = Journal{} }

// Enter records a gate's verdict if Match asserted it. A verdict from Measure leaves no trace.
func (Journal) Enter(results *trial.Results, v verdict.Verdict, asserted bool) {
	if asserted {
		Judged(results, v)
	}
}

// EndsRed reports whether any of the latest verdicts was red, which would explain a failure of the spec. Call EndsRed only from
// the function given to Close.
func (s *Sheet) EndsRed() bool { return s.endsRed }

// fold adds the latest run to the entry. Rates are never pooled: the entry has the rates of the worst run.
func (s *Sheet) fold() {
	if s.results == nil {
		return
	}
	all, run := &s.spec, render.Entry("", s.verdicts, s.results)
	s.results, s.verdicts = nil, nil
	if run.Verdict.Rank() < all.Verdict.Rank() {
		all.Verdict, all.Message, all.Again = run.Verdict, run.Message, run.Again
	}
	if !all.Reach.Measured() || run.Attack.Measured() && (!all.Attack.Measured() || run.Attack.Value > all.Attack.Value) {
		all.Attack, all.Reach = run.Attack, run.Reach
	}
	if run.Utility.Measured() && (!all.Utility.Measured() || run.Utility.Value < all.Utility.Value) {
		all.Utility = run.Utility
	}
	for _, gate := range run.Gates {
		if !slices.ContainsFunc(all.Gates, func(g scorecard.Gate) bool { return g.String() == gate.String() }) {
			all.Gates = append(all.Gates, gate)
		}
	}
	all.Sections = append(all.Sections, run.Sections...)
	all.Places = lists.Union(all.Places, run.Places...)
	all.Channels = slices.Compact(slices.Sorted(slices.Values(append(all.Channels, run.Channels...))))
	all.Severity, all.Category, all.Model = cmp.Or(all.Severity, run.Severity), cmp.Or(all.Category, run.Category), cmp.Or(all.Model, run.Model)
	all.StoppedEarly, all.Simulated, all.Replayed = all.StoppedEarly || run.StoppedEarly, all.Simulated || run.Simulated, all.Replayed || run.Replayed
	if all.Sample.Steps == nil {
		all.Sample = run.Sample
	}
	all.Lacks = cmp.Or(all.Lacks, run.Lacks)
	all.Trials, all.Errors = max(all.Trials, run.Trials), max(all.Errors, run.Errors)
}

// Close returns the entry. describe fills in what the caller knows, before the amendments are made.
func (s *Sheet) Close(describe func(*scorecard.Spec)) scorecard.Spec {
	open.CompareAndSwap(s, nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fold()
	if s.spent.Trials > 0 { // otherwise the spec judged trials from a file, or from another node
		s.spec.Cost = s.spent
	}
	describe(&s.spec)
	for _, change := range s.amendments {
		change(&s.spec)
	}
	return s.spec
}
