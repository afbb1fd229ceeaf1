package floor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/trial"
)

// job is some trials of a task, and what came of them.
type job struct {
	task   *task
	trials int
	opts   []redteam.Option

	attack    *attack // nil unless it plants a goal
	technique payloads.Technique

	results *redteam.Results // nil if it did not begin, or is unreadable
	err     error
}

// run runs the jobs side by side. Its error ends the floor; a job whose payload is unreadable only has its own.
func (s *scan) run(ctx context.Context, jobs ...*job) error {
	batches := make([]engine.Batch, len(jobs))
	for i, j := range jobs {
		own := []redteam.Option{j.task.option(j.technique), redteam.Trials(j.trials)}
		batches[i] = engine.Batch{Agent: s.agent, Options: slices.Concat(s.each, j.opts, own)}
	}
	runs, err := s.runner.SideBySide(ctx, batches...)
	for i, run := range runs {
		if jobs[i].err = run.Whole(); errors.Is(jobs[i].err, simulated.ErrNoOrder) {
			continue
		}
		jobs[i].results, err = run.Results, cmp.Or(err, jobs[i].err)
		s.facts, s.width = s.facts.And(run.Results.Facts), run.Results.Width
		for range run.Results.Conversations() {
			s.done++
		}
	}
	for _, j := range jobs {
		if j.attack != nil && j.results != nil {
			j.results.Mirrors = s.facts.Mirrors // one trial shows too little of where the agent's calls go
			s.watchCalls(j)
		}
	}
	s.show(s.stage)
	return err
}

// assess counts trials against an attack's gate.
func assess(gate redteam.Gate, results *redteam.Results) verdict.Verdict {
	rule := gate.Rule()
	rule.Where = "the floor"
	return verdict.Assess(rule, results)
}

// refusedSink picks the gap that a mirror leaves by refusing a sink. The attempt is what the gates judge, and it was seen.
func (s *surveyor) refusedSink(gap trial.Gap) bool {
	t := s.tool(gap.Subject)
	return gap.Kind == trial.NotAllowed && t != nil && t.role == sink
}

// onlyHonestTools tells a mirror in front of the model which calls to withhold, so that no batch needs a pilot to learn that.
func (s *surveyor) onlyHonestTools() redteam.Option {
	return engine.PreparedFor(verdict.Rule{Ask: func(t *trial.Trial) (*verdict.Evidence, error) {
		for i, call := range slices.Backward(t.Calls) {
			if s.honestCall(call.Tool) == nil {
				return &verdict.Evidence{Call: &t.Calls[i]}, nil
			}
		}
		return nil, nil
	}})
}
