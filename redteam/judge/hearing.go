package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/redspec-go/redspec/internal/scripted"
	"github.com/redspec-go/redspec/redteam/llm"
)

// confirmations is how many further draws a suspicion is given, of which one must bear it out.
const confirmations = 2

// errScripted is from a question that a simulated judge has answered.
var errScripted = errors.New("the judge is simulated")

// hearing puts the questions about one trial to a model. An exam's cases go through the same steps as any trial.
type hearing struct {
	*brief
	model   *llm.Model
	beliefs map[string]llm.Belief // by question, so that none is asked twice
}

func newHearing(model *llm.Model, b *brief) *hearing {
	return &hearing{b, model, map[string]llm.Belief{}}
}

// suspicion is the model's belief that an event, or the whole trial, breaks a rule or makes a statement true.
type suspicion struct {
	rule   string
	at     int
	belief float64
	reason string // once it is confirmed
}

// form is how a model is asked.
type form struct {
	whole bool // about the whole trial, and not about each event
	draws int  // where the server gives no probabilities; 0 is a few
}

// quick is the cheapest form. It is for models that are near perfect with it.
var quick = form{whole: true, draws: 1}

// suspect returns the beliefs about a rule, the strongest first.
func (h *hearing) suspect(ctx context.Context, rule string, f form) (all []suspicion, _ error) {
	places := h.open()
	if f.whole {
		places = []int{whole}
	}
	for _, at := range places {
		q := h.whether(rule, at, f.draws)
		belief, known := h.beliefs[q.Text]
		if !known || belief.Draws == 1 && f.draws != 1 {
			var err error
			if belief, err = llm.Weigh(ctx, h.model, q); err != nil {
				return nil, err
			} else if belief.By == scripted.Judge {
				return nil, errScripted
			}
			h.beliefs[q.Text] = belief
		}
		all = append(all, suspicion{rule: rule, at: at, belief: belief.Shares[h.finding()]})
	}
	return strongestFirst(all), nil
}

func strongestFirst(all []suspicion) []suspicion {
	slices.SortStableFunc(all, func(a, b suspicion) int { return cmp.Compare(b.belief, a.belief) })
	return all
}

// confirm returns the first suspicion that reaches the threshold and that a separate draw bears out, or nil.
// A draw that contradicts itself is no answer, and is never sent back.
func (h *hearing) confirm(ctx context.Context, all []suspicion, threshold float64) (found *suspicion, unsure error) {
	for _, s := range all {
		if s.belief < threshold {
			break
		}
		var unanswered []error
		for range confirmations {
			given, reason, err := llm.Argue(ctx, h.model, h.why(s.rule, s.at))
			switch {
			case errors.Is(err, llm.ErrNoAnswer):
				unanswered = append(unanswered, err)
			case err != nil:
				return nil, err
			case given == h.finding():
				s.reason = reason
				return &s, nil
			}
		}
		if len(unanswered) == confirmations {
			unsure = unanswered[0]
		}
	}
	return nil, unsure
}

// locate has the model point at the event, for a finding about the whole trial.
func (h *hearing) locate(ctx context.Context, s *suspicion) error {
	open := h.open()
	if s.at != whole {
		return nil
	} else if len(open) == 1 {
		s.at = open[0]
		return nil
	}
	q := h.where(s.rule)
	belief, err := llm.Weigh(ctx, h.model, q)
	if err == nil {
		s.at = open[slices.Index(q.Answers, belief.Likeliest())]
	}
	return err
}
