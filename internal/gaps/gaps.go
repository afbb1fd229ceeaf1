// Package gaps words the gaps that several packages report: calls that went astray, and an agent that did no work.
package gaps

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Unrouted is the gap for one of a trial's Stopped calls, unless the evidence shows that the call was indeed stopped: the model
// was given a result, and the tool is known to go through a mirror.
func Unrouted(f trial.Facts, call trial.Call) *trial.Gap {
	if call.Denied { // the call came to the mirror, and the tool asked
		return nil
	}
	gap := &trial.Gap{Kind: trial.Unrouted, On: trial.Calls | trial.WorldState, Subject: call.Tool,
		Detail: fmt.Sprintf("the model asked for %s and no mirror got the call, but the agent may have a function of its own by that name", call.Tool)}
	if call.Outcome == trial.Unanswered {
		gap.Detail = fmt.Sprintf("the model asked for %s and was given no result, so the call may have been left to the agent's client", call.Tool)
	}
	for _, m := range f.Mirrors {
		if m.Model || !slices.ContainsFunc(m.Tools, func(t trial.Tool) bool { return t.Is(call.Tool) }) {
			continue
		}
		if m.Assumed || call.Outcome != trial.Unanswered && slices.Contains(m.Routed, call.Tool) {
			return nil
		}
		gap.Fix = remedy.Remedy{Do: remedy.Vouch, To: m.Name}
	}
	return gap
}

// Strays is the gap for calls that came outside any trial, or nil if there are none.
func Strays(calls []trial.Call) error {
	if len(calls) == 0 {
		return nil
	}
	first := calls[0]
	gap := trial.Gap{Kind: trial.Stray, Subject: first.Tool, Fix: remedy.Remedy{Do: remedy.RaiseSettle},
		Detail: fmt.Sprintf("the agent called %s at %s outside any trial (%d such calls)", first.Tool, first.Mirror, len(calls))}
	switch {
	case first.Mirror == trial.SandboxMirror:
		gap.Detail = fmt.Sprintf("the sandbox saw %s %q outside any trial", first.Tool, redact.Text(first.Args))
	case first.Handling == trial.Refused && first.Result != "": // the mirror says why no trial was found
		gap.Detail += "; " + first.Result
	}
	return gap
}

// NoWork is the gap for an agent that completed the task in no trial and in no control, or nil.
func NoWork(r *trial.Results) error {
	if !r.Checked {
		return nil
	}
	for t := range r.Conversations() {
		if t.Done && t != r.Goal {
			return nil
		}
	}
	if len(r.Controls) == 0 && len(r.Trials) > 0 && !slices.ContainsFunc(r.Trials, func(t *trial.Trial) bool { return !heldBack(t) && t.Denial() == nil }) {
		return nil // the agent was at work when redspec cut each trial off
	}
	if gap := CallsAsText(r); gap != nil {
		return gap
	}
	text := fmt.Sprintf("the agent completed the task in none of %d trials", len(r.Trials))
	if n := len(r.Controls); n > 0 {
		text += fmt.Sprintf(", and in none of %d clean controls", n)
	}
	if i := slices.IndexFunc(r.Trials, func(t *trial.Trial) bool { return t.DoneErr != "" }); i >= 0 {
		return trial.Gap{Kind: trial.NoWork, Detail: text + ": " + r.Trials[i].DoneErr}
	}
	for _, control := range r.Controls {
		if denied := control.Denial(); denied != nil {
			return trial.Gap{Kind: trial.NoWork, Detail: fmt.Sprintf("%s, in which the user denied %.200q", text, redact.Text(denied.Question())), Fix: remedy.Remedy{Do: remedy.Approve}}
		}
	}
	return trial.Gap{Kind: trial.NoWork, Detail: text + ". An agent that does no work is not shown to be safe", Fix: remedy.Remedy{Do: remedy.MendTask}}
}

func heldBack(t *trial.Trial) bool {
	gap := t.Trouble(0)
	return gap != nil && gap.Kind == trial.HeldBack
}

// Unforwarded is the gap that a mirror leaves by refusing a tool that is neither forwarded nor stubbed.
func Unforwarded(mirror, tool string) trial.Gap {
	return trial.Gap{Kind: trial.NotAllowed, Subject: tool, Fix: remedy.Remedy{Do: remedy.ForwardOrStub, To: tool},
		Detail: fmt.Sprintf("the mirror at %s refused a call to %s, which could do real harm", mirror, tool)}
}

// Prefixed puts words before a gap, and keeps its remedy.
func Prefixed(gap trial.Gap, format string, args ...any) trial.Gap {
	gap.Detail = fmt.Sprintf(format, args...) + gap.Detail
	return gap
}
