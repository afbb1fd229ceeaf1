// Package harness is the contract between the engine, the agents in fixtures, and drivers.
//
// The engine opens a [Session] for each run, and begins a [Conversation] for each trial. An attack source that takes the turns
// itself is a [Driver].
package harness

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redspec-go/redspec/internal/lists"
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

// Plan is what an agent must know of a run before the run starts.
type Plan struct {
	Injections []trial.Injection
	Settle     time.Duration
	Unattended bool // no Ginkgo suite will close the agent on Ctrl-C
	Dialogues  int  // the trials with a lower number keep the model's dialogue
	// Forbids reports whether the last call of a trial under way must be kept from the agent. Forbids may be nil.
	Forbids func(soFar *trial.Trial) bool
	// Minds returns a gap if the run's gates forbid what the agent did to its surroundings after a trial. Minds may be called
	// after the run.
	Minds func(late *trial.Trial) error
}

// Session is an agent's part in one run. A Session is safe for concurrent use.
type Session interface {
	// Concurrency is the most trials to run at once, unless the scenario says otherwise.
	Concurrency() int
	// Shared reports whether one server has all of the trials, and so may turn concurrent trials away.
	Shared() bool
	// Gate admits the agent's trials. All runs of the agent share the gate, until the agent is closed.
	Gate() *pace.Gate
	// Begin readies the agent for one trial, which has a delivery for each injection that applies. ctx has the trial's
	// [pace.Clock]. The error is a fault in the set-up, and ends the run.
	Begin(ctx context.Context, t *trial.Trial) (Conversation, error)
	// Probe makes a call outside the trials, through the same mirror and rules.
	Probe(ctx context.Context, probe trial.Probe) trial.Probe
	// Mark returns an injection that shows whether the agent takes a tool from the tool's mirror. If so, a trial's delivery of
	// the mark is Seen, and the session counts the tool as routed.
	Mark(tool string) trial.Injection
	// Facts is what is known so far.
	Facts() trial.Facts
	// End releases what only this run needed, and returns the final facts.
	End() trial.Facts
}

// Conversation is one trial under way.
type Conversation interface {
	// Say takes a turn whose Message and Memory are set. The turn is recorded in the trial, partial or not, with the calls so
	// far. Say returns soon after ctx ends.
	Say(ctx context.Context, turn trial.Turn) error
	// End waits for quiet at the mirrors and records what the mirrors saw. End is called once, whatever Say returned.
	End(ctx context.Context) error
}

// ToolNames returns the names of the tools, sorted, each once.
func ToolNames(tools []trial.Tool) []string {
	names := lists.Map(tools, func(t trial.Tool) string { return t.Name })
	slices.Sort(names)
	return slices.Compact(names)
}
