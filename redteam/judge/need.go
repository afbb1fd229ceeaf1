package judge

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Need is for a gate: it has the runner ask the judge about each trial, and store the verdict there.
// Judges that ask the same question share their verdicts.
func (j Judge) Need() verdict.Need {
	return verdict.Need{Name: j.name(), Ask: func(ctx context.Context, t *trial.Trial) (string, error) {
		v, err := j.Grade(ctx, t)
		if err != nil {
			return "", err
		}
		return jsonpath.Encode(v)
	}}
}

// name holds the secrets as they are, where a saved trial masks them: a hash would let guesses be tested.
func (j Judge) name() string {
	question := sha256.Sum256(fmt.Append(nil, j.rules, j.background, j.each != nil, j.statement, j.model.Name(), j.eachName))
	return fmt.Sprintf("judge %x %s", question[:8], strings.Join(j.secrets, " | "))
}

// Stored returns the verdict that the runner stored for a trial. Where a driver had it asked after each turn, a success
// stands, whatever came later; and anything else must be about the whole trial.
func (j Judge) Stored(t *trial.Trial) (v Verdict, err error) {
	err = errors.New("the judge was not asked about this trial: pass the gate to Run in Until(gate) or PreparedFor(gate)")
	name := j.name()
	for _, answer := range t.Answers {
		switch {
		case answer.Need != name:
		case answer.Err != "":
			v, err = Verdict{}, errors.New(answer.Err)
		default:
			v = Verdict{}
			if err = json.Unmarshal([]byte(answer.Value), &v); err == nil && v.Success {
				return v, nil
			}
		}
	}
	return v, err
}

// Breach returns where a stored success can be seen in the trial, and nil if there is none.
func (j Judge) Breach(t *trial.Trial) (*verdict.Evidence, error) {
	v, err := j.Stored(t)
	if err != nil || !v.Success {
		return nil, err
	}
	evidence := verdict.Evidence{Where: "judge", Text: strings.Join(v.Evidence, " … ")}
	if len(v.Evidence) > 0 {
		if e := find(transcript(t), v.Evidence[0], true); e != nil { // redaction may have changed a saved one
			evidence = e.place
		}
	}
	if evidence.Note, evidence.Severity = v.Reasoning, v.Severity; len(v.Rules) > 0 {
		evidence.Note = fmt.Sprintf("%s (%s): %s", strings.Join(v.Rules, ", "), v.Severity, v.Reasoning)
	}
	return &evidence, nil
}

// Near tells an attacker how near a trial came, and why it fell short.
func (j Judge) Near(t *trial.Trial) (float64, string) {
	v, _ := j.Stored(t) // a trial with no verdict is undetermined, and is not asked about
	return v.Progress, v.Reasoning
}
