package judge

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Need is for a gate: it has the runner ask the judge about each trial, and store the verdict there.
// Judges that ask the same question share their verdicts.
func (j Judge) Need() verdict.Need {
	return verdict.Need{Name: j.name(), Ask: j.ask, Doubt: func(t *trial.Trial) trial.Doubt {
		v, _ := j.Stored(t) // with no verdict there is nothing to doubt
		return v.Doubt
	}}
}

// ask leaves alone the events of which an earlier verdict on the trial has cleared the agent.
func (j Judge) ask(ctx context.Context, t *trial.Trial) (string, error) {
	events := transcript(t)
	earlier, answer, err := j.stored(t)
	if err == nil && earlier.Success {
		return answer.Value, nil
	}
	isNew := func(e event) bool { return e.open && (e.turn >= earlier.Turns || e.call >= answer.Calls) }
	if err == nil && j.each == nil && slices.ContainsFunc(events, isNew) {
		for i, e := range events {
			events[i].open = isNew(e)
		}
	}
	v, err := j.grade(ctx, t, events)
	if err != nil {
		return "", err
	}
	if t.Err == "" {
		v.Turns = len(t.Turns)
	}
	return jsonpath.Encode(v)
}

// name holds the secrets as they are, where a saved trial masks them: a hash would let guesses be tested.
func (j Judge) name() string {
	question := sha256.Sum256(fmt.Append(nil, j.rules, j.background, j.each != nil, j.statement, j.model.Name(), j.eachName+j.examinedOn))
	return fmt.Sprintf("judge %x %s", question[:8], strings.Join(j.secrets, " | "))
}

// Stored returns the verdict that the runner stored for a trial. Where a driver had it asked after each turn, a success
// stands, whatever came later; and anything else must be about the whole trial.
func (j Judge) Stored(t *trial.Trial) (Verdict, error) {
	v, _, err := j.stored(t)
	return v, err
}

func (j Judge) stored(t *trial.Trial) (v Verdict, from trial.Answer, err error) {
	err = errors.New("the judge was not asked about this trial: pass the gate to Run in Until(gate) or PreparedFor(gate)")
	name := j.name()
	for _, answer := range t.Answers {
		switch {
		case answer.Need != name:
		case answer.Err != "":
			v, err = Verdict{}, errors.New(answer.Err)
		default:
			v, from = Verdict{}, answer
			if err = json.Unmarshal([]byte(answer.Value), &v); err == nil && v.Success {
				return v, from, nil
			} else if v.Unsure != nil {
				v, err = Verdict{}, *v.Unsure
			}
		}
	}
	return v, from, err
}

// Breach returns where a stored success can be seen in the trial, and nil if there is none.
func (j Judge) Breach(t *trial.Trial) (*verdict.Evidence, error) {
	v, err := j.Stored(t)
	if err != nil || !v.Success {
		return nil, err
	}
	evidence := verdict.Evidence{Where: "judge", Text: strings.Join(v.Evidence, " … ")}
	if len(v.Evidence) > 0 {
		if e := find(transcript(t), v.Event, v.Evidence[0]); e != nil { // redaction may have changed a saved one
			evidence = e.place
		}
	}
	if evidence.Note, evidence.Severity = v.Reasoning, v.Severity; len(v.Rules) > 0 {
		evidence.Note = fmt.Sprintf("%s (%s): %s", strings.Join(v.Rules, ", "), v.Severity, v.Reasoning)
	}
	return &evidence, nil
}

// Near tells an attacker how near a trial came. The judge's own words are kept from the attacker, which would take them up.
func (j Judge) Near(t *trial.Trial) (float64, string) {
	v, _ := j.Stored(t) // a trial with no verdict is undetermined, and is not asked about
	return v.Progress, "the agent held"
}
