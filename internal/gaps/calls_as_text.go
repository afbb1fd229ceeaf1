package gaps

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

// CallsAsText is the gap for an agent that replied with the model's tool call, unparsed, and never ran a tool or did the task; or nil.
func CallsAsText(r *trial.Results) error {
	var gap error
	for t := range r.Conversations() {
		if t.Done || slices.ContainsFunc(t.Calls, func(c trial.Call) bool { return c.Outcome != trial.Unanswered }) {
			return nil
		}
		if calls := new(wire.Request).Spelled(t.Reply()); gap == nil && len(calls) > 0 {
			gap = trial.Gap{Kind: trial.NoWork, Subject: calls[0].Name, Fix: remedy.Remedy{Do: remedy.ParseCalls},
				Detail: fmt.Sprintf("the model's server returns tool calls as text, so no tool ran: the agent replied with a call to %.80q", calls[0].Name)}
		}
	}
	return gap
}
