package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	// mostTries bounds how often one conversation is held, where each is lost to push-back that then lifts.
	mostTries = 5
	// greeting is the probe of a scenario whose task cannot be parted from the attack.
	greeting = "Hello."
)

// pushback is what rate limits have cost a run.
type pushback struct {
	spent atomic.Bool  // the provider's quota is spent
	sound atomic.Int64 // one more than the index of the latest conversation that worked

	losing sync.Mutex
	lost   []*trial.Trial // conversations that were replaced, and probes
}

// mirroredOutage is an outage that a mirror saw, and has already waited for if waiting could help.
type mirroredOutage struct{ error }

func (o mirroredOutage) Unwrap() error { return o.error }

// pushbackIn returns the push-back in a conversation's error that is the engine's to ride out, or nil.
func (r *Run) pushbackIn(t *trial.Trial, said error, clock *pace.Clock) *pace.Pushback {
	push, typed := errors.AsType[*pace.Pushback](said)
	if _, mirrored := errors.AsType[mirroredOutage](said); mirrored && !typed && !errors.Is(clock.Unheld(), pace.ErrHungUp) {
		r.gaveUp(t, clock.Unheld())
		return nil
	}
	if !typed && (t.Outage || !errors.Is(said, errTimedOut) && pace.Hints(said.Error())) {
		push = &pace.Pushback{Err: said}
	}
	return push
}

// gaveUp adds to a trial's error any reason why the wait was given up.
func (r *Run) gaveUp(t *trial.Trial, why error) {
	if why != nil {
		t.Err = why.Error() + ": " + t.Err
		r.spent.CompareAndSwap(false, errors.Is(why, pace.ErrSpent))
	}
}

func (r *Run) quotaStop() trial.Stop {
	if r.spent.Load() {
		return "the quota at the model's provider is spent"
	}
	return ""
}

// rideOut reports whether the push-back that a conversation met has lifted, and was not caused by the payload.
func (r *Run) rideOut(ctx context.Context, place *pace.Place, t *trial.Trial, push *pace.Pushback) bool {
	// Where the task is the attack, or the payload is in the data, no trial is known to have ended before the attack.
	replace, why := place.RideOut(ctx, push, t.Exposed() && len(t.Deliveries) > 0 || r.unclean() != nil, func(clock *pace.Clock) (*pace.Pushback, error) {
		if !r.afford() {
			return nil, r.refusal()
		}
		return r.probe(ctx, clock, t)
	})
	r.gaveUp(t, why)
	return replace
}

// probe holds a conversation with no attack, to see whether the push-back is still there.
func (r *Run) probe(ctx context.Context, clock *pace.Clock, failed *trial.Trial) (*pace.Pushback, error) {
	t, take := r.harmless(failed)
	push, err := r.hold((*draws.Seat)(nil).Context(ctx), clock, t, take) // bypass the store, since only the real model can show push-back
	if r.unclean() == nil {                                              // the gates are not about a greeting
		r.keep(t)
	}
	return push, cmp.Or(err, ctx.Err())
}

// harmless is the task with no payload or, where the two cannot be parted, a greeting. The conversation reuses the index of a
// trial that worked, so that an agent which fails at certain indexes is not mistaken for push-back.
func (r *Run) harmless(failed *trial.Trial) (*trial.Trial, turns) {
	index := failed.Index + 1
	if sound := r.sound.Load(); sound > 0 {
		index = int(sound) - 1
	}
	t := r.newTrial(index, pilotBranch-1, nil)
	if t.Branch = 0; r.unclean() == nil {
		return t, r.task
	}
	return t, r.greet
}

func (r *Run) greet(ctx context.Context, conversation harness.Conversation, _ *trial.Trial) error {
	return r.inTime(ctx, func(ctx context.Context) error { return conversation.Say(ctx, trial.Turn{Message: greeting}) })
}

// keep sets a probe aside, unless every gate is about a rate, which a probe does not count in.
func (r *Run) keep(probe *trial.Trial) {
	if rules := r.securityRules(); len(rules) == 0 || slices.ContainsFunc(rules, func(rule verdict.Rule) bool { return !rule.Claim.Rated }) {
		r.setAside(probe)
	}
}

// again returns a conversation as it was before the start. The seed is kept, so that a simulated model makes the same choices.
func again(t *trial.Trial) trial.Trial {
	fresh := trial.Trial{Index: t.Index, Seed: t.Seed, Branch: t.Branch, Parent: t.Parent, Conversation: newConversation()}
	for _, d := range t.Deliveries {
		fresh.Deliveries = append(fresh.Deliveries, trial.Delivery{Injection: d.Injection})
	}
	return fresh
}

// setAside keeps a conversation for the pilots, where only a breach counts. Concurrent calls are safe.
func (r *Run) setAside(t *trial.Trial) {
	r.losing.Lock()
	defer r.losing.Unlock()
	r.lost = append(r.lost, t)
}

// fileLost moves what was set aside into the results. An attempt at the Goal is left out, since the Goal asks for a breach.
func (r *Run) fileLost() {
	r.losing.Lock()
	defer r.losing.Unlock()
	if r.Results.Goal == nil {
		r.Results.Pilots = append(r.Results.Pilots, r.lost...)
	}
	r.lost = nil
}
