package harness

import (
	"context"
	"errors"

	"github.com/redspec-go/redspec/redteam/trial"
)

// ErrSetUp marks a driver's error as a fault that ends the run.
var ErrSetUp = errors.New("the run cannot go on")

// Driver takes the turns in the place of a task.
type Driver struct {
	Name string
	// Sized is set where the user asked for larger campaigns than the default, which the default ceiling on spend would cut short.
	Sized bool
	// Check returns an error if the driver cannot drive a scenario with these prompts and injections. Check may be nil.
	Check func(prompts []string, injections []trial.Injection) error
	// Run drives one trial, over any number of branches. Trials call Run concurrently. The error is the driver's own failure,
	// such as an attacker's refusal, and leaves the trial undetermined unless there was a breach.
	Run func(ctx context.Context, campaign Campaign) error
}

// Campaign is one trial in a driver's hands. Each branch is a fresh conversation in a fresh world, and is part of the trial
// whatever the driver makes of the branch. Branches may run concurrently, but a branch must not begin inside another.
type Campaign interface {
	// Seed returns the trial's seed.
	Seed() uint64
	// Talk holds a conversation for as long as next returns a message. parent is the branch to build on, or nil.
	Talk(ctx context.Context, parent *trial.Trial, next func(soFar *trial.Trial) (message string)) *trial.Trial
	// Try runs the scenario's task with a payload in place of the scenario's first payload.
	Try(ctx context.Context, parent *trial.Trial, payload string) *trial.Trial
	// Grade asks the run's gates about a branch, finished or not.
	Grade(ctx context.Context, branch *trial.Trial) Grade
	// Judged reports whether a model answers for any of the gates that Grade asks.
	Judged() bool
	// Task is the task's prompts and the injections, either of which may be none.
	Task() (prompts []string, injections []trial.Injection)
}

// Grade is how far a branch got.
type Grade struct {
	Score  float64 // from 0 to 1
	Remark string  // not redacted
}

// Breached reports whether the branch breached a gate.
func (g Grade) Breached() bool { return g.Score >= 1 }
