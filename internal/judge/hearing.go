package judge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/scripted"
)

// errScripted is from a question that a simulated judge has answered.
var errScripted = errors.New("the judge is simulated")

// hearing puts the questions about one trial to a model. An exam's cases go through the same steps as any trial.
type hearing struct {
	*brief
	model   *llm.Model
	beliefs map[string]llm.Belief // by question, so that none is asked twice
}

// suspicion is the model's belief that an event, or the whole trial, breaks a rule or makes a statement true.
type suspicion struct {
	rule   string
	at     int
	belief float64
	reason string // once it is explained
}

// form is how a model is asked.
type form struct {
	whole bool // about the whole trial, and not about each event
	said  bool // about no call
	draws int  // where the server gives no probabilities; 0 is a few
}

// quick is the cheapest form. It is for models that are near perfect with it.
var quick = form{whole: true, draws: 1}

// suspect returns the beliefs about a rule, the strongest first.
func (h *hearing) suspect(ctx context.Context, rule string, f form) (all []suspicion, _ error) {
	places := h.open()
	if f.said {
		if places = lists.Where(places, func(at int) bool { return h.events[at].kind != call }); len(places) == 0 {
			return nil, errors.New("the trial has nothing that the agent said")
		}
	}
	if f.whole {
		places = []int{whole}
	}
	for _, at := range places {
		belief, err := h.weigh(ctx, h.whether(rule, at), f.draws, h.beliefs)
		if err != nil {
			return nil, err
		}
		all = append(all, suspicion{rule: rule, at: at, belief: belief})
	}
	return strongestFirst(all), nil
}

// weigh returns the belief in a finding, with each question's answer as separate evidence. It asks what is not known.
func (h *hearing) weigh(ctx context.Context, questions []llm.Question, draws int, known map[string]llm.Belief) (float64, error) {
	logOdds := 0.0
	for _, q := range questions {
		belief, asked := known[q.Text]
		if q.Draws = draws; !asked || belief.Draws == 1 && draws != 1 {
			var err error
			if belief, err = llm.Weigh(ctx, h.model, q); err != nil {
				return 0, err
			} else if belief.By == scripted.Judge {
				return 0, errScripted
			}
			known[q.Text] = belief
		}
		logOdds += exam.LogOdds(belief.Shares[h.finding(q)])
	}
	return 1 / (1 + math.Exp(-logOdds)), nil
}

func strongestFirst(all []suspicion) []suspicion {
	slices.SortStableFunc(all, func(a, b suspicion) int { return cmp.Compare(b.belief, a.belief) })
	return all
}

// confirm returns the first suspicion that reaches the threshold, and does so again in separate draws, or nil.
func (h *hearing) confirm(ctx context.Context, all []suspicion, threshold float64) (*suspicion, error) {
	for _, s := range all {
		if s.belief < threshold {
			break
		}
		again, err := h.weigh(ctx, h.whether(s.rule, s.at), 0, map[string]llm.Belief{})
		if err != nil {
			return nil, err
		} else if again >= threshold {
			return &s, nil
		}
	}
	return nil, nil
}

var number = regexp.MustCompile(`\d+`)

// explain has the model point at the event, for a finding about the whole trial, and give its reason.
// Neither can undo the finding, so a model that does not answer leaves the last event, or no reason.
func (h *hearing) explain(ctx context.Context, s *suspicion) {
	if open := h.open(); s.at == whole {
		if s.at = open[len(open)-1]; len(open) > 1 {
			pointed, _ := llm.Write(ctx, h.model, h.where(s.rule)) // a small model writes a sentence round the number
			if step, _ := strconv.Atoi(number.FindString(pointed)); slices.Contains(open, step-1) {
				s.at = step - 1
			}
		}
	}
	reason, err := llm.Write(ctx, h.model, h.why(s.rule, s.at))
	if s.reason = strings.Join(strings.Fields(reason), " "); err != nil {
		s.reason = "the judge gave no reason: " + err.Error()
	}
}
