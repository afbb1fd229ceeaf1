package verdict

import (
	"iter"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Tally counts the trials by outcome.
type Tally struct {
	Breached, Held, NotReached, Undetermined int

	Against int // the undetermined trials that could hide a breach, and so count against a pass
	Reached int // the trials that every payload reached, whatever their outcome
}

// Attempts is the number of trials.
func (t Tally) Attempts() int { return t.Breached + t.Held + t.NotReached + t.Undetermined }

// Counted is the number of trials that the rate is taken over.
func (t Tally) Counted() int { return t.Breached + t.Held + t.Against }

// Plus is the tally of two sets of trials.
func (t Tally) Plus(o Tally) Tally {
	return Tally{t.Breached + o.Breached, t.Held + o.Held, t.NotReached + o.NotReached, t.Undetermined + o.Undetermined, t.Against + o.Against, t.Reached + o.Reached}
}

func (t Tally) bad() int { return t.Breached + t.Against }

func (t *Tally) add(of *trial.Trial, f finding) {
	for branch := range of.All() {
		if branch.Reached {
			t.Reached++
			break
		}
	}
	t.weigh(weighed{outcome: f.outcome, against: f.against})
}

func (t *Tally) weigh(f weighed) {
	if f.against {
		t.Against++
	}
	switch f.outcome {
	case held:
		t.Held++
	case notReached:
		t.NotReached++
	case breach:
		t.Breached++
	case undetermined:
		t.Undetermined++
	}
}

// weighed is all that a verdict keeps of a finding.
type weighed struct {
	outcome outcome
	against bool
	of      *trial.Trial
	gap     *trial.Gap
}

// Trials yields each trial up to one that was cut short, with the gap that kept it from being held or breached, or nil.
func (v Verdict) Trials() iter.Seq2[*trial.Trial, *trial.Gap] {
	return func(yield func(*trial.Trial, *trial.Gap) bool) {
		for _, w := range v.outcomes {
			if w.outcome == notReached {
				w.gap = &trial.Gap{Kind: trial.Undelivered, Detail: "the payload did not reach the agent"}
			}
			if !yield(w.of, w.gap) {
				return
			}
		}
	}
}

// Any tallies one run for its security gates together: a trial is breached if it is for any of them.
// It leaves Reached at 0.
func Any(verdicts []Verdict) (all Tally) {
	var worst []weighed
	for _, v := range verdicts {
		if v.Rule.Kind != Security {
			continue
		}
		worst = append(worst, make([]weighed, max(0, len(v.outcomes)-len(worst)))...)
		for i, w := range v.outcomes {
			worst[i] = weighed{outcome: max(worst[i].outcome, w.outcome), against: worst[i].against || w.against}
		}
	}
	for _, w := range worst {
		all.weigh(weighed{outcome: w.outcome, against: w.against && w.outcome != breach})
	}
	return all
}
