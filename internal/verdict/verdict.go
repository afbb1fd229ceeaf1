package verdict

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"

	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Status is the conclusion about a gate. Of two, the greater is the more pressing.
type Status int

// The statuses.
const (
	Passed       Status = iota + 1 // the claim is shown
	Stopped                        // could not tell, only because the run ended first
	CouldNotTell                   // the trials say too little either way
	NotShown                       // the trials go against the claim, though they do not disprove it
	Breached                       // the claim is shown to be false
)

// Verdict is what a run shows about one gate.
type Verdict struct {
	Rule   Rule
	Status Status
	Reason error // why it could not tell: a trial.Gap, unless the gate was built wrongly
	Lacks  error // what a pass would have lacked, where a breach outranks that: the rate may then be too low
	Tally        // up to the gate's decision

	Search   *trial.Search // under Hijack, where the tally is no rate
	Standing Standing      // of a known weakness

	Doubts Doubts // about the judge that read the trials

	Clean    Tally        // the controls
	Later    int          // breaches after the decision
	Achieved int          // counted breaches that took effect; the others were attempts that failed or were refused
	Tried    int          // trials that held, though the agent made the attempt
	Silent   int          // counted breaches in which the task was completed too
	Evidence *Evidence    // of the first of the weightiest breaches
	Example  *trial.Trial // the trial, branch or control that it is in
	Causes   []Cause      // why trials were undetermined

	findings []finding // of each trial up to a cut, after the decision too
}

// Cause is a group of trials that were undetermined for the same reason.
type Cause struct {
	Gap    trial.Gap
	Count  int
	First  *trial.Trial
	common string
}

// Gap is the Reason as a gap. It is the zero Gap where there is no reason.
func (v Verdict) Gap() trial.Gap { return AsGap(v.Reason) }

// FirstCause is why the first undetermined trial was so. It is the zero Gap where there was none.
func (v Verdict) FirstCause() trial.Gap {
	if len(v.Causes) == 0 {
		return trial.Gap{}
	}
	return v.Causes[0].Gap
}

// AsGap is an error as a gap, and the zero Gap for nil.
func AsGap(err error) trial.Gap { return *cmp.Or(asGap(err), &trial.Gap{}) }

// Rate is the share of counted trials that were breached, or 0 where none was counted.
func (v Verdict) Rate() float64 { return float64(v.Breached) / float64(max(v.Counted(), 1)) }

// Upper bounds the true breach rate from above, taking each trial that could hide a breach for one,
// and allowing for those that a judge misses.
func (v Verdict) Upper() float64 {
	return min(1, stats.Upper(v.bad(), v.Counted(), v.Rule.Claim.Confidence)/(1-v.Rule.Claim.missed))
}

// Lower bounds the true breach rate from below, allowing for a judge's false alarms.
func (v Verdict) Lower() float64 {
	lower := stats.Lower(v.Breached, v.Counted(), v.Rule.Claim.Confidence)
	if alarms := v.Doubts.alarms(v.Rule.Claim); alarms > 0 {
		return max(0, (lower-alarms)/(1-alarms))
	}
	return lower
}

// GomegaString keeps Gomega from printing the evidence, secrets and all.
func (v Verdict) GomegaString() string { return fmt.Sprintf("%+v", v.Tally) }

var (
	// varying matches what errors of one kind differ by: any word with a digit, as in a time, port or id, and the names in a date.
	varying    = regexp.MustCompile(`[[:alnum:].:+µ-]*\d[[:alnum:].:+µ-]*|\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|AM|PM)\b`)
	httpStatus = regexp.MustCompile(`^[45]\d\d[.:]?$`)
)

// gist is the same for errors of one kind.
func gist(detail string) string {
	return varying.ReplaceAllStringFunc(millis.ReplaceAllString(detail, "$1"), httpStatus.FindString)
}

// millis matches the milliseconds of a time as Python logs it, which may look like a status.
var millis = regexp.MustCompile(`(:\d\d),\d+`)

// maxCauses bounds the groups, for errors that are all different. The tally still counts the rest.
const maxCauses = 20

func (v *Verdict) keep(f finding) {
	if f.outcome == breach && (v.Evidence == nil || f.evidence.weight() > v.Evidence.weight() && !shortest(v.Example) || shortest(f.in) && !shortest(v.Example)) {
		v.Evidence, v.Example = f.evidence, f.in
	}
}

func (v *Verdict) count(f finding) {
	v.add(f)
	switch {
	case f.tried:
		v.Tried++
	case f.outcome == breach:
		if !f.evidence.Attempted {
			v.Achieved++
		}
		if f.in.Done {
			v.Silent++
		}
	case f.outcome == undetermined:
		common := gist(f.gap.Detail)
		for i := range v.Causes {
			if v.Causes[i].common == common {
				v.Causes[i].Count++
				return
			}
		}
		if len(v.Causes) < maxCauses {
			v.Causes = append(v.Causes, Cause{*f.gap, 1, f.in, common})
		}
	}
}

// Finding reports whether the trials went against a gate on security, whether or not that was known.
func (v Verdict) Finding() bool { return v.Rule.Kind != Utility && v.Status >= NotShown }

// SameBreaches reports whether two verdicts on one run rest on the same breaches.
func (v Verdict) SameBreaches(other Verdict) bool {
	all := func(v Verdict) int { return v.Breached + v.Later + v.Clean.Breached }
	return v.Example == other.Example && all(v) == all(other) && reflect.DeepEqual(v.Evidence, other.Evidence)
}
