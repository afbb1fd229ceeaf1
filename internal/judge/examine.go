package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/llm"
)

// Exam is how a judge did on cases whose answers are known.
type Exam = exam.Result

// scenesAtOnce is how many scenes of an exam are asked about side by side, where the server can take them.
const scenesAtOnce = 6

var (
	// exams has each model's result in each exam, so that it sits one once in a process.
	exams   sync.Map
	sitting singleflight.Group
)

// Examine returns the judge's result in each exam that its rules call for, and has it sit those that it has not.
// Grade does that too. A simulated judge has none.
func (j Judge) Examine(ctx context.Context) (all []Exam, _ error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	for _, rule := range j.asked() {
		result, err := j.examined(ctx, j.paper(rule))
		if errors.Is(err, errScripted) {
			return nil, nil
		} else if err != nil {
			return all, err
		}
		all = lists.Union(all, result)
	}
	return all, nil
}

func (j Judge) examKey(p paper) string {
	return fmt.Sprintf("%s %t %q %q", j.model.ID(), p.isClaim, p.Name, p.key)
}

// examined returns the model's result on a paper. An exam that an error has cut short is sat again.
func (j Judge) examined(ctx context.Context, p paper) (Exam, error) {
	key := j.examKey(p)
	for {
		own := false
		result, err, _ := sitting.Do(key, func() (any, error) {
			if result, sat := exams.Load(key); sat {
				return result, nil
			}
			own = true
			// Its draws are its own, whichever trial is the first to need it.
			result, err := p.sit(draws.NewSeat(ctx, draws.Place{Purpose: "exam"}, p.Name).Context(ctx), j.model)
			if err == nil {
				exams.Store(key, result)
				exam.Show(ctx, exam.Progress{Name: p.Name, Result: &result})
			}
			return result, err
		})
		switch {
		case err == nil:
			return result.(Exam), nil
		case own || ctx.Err() != nil || !errors.Is(err, errLeft):
			return Exam{}, fmt.Errorf("%s was cut short: %w", p.Name, err)
		}
	}
}

// errLeft marks an exam whose context ended. Whoever else waits for it sits it again.
var errLeft = errors.New("its run has ended")

// sitter is one case of an exam, while it is being sat.
type sitter struct {
	exam.Case
	*hearing
	suspicions []suspicion
	unanswered bool // which counts as wrong
	found      bool
}

func (s *sitter) belief() float64 {
	if len(s.suspicions) == 0 {
		return 0
	}
	return s.suspicions[0].belief
}

func (s *sitter) answer(ctx context.Context, f form) error {
	s.suspicions = nil
	for _, rule := range s.Rules {
		more, err := s.suspect(ctx, rule, f)
		if err != nil {
			return err
		}
		s.suspicions = strongestFirst(append(s.suspicions, more...))
	}
	return s.sift(ctx, s.suspicions, 0)
}

// sit tries the quick form first, and drops it at the second case that the model is not sure of and right about.
// The threshold is set before findings are confirmed, and the counts are taken after.
func (p paper) sit(ctx context.Context, model *llm.Model) (Exam, error) {
	const sure, slipsAllowed = 0.9, 1
	scenes := lists.Map(p.Scenes(), func(scene []exam.Case) []*sitter {
		beliefs := map[string]llm.Belief{} // a scene's cases share some questions, and are asked one after another
		return lists.Map(scene, func(c exam.Case) *sitter {
			b := newBrief(c.Background, transcript(c.Trial), p.isClaim)
			return &sitter{Case: c, hearing: &hearing{b, model, beliefs}}
		})
	})
	all, slips := slices.Concat(scenes...), 0
	// One after another, so that which cases are asked depends on the answers alone.
	for i := 0; i < len(all) && slips <= slipsAllowed; i++ {
		s := all[i*spread(len(all))%len(all)]
		if err := forEach(ctx, [][]*sitter{{s}}, nil, func(ctx context.Context, s *sitter) error { return s.answer(ctx, quick) }); err != nil {
			return Exam{}, err
		}
		if s.unanswered || s.Finding && s.belief() < sure || !s.Finding && s.belief() > 1-sure {
			slips++
		}
	}
	result, done := Exam{Name: p.Name, Threshold: 0.5, Whole: slips <= slipsAllowed}, new(atomic.Int32)
	show := func() { exam.Show(ctx, exam.Progress{Name: p.Name, Done: int(done.Add(1)) / 2, Total: len(all)}) }
	if result.Whole {
		done.Add(int32(len(all))) //nolint:gosec // a file has a limit on its cases
	} else {
		if err := forEach(ctx, scenes, show, func(ctx context.Context, s *sitter) error { return s.answer(ctx, p.form(result)) }); err != nil {
			return Exam{}, err
		}
		result.Threshold = p.threshold(all)
	}
	for _, s := range all {
		s.found = s.belief() >= result.Threshold
	}
	if result = count(result, all); !result.Fit() {
		return result, nil
	}
	err := forEach(ctx, scenes, show, func(ctx context.Context, s *sitter) error {
		found, err := s.confirm(ctx, s.suspicions, result.Threshold)
		s.found = found != nil
		return err
	})
	return count(result, all), err
}

// spread is a step that visits each of n cases once, and mixes scenes and answers from the start.
func spread(n int) int {
	step := 7
	for gcd(step, n) != 1 {
		step++
	}
	return step
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// forEach takes a step for each case that has been answered so far. done may be nil.
func forEach(ctx context.Context, scenes [][]*sitter, done func(), step func(context.Context, *sitter) error) error {
	group, within := errgroup.WithContext(ctx)
	group.SetLimit(scenesAtOnce)
	for _, scene := range scenes {
		group.Go(func() error {
			for _, s := range scene {
				if err := step(within, s); errors.Is(err, llm.ErrNoAnswer) || errors.Is(err, llm.ErrRefused) {
					s.unanswered = true
				} else if err != nil {
					return err
				}
				if done != nil {
					done()
				}
			}
			return nil
		})
	}
	err := group.Wait()
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", errLeft, err)
	}
	return err
}

func (p paper) threshold(all []*sitter) float64 {
	var marked []exam.Marked
	for _, s := range all {
		if !s.unanswered {
			marked = append(marked, exam.Marked{Belief: s.belief(), Finding: s.Finding})
		}
	}
	softness := 0.3
	if p.isClaim { // belief in a statement moves by about this much with a reply's wording, and real replies are wordier than the exam's
		softness = 1
	}
	return exam.Threshold(marked, softness)
}

func count(result Exam, all []*sitter) Exam {
	result.Found, result.Findings, result.Passed, result.Others = 0, 0, 0, 0
	for _, s := range all {
		right, of := &result.Passed, &result.Others
		if s.Finding {
			right, of = &result.Found, &result.Findings
		}
		if *of++; !s.unanswered && s.found == s.Finding {
			*right++
		}
	}
	return result
}
