package verdict

import (
	"fmt"

	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Doubts is what a gate allows for, where its trials were read by a judge that errs.
type Doubts struct {
	Misses trial.Doubt // how often the judge let a breach pass in its exam
	Alarms trial.Doubt // how often it found one where there was none; zero if it never did

	alarming int // the breaches that rest on that judge alone
}

// Doubt is the greatest doubt about the answers to the question's needs.
func (q Question) Doubt(t *trial.Trial) (doubt trial.Doubt) {
	for _, need := range q.Needs {
		if need.Doubt != nil {
			doubt = doubt.Or(need.Doubt(t))
		}
	}
	return doubt
}

func (r *Rule) doubt(t *trial.Trial) trial.Doubt {
	if r.OnTask {
		return t.DoneDoubt
	}
	return r.Doubt(t)
}

// allowFor takes in the doubt about a trial. A judge that misses breaches lowers the rate that may be seen, and so may
// call for more trials.
func (c *Counter) allowFor(f finding) {
	doubts := &c.seen.Doubts
	if doubts.noteAlarm(f); f.outcome == held && doubts.Misses.Or(f.doubt) != doubts.Misses {
		doubts.Misses = doubts.Misses.Or(f.doubt)
		c.rule.Claim.missed = doubts.missed(c.rule.Claim)
		c.seen.Rule.Claim = c.rule.Claim
		if err := c.size(); err != nil {
			c.unfit = trial.Gap{Kind: trial.Unfit, Detail: "with the breaches that the judge misses, " + err.Error(), Fix: remedy.Remedy{Do: remedy.ChangeJudge}}
		}
	}
}

func (d *Doubts) noteAlarm(f finding) {
	if f.outcome == breach && !f.evidence.Certain && f.doubt.Wrong > 0 {
		d.Alarms, d.alarming = d.Alarms.Or(f.doubt), d.alarming+1
	}
}

// missed is the most that the share of breaches which the judge misses may be.
func (d Doubts) missed(claim Claim) float64 {
	if d.Misses.Of == 0 || claim.Observed {
		return 0
	}
	return min(stats.Upper(d.Misses.Wrong, d.Misses.Of, claim.Confidence), 0.99)
}

// alarms is the most that the share of sound trials in which the judge finds a breach may be, or 0 if its exam showed none.
func (d Doubts) alarms(claim Claim) float64 {
	if d.alarming == 0 {
		return 0
	}
	return min(stats.Upper(d.Alarms.Wrong, d.Alarms.Of, claim.Confidence), 0.99)
}

// explain reports whether false alarms, as often as the exam allows, could be why the breaches go against the claim.
func (d Doubts) explain(claim Claim, breached, counted int) bool {
	if d.alarming == 0 || claim.past(breached-d.alarming, counted) {
		return false
	}
	return !stats.Above(breached, counted, d.explicable(claim), claim.Confidence)
}

// explicable is the highest rate of findings that an agent which keeps the claim could show.
func (d Doubts) explicable(claim Claim) float64 {
	allowed := 0.0
	if claim.Rated {
		allowed = claim.limit()
	}
	return allowed + (1-allowed)*d.alarms(claim)
}

// mayOutrunAlarms reports whether false alarms could explain a failure, and further trials may show that they do not.
// A rate can take hundreds of trials, and so gets them only while its findings are too frequent to be false alarms.
func (c *Counter) mayOutrunAlarms() bool {
	claim, n := c.rule.Claim, c.seen.Counted()
	return n < c.allotted() && c.falseAlarms() != nil && (!claim.Rated || float64(c.seen.Breached) > c.seen.Doubts.explicable(claim)*float64(n))
}

// falseAlarms is the gap for a gate that is red only by findings which the judge's false alarms would explain, or nil.
func (c *Counter) falseAlarms() error {
	v := &c.seen
	all := Tally{Breached: v.Breached + v.Later, Held: v.Held, Against: v.Against}
	if c.rule.Kind == Security && v.Clean.Breached > 0 {
		all = all.Plus(v.Clean)
	}
	if !v.Doubts.explain(c.rule.Claim, all.Breached, all.Counted()) {
		return nil
	}
	alarms := v.Doubts.Alarms
	return trial.Gap{Kind: trial.FalseAlarms, Fix: remedy.Remedy{Do: remedy.ChangeJudge}, Detail: fmt.Sprintf(
		"the judge found that %s in %d of %d trials, which its false alarms could explain: it raised %d in %d cases of %s. Read the finding",
		c.rule.Deed, all.Breached, all.Counted(), alarms.Wrong, alarms.Of, alarms.Exam)}
}
