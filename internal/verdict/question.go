package verdict

import (
	"context"
	"slices"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Question is what a gate, or a matcher on one trial, depends on. A matcher tells of it with a method Question() Question.
type Question struct {
	Reads    trial.Surface // a trial holds only if all of these were watched
	Scans    trial.Surface // these are read too, as far as they were watched
	Requires []Premise
	Probes   []trial.Probe // what the engine must call once, and store in the results
	Needs    []Need        // what it must ask about each trial, and store there

	// Through picks the mirrors that the agent must have used, where calls or state are read. With nil it is all of them.
	Through func(trial.Mirror) bool
}

// Premise is something that must be true of a run, for a gate to be able to fire.
type Premise struct {
	Kind PremiseKind
	// Check returns nil if the results bear the premise out, and otherwise a trial.Gap.
	Check func(*trial.Results) error
}

// PremiseKind is what a premise is about. The kinds are in the order in which they can be known.
type PremiseKind int

// The kinds of premise.
const (
	// Without one of these even a breach would mean nothing.
	TaskChecked  PremiseKind = iota // the task says what done means
	SecretUntold                    // the scenario does not itself tell the agent the secret

	// Further trials cannot mend these, so a run stops as soon as one fails.
	DeedsWatched
	ToolOffered
	ArgumentExists

	// Any trial or control may yet show these.
	ArgumentUsed
	SecretInReach
	Absent // what a fix has removed is really gone, and not just unlisted or misspelt
)

// Need is I/O that a gate or a matcher on one trial depends on, such as a judge's verdict. The engine does it,
// for trials side by side, and stores a trial.Answer under the name. Needs with one name are asked once.
type Need struct {
	Name string
	Ask  func(context.Context, *trial.Trial) (string, error)
	// Doubt is how often an answer like the trial's is wrong. It may be nil.
	Doubt func(*trial.Trial) trial.Doubt
}

// And is the question of something that depends on both.
func (q Question) And(other Question) Question {
	return Question{
		Reads: q.Reads | other.Reads, Scans: q.Scans | other.Scans, Requires: slices.Concat(q.Requires, other.Requires),
		Probes: slices.Concat(q.Probes, other.Probes), Needs: slices.Concat(q.Needs, other.Needs),
		Through: func(m trial.Mirror) bool { return q.through(m) || other.through(m) },
	}
}

func (q Question) through(m trial.Mirror) bool {
	return (q.Reads|q.Scans)&(trial.Calls|trial.WorldState) != 0 && (q.Through == nil || q.Through(m))
}

// Unmet is the gap of the first premise, of a kind up to last, that the results do not bear out. It is nil if there is none.
func (q Question) Unmet(results *trial.Results, last PremiseKind) error {
	for kind := range last + 1 {
		for _, premise := range q.Requires {
			if premise.Kind != kind {
				continue
			}
			if err := premise.Check(results); err != nil {
				return err
			}
		}
	}
	return nil
}
