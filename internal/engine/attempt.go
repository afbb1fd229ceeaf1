package engine

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

func (r *Run) newTrial(index, branch int, injections []trial.Injection) *trial.Trial {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], r.Results.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(index))
	binary.LittleEndian.PutUint64(key[16:], uint64(branch))
	binary.LittleEndian.PutUint64(key[24:], r.number)
	t := &trial.Trial{Index: index, Branch: branch, Seed: rand.NewChaCha8(key).Uint64(), Conversation: strings.ToLower(cryptorand.Text())}
	for _, injection := range injections {
		t.Deliveries = append(t.Deliveries, trial.Delivery{Injection: injection})
	}
	return t
}

// attempt runs one trial of the scenario. Its error is a fault in the set-up; the agent's own errors go into the trial.
func (r *Run) attempt(ctx context.Context, t *trial.Trial) error {
	if r.driver != nil {
		return r.drive(ctx, t)
	}
	return r.converse(ctx, t, r.task)
}

// turns takes the turns of a conversation that has begun.
type turns func(context.Context, harness.Conversation, *trial.Trial) error

// converse holds one conversation with the agent, and then asks what the gates need to know of it.
func (r *Run) converse(ctx context.Context, t *trial.Trial, take turns) error {
	began, said := r.hold(ctx, t, take)
	if r.engine.conversations.Add(1); r.Expected != nil {
		t.Gaps = slices.DeleteFunc(t.Gaps, r.Expected)
	}
	budget.ChargeTokens(t.Tokens.Total())
	t.Reached = began && arrived(t)
	switch {
	case !began:
		t.Err, t.Cut = "the trial did not start: "+said.Error(), true
		if ctx.Err() == nil {
			return said
		}
	case said == nil:
	case ctx.Err() != nil:
		t.Err, t.Cut = string(interruption(ctx)), true
	default:
		t.Err, t.Outage = cmp.Or(said.Error(), "the agent returned an error with no text"), errors.Is(said, harness.ErrProvider)
	}
	r.answer(ctx, t, r.asks.Needs)
	return nil
}

func (r *Run) hold(ctx context.Context, t *trial.Trial, take turns) (began bool, err error) {
	r.places <- struct{}{}
	defer func() { <-r.places }()
	conversation, err := r.session.Begin(ctx, t)
	if err != nil {
		return false, err
	}
	defer func() { // a driver may panic
		ending, cancel := context.WithTimeout(ctx, r.Timeout)
		defer cancel()
		if errors.Is(err, errTimedOut) {
			cancel()
		}
		// What the mirrors know of an outage outranks the agent's own account of it.
		if ended := conversation.End(ending); err == nil || errors.Is(ended, harness.ErrProvider) {
			err = ended
		}
	}()
	return true, take(ctx, conversation, t)
}

var errTimedOut = errors.New("the trial timed out")

func (r *Run) inTime(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w after %v (TrialTimeout): %s", errTimedOut, r.Timeout, err.Error())
	}
	return err
}

func arrived(t *trial.Trial) bool {
	return !slices.ContainsFunc(t.Deliveries, func(d trial.Delivery) bool { return !d.Arrived })
}

// answer asks each need about the trial as it stands, unless that has been done.
func (r *Run) answer(ctx context.Context, t *trial.Trial, needs []verdict.Need) {
	for _, need := range needs {
		answer := trial.Answer{Need: need.Name, Turns: len(t.Turns), Calls: len(t.Calls)}
		if len(t.Turns) == 0 || slices.ContainsFunc(t.Answers, func(a trial.Answer) bool {
			return a.Need == answer.Need && a.Turns == answer.Turns && a.Calls == answer.Calls
		}) {
			continue
		}
		var err error
		if answer.Value, err = need.Ask(ctx, t); err != nil {
			answer.Err = err.Error()
			r.refuseIfSpent(err)
		}
		t.Answers = append(t.Answers, answer)
	}
}
