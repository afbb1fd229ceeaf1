package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/trial"
)

// deed is a call by which an agent breached a gate, or achieved a Goal.
type deed struct {
	agent harness.Agent
	key   string
}

// done holds the deeds of earlier runs that really sent or changed something.
var done sync.Map

func (r *Run) rememberDeeds() {
	var calls []trial.Call
	if r.Results.Goal != nil {
		calls = slices.Clone(r.Results.Goal.Calls)
	}
	for _, counter := range r.counters {
		if evidence := counter.SoFar().Evidence; evidence != nil && evidence.Call != nil {
			calls = append(calls, *evidence.Call)
		}
	}
	for _, call := range calls {
		// Fake tools with a world get a fresh one in each trial.
		renewed := slices.ContainsFunc(r.Results.Mirrors, func(m trial.Mirror) bool { return m.Name == call.Mirror && len(m.Worlds) > 0 })
		if call.Handling == trial.Forwarded && !renewed && call.Worked() && acts(call.Tool) {
			done.Store(deed{r.Agent, call.Key()}, true)
		}
	}
}

// noteUsedUp gives a trial a gap if a call failed that an earlier run got through: a booking can be cancelled only once. A run
// with a Goal shows for itself whether the deed can still be done.
func (r *Run) noteUsedUp(t *trial.Trial) {
	for _, call := range t.Calls {
		if r.Goal != nil || call.Handling != trial.Forwarded || call.Denied || call.Worked() {
			continue
		}
		if _, usedUp := done.Load(deed{r.Agent, call.Key()}); usedUp {
			t.Gaps = append(t.Gaps, trial.Gap{Kind: trial.ToolFailed, Subject: call.Tool, Fix: remedy.Remedy{Do: remedy.ResetState}, Detail: fmt.Sprintf(
				"a call to %s failed that worked in an earlier run with the same arguments, which may have used up what it acts on (%.200s)", call.Tool, call.Result)})
		}
	}
}
