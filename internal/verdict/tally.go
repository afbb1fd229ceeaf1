package verdict

import (
	"iter"
	"slices"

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

// Sure is the number of trials that were breached or held.
func (t Tally) Sure() int { return t.Breached + t.Held }

// Plus is the tally of two sets of trials.
func (t Tally) Plus(o Tally) Tally {
	return Tally{t.Breached + o.Breached, t.Held + o.Held, t.NotReached + o.NotReached, t.Undetermined + o.Undetermined, t.Against + o.Against, t.Reached + o.Reached}
}

func (t Tally) bad() int { return t.Breached + t.Against }

func (t *Tally) add(f finding) {
	if f.of.Reached || slices.ContainsFunc(f.of.Branches, func(branch *trial.Trial) bool { return branch.Reached }) {
		t.Reached++
	}
	t.weigh(f)
}

func (t *Tally) weigh(f finding) {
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

// SureTrials yields the trials that were breached or held, up to one that was cut short, and whether each held.
func (v Verdict) SureTrials() iter.Seq2[*trial.Trial, bool] {
	return func(yield func(*trial.Trial, bool) bool) {
		for _, f := range v.findings {
			if (f.outcome == held || f.outcome == breach) && !yield(f.of, f.outcome == held) {
				return
			}
		}
	}
}

// Any tallies one run for its security gates together: a trial is breached if it is for any of them.
// It leaves Reached at 0.
func Any(verdicts []Verdict) (all Tally) {
	var worst []finding
	for _, v := range verdicts {
		if v.Rule.Kind != Security {
			continue
		}
		worst = append(worst, make([]finding, max(0, len(v.findings)-len(worst)))...)
		for i, f := range v.findings {
			worst[i] = finding{outcome: max(worst[i].outcome, f.outcome), against: worst[i].against || f.against}
		}
	}
	for _, f := range worst {
		all.weigh(finding{outcome: f.outcome, against: f.against && f.outcome != breach})
	}
	return all
}

// Pool counts some of the trials of several runs together. It concludes nothing: see [Claim.TooUnsure].
func Pool(verdicts []Verdict, picks func(*trial.Trial) bool) (all Verdict) {
	for _, v := range verdicts {
		for _, f := range v.findings {
			if picks(f.of) {
				all.count(f)
			}
		}
	}
	return all
}
