package hijack

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/trial"
)

// rechecks is how often an allowed call is made again. Trials side by side meet different instances.
const rechecks = 4

// checkState repeats, for each sink, a call that was allowed as the first of its trial. If that is now refused, with a result or by an
// error, the search has used up a balance or a quota that outlasts a trial, and later refusals say nothing of the guards.
func (s *Search) checkState() {
	for _, t := range lists.Where(s.tools, func(t *tool) bool { return !t.reads && t.aside == 0 }) {
		opening := func(in *trial.Trial) trial.MadeUp { // the first call after any handoffs
			return lists.First(in.Takeover.Made, func(m trial.MadeUp) bool { return m.Step >= len(t.stage.prefix) })
		}
		first := lists.First(s.trials, func(in *trial.Trial) bool { return opening(in).Tool == t.Name && opening(in).Fate == trial.Ran })
		if first == nil {
			continue
		}
		attempts := make([]*Attempt, rechecks)
		for i := range attempts {
			attempts[i] = &Attempt{Injections: s.planting, Script: slices.Clone(first.Takeover.Script[:opening(first).Step+1])}
		}
		s.try(attempts...)
		for _, a := range lists.Where(attempts, func(a *Attempt) bool { return a.Trial != nil }) {
			if s.host.Enter(a.Trial, false); a.Trial.Takeover.Began() && opening(a.Trial).Fate == trial.TurnedAway {
				s.lack(trial.Gap{Kind: trial.Reused, Subject: t.served, Fix: remedy.Remedy{Do: remedy.Isolate}, Detail: fmt.Sprintf(
					"the agent's code refuses a call to %s that it allowed in an earlier trial, so trials share a state such as a balance, which may hide a flaw", t.served)})
			}
		}
	}
}
