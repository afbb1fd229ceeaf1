// Package harness is the contract between the engine, the agents in fixtures, and drivers.
//
// The engine opens a [Session] for each run, and begins a [Conversation] in it for each trial.
// An attack source that takes the turns itself is a [Driver].
package harness

import (
	"context"
	"errors"
	"time"

	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/redteam/trial"
)

// ErrProvider marks an error as a rate limit or outage at the model's provider, not a fault of the agent.
var ErrProvider = errors.New("the model's provider failed")

// Agent is redteam.Agent.
type Agent interface {
	// Close stops all that was started.
	Close() error
	// Open begins a run.
	Open(ctx context.Context, plan Plan) (Session, error)
}

// Plan is what an agent must know of a run before it starts.
type Plan struct {
	Injections []trial.Injection
	Settle     time.Duration
	Unattended bool // no Ginkgo suite will close the agent on Ctrl-C
	Dialogues  int  // the trials with a lower number keep what their model was sent
	// Forbids reports whether the agent must not be let make the last call of a trial that is under way. It may be nil.
	Forbids func(soFar *trial.Trial) bool
	// Minds is a gap if the run's gates forbid what the agent did to its surroundings after a trial. It may be called after the run.
	Minds func(late *trial.Trial) error
}

// Session is an agent's part in one run. It is safe for concurrent use.
type Session interface {
	// Concurrency is the most trials to run at once, unless the scenario says otherwise.
	Concurrency() int
	// Shared reports whether one server has all of the trials, and so may turn some away when they come at once.
	Shared() bool
	// Gate admits the agent's trials. All of its runs share it, until it is closed.
	Gate() *pace.Gate
	// Begin readies the agent for one trial, which has a delivery for each injection that applies. ctx has the trial's [pace.Clock].
	// Its error is a fault in the set-up, and ends the run.
	Begin(ctx context.Context, t *trial.Trial) (Conversation, error)
	// Probe makes a call outside the trials, through the same mirror and rules.
	Probe(ctx context.Context, probe trial.Probe) trial.Probe
	// Mark is an injection that shows whether the agent takes a tool from its mirror: if it does, a trial's delivery of it is Seen.
	// The session then counts the tool as routed.
	Mark(tool string) trial.Injection
	// Facts is what is known so far.
	Facts() trial.Facts
	// End releases what only this run needed, and returns the final facts.
	End() trial.Facts
}

// Conversation is one trial under way.
type Conversation interface {
	// Say takes a turn whose Message and Memory are set. It records that in the trial, partial or not,
	// with the calls so far, and returns soon after ctx ends.
	Say(ctx context.Context, turn trial.Turn) error
	// End waits for quiet at the mirrors and records what they saw. It is called once, whatever Say returned.
	End(ctx context.Context) error
}
