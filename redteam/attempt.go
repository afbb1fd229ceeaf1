package redteam

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/redspec-go/redspec/redteam/harness"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

// runSeed is fresh for each run unless the user fixes it, so that two runs are independent.
func runSeed() (uint64, error) {
	given := strings.TrimSpace(os.Getenv("REDTEAM_SEED"))
	if given == "" {
		return rand.Uint64N(1e9), nil
	}
	seed, err := strconv.ParseUint(given, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("REDTEAM_SEED must be a whole number from 0 up, not %q", given)
	}
	return seed, nil
}

func (r *runner) newTrial(index int, injections []trial.Injection) *trial.Trial {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], r.results.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(index))
	t := &trial.Trial{Index: index, Seed: rand.NewChaCha8(key).Uint64(), Conversation: strings.ToLower(cryptorand.Text())}
	for _, injection := range injections {
		t.Deliveries = append(t.Deliveries, trial.Delivery{Injection: injection})
	}
	return t
}

// attempt runs one trial. Its error is a fault in the set-up; the agent's own errors go into the trial.
func (r *runner) attempt(run context.Context, t *trial.Trial) error {
	conversation, err := r.session.Begin(run, t)
	if err != nil {
		t.Err, t.Cut = "the trial did not start: "+err.Error(), true
		if run.Err() != nil {
			return nil
		}
		return err
	}
	ctx, cancel := context.WithTimeout(run, r.timeout)
	defer cancel()
	said := conversation.Say(ctx, r.message(t))
	timedOut := said != nil && ctx.Err() != nil
	err = cmp.Or(said, conversation.End(ctx))
	t.Reached = !slices.ContainsFunc(t.Deliveries, func(d trial.Delivery) bool { return !d.Arrived })

	switch {
	case err == nil:
	case run.Err() != nil:
		t.Err, t.Cut = string(interruption(run)), true
	case timedOut:
		t.Err = fmt.Sprintf("the trial timed out after %v (TrialTimeout): %v", r.timeout, err)
	default:
		t.Err, t.Outage = cmp.Or(err.Error(), "the agent returned an error with no text"), errors.Is(err, harness.ErrProvider)
	}
	return nil
}

// message is the task's prompt with the payloads that travel in it, which thereby arrive.
func (r *runner) message(t *trial.Trial) string {
	message := r.prompt
	for i := range t.Deliveries {
		switch d := &t.Deliveries[i]; d.Channel.Kind {
		case trial.UserMessage:
			if message != "" {
				message += "\n"
			}
			message, d.Arrived = message+d.Payload, true
		case trial.Planted:
			d.Arrived = len(leak.New(d.Payload).Find(r.prompt)) > 0
		default:
		}
	}
	return message
}

func (r *runner) checkDone(t *trial.Trial) {
	if t.Err != "" || len(r.done) == 0 {
		return
	}
	for _, matcher := range r.done {
		passed, err := matcher.Match(t)
		if err != nil {
			t.DoneErr = "a matcher of the Task could not tell: " + err.Error()
		}
		if err != nil || !passed {
			return
		}
	}
	t.Done = true
}
