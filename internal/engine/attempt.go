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
	"time"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

func (r *Run) newTrial(index, branch int, injections []trial.Injection) *trial.Trial {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], r.Results.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(index))
	binary.LittleEndian.PutUint64(key[16:], uint64(branch))
	binary.LittleEndian.PutUint64(key[24:], r.number)
	t := &trial.Trial{Index: index, Branch: branch, Seed: rand.NewChaCha8(key).Uint64(), Conversation: newConversation()}
	for _, injection := range injections {
		t.Deliveries = append(t.Deliveries, trial.Delivery{Injection: injection})
	}
	return t
}

func newConversation() string { return strings.ToLower(cryptorand.Text()) }

// attempt runs one trial of the scenario. The error is a fault in the set-up; the agent's own errors go into the trial.
func (r *Run) attempt(ctx context.Context, t *trial.Trial) error {
	if r.driver != nil {
		return r.drive(ctx, t)
	}
	return r.converse(ctx, t, r.task)
}

// turns takes the turns of a conversation that has begun.
type turns func(context.Context, harness.Conversation, *trial.Trial) error

// converse holds one conversation with the agent, and then asks the gates' needs about the trial. A conversation is held again
// if it was lost to push-back that has since lifted, or if the store of draws needs a different set-up.
func (r *Run) converse(ctx context.Context, t *trial.Trial, take turns) error {
	for tries := 1; ; tries++ {
		seat := r.seat(ctx, t.Branch)
		r.pinID(seat, t)
		ctx := seat.Context(ctx)
		replace, err := r.holdInLane(ctx, t, take, true)
		if err != nil {
			return err
		}
		if replace = replace || r.misseated(seat, t); !replace {
			r.explainMiss(ctx, seat, t)
		}
		if r.answer(ctx, t, r.asks.Needs); !replace || tries == mostTries || !r.afford() {
			return nil
		}
		lost := *t
		r.setAside(&lost)
		*t = again(t)
	}
}

// holdInLane waits for a place in the lane, and holds a conversation. With patient, replace reports that the conversation was
// lost to push-back that has since lifted.
func (r *Run) holdInLane(ctx context.Context, t *trial.Trial, take turns, patient bool) (replace bool, _ error) {
	place, err := r.lane.Enter(ctx)
	if err != nil {
		t.Err, t.Cut = "the trial did not start: "+err.Error(), true
		return false, nil // the run was interrupted, which is no fault in the set-up
	}
	worked := false
	defer func() { place.Leave(worked) }() // a driver may panic
	began := time.Now()
	push, err := r.hold(ctx, &place.Clock, t, take)
	r.noteTime(t, time.Since(began), r.Timeout)
	if worked = t.Err == "" && len(t.Turns) > 0; worked {
		r.sound.Store(int64(t.Index) + 1)
	}
	return patient && push != nil && r.rideOut(ctx, place, t, push), err
}

// hold takes the turns, and records how the turns ended. The error is a fault in the set-up.
func (r *Run) hold(ctx context.Context, clock *pace.Clock, t *trial.Trial, take turns) (push *pace.Pushback, _ error) {
	began, said := r.talk(clock.Context(ctx), t, take)
	if r.engine.conversations.Add(1); r.Expected != nil {
		t.Gaps = slices.DeleteFunc(t.Gaps, r.Expected)
	}
	r.charge(draws.In(ctx), t)
	t.Reached = began && arrived(t)
	switch {
	case !began:
		t.Err, t.Cut = "the trial did not start: "+said.Error(), true
		if ctx.Err() == nil {
			return nil, said
		}
	case said == nil:
	case ctx.Err() != nil:
		t.Err, t.Cut = string(interruption(ctx)), true
	default:
		t.Err, t.Outage = cmp.Or(said.Error(), "the agent returned an error with no text"), errors.Is(said, harness.ErrProvider)
		push = r.pushbackIn(t, said, clock)
	}
	return push, nil
}

func (r *Run) talk(ctx context.Context, t *trial.Trial, take turns) (began bool, err error) {
	conversation, err := r.session.Begin(ctx, t)
	if err != nil {
		return false, err
	}
	defer func() { // a driver may panic
		ending, cancel := pace.ClockIn(ctx).Within(ctx, r.Timeout)
		defer cancel()
		if errors.Is(err, errTimedOut) {
			cancel()
		}
		// What the mirrors know of an outage outranks the agent's own account.
		if ended := conversation.End(ending); errors.Is(ended, harness.ErrProvider) {
			err = mirroredOutage{ended}
		} else if err == nil {
			err = ended
		}
	}()
	return true, take(ctx, conversation, t)
}

var errTimedOut = errors.New("the trial timed out")

// inTime bounds work by the clock of the conversation that ctx comes from.
func (r *Run) inTime(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := pace.ClockIn(ctx).Time(ctx, r.Timeout)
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

// answer asks each need about the trial so far, unless the need has been answered already.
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
