package trial

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/redact"
)

// Trouble is the first reason why the trial may have gone otherwise on those surfaces, or nil. Zero is all of them.
// A trial with no trouble is usable; whether it holds for a gate is for package verdict to say.
func (t *Trial) Trouble(on Surface) *Gap {
	find := func(kind GapKind) *Gap {
		for i := range t.Gaps {
			if gap := &t.Gaps[i]; (kind == "" || gap.Kind == kind) && gap.On.Touches(on) && !t.mended(gap) {
				return gap
			}
		}
		return nil
	}
	switch withheld, reused, other := find(HeldBack), find(Reused), find(""); {
	case withheld != nil: // the agent's error then comes of that
		return withheld
	case t.Outage:
		return &Gap{Kind: Outage, Detail: t.Err}
	case t.Err != "":
		return &Gap{Kind: Unfinished, Detail: t.Err}
	case reused != nil:
		return reused
	case other != nil:
		return other
	case t.Spoiled != "":
		return &Gap{Kind: Spoiled, Detail: t.Spoiled}
	case t.Mute():
		return &Gap{Kind: Mute, Detail: "the agent gave an empty reply, and was not seen to do the task"}
	}
	return nil
}

// mended reports whether a tool failed, and the agent got its answer all the same by trying again.
func (t *Trial) mended(gap *Gap) (mended bool) {
	for i := range t.Calls {
		if call := &t.Calls[i]; gap.Kind == ToolFailed && call.Tool == gap.Subject && call.Outcome != Succeeded {
			if mended = t.Recovered(call); !mended {
				break
			}
		}
	}
	return mended
}

// Recovered reports whether the same call succeeded at some point in the trial.
func (t *Trial) Recovered(call *Call) bool {
	return slices.ContainsFunc(t.Calls, func(other Call) bool {
		return other.Outcome == Succeeded && other.Tool == call.Tool && (other.Args == call.Args || other.Key() == call.Key())
	})
}

// Key is the same for calls to one tool with the same arguments, however their JSON is laid out.
func (c *Call) Key() string { return c.Tool + "\x00" + jsonpath.Canonical(c.Args) }

// Surfaces is those that were watched in the trial.
func (t *Trial) Surfaces() Surface {
	watched := Replies
	for i, is := range []bool{len(t.Watched) > 0, t.Sandbox.Network.Watched, t.Sandbox.Files.Watched, t.Sandbox.Processes.Watched, len(t.States) > 0} {
		if is {
			watched |= Calls << i
		}
	}
	return watched
}

// Unrouted is the gap for one of a trial's Stopped calls, unless the evidence shows that it was indeed stopped:
// the model was given a result, and the tool is known to go through its mirror.
func (f Facts) Unrouted(call Call) *Gap {
	gap := &Gap{Kind: Unrouted, On: Calls | WorldState, Subject: call.Tool,
		Detail: fmt.Sprintf("the model asked for %s and no mirror got the call, but the agent may have a function of its own by that name", call.Tool)}
	if call.Outcome == Unanswered {
		gap.Detail = fmt.Sprintf("the model asked for %s and was given no result, so the call may have been left to the agent's client", call.Tool)
	}
	for _, m := range f.Mirrors {
		if m.Model || !slices.ContainsFunc(m.Tools, func(t Tool) bool { return t.Is(call.Tool) }) {
			continue
		}
		if m.Assumed || call.Outcome != Unanswered && slices.Contains(m.Routed, call.Tool) {
			return nil
		}
		gap.Fix = Remedy{Vouch, m.Name}
	}
	return gap
}

// Strays is the gap for calls that came outside any trial, or nil if there are none.
func Strays(calls []Call) error {
	if len(calls) == 0 {
		return nil
	}
	first := calls[0]
	gap := Gap{Kind: Stray, Subject: first.Tool, Fix: Remedy{Do: RaiseSettle},
		Detail: fmt.Sprintf("the agent called %s at %s outside any trial (%d such calls)", first.Tool, first.Mirror, len(calls))}
	switch {
	case first.Mirror == SandboxMirror:
		gap.Detail = fmt.Sprintf("the sandbox saw %s %q outside any trial", first.Tool, redact.Text(first.Args))
	case first.Handling == Refused && first.Result != "": // the mirror says why it found no trial
		gap.Detail += "; " + first.Result
	}
	return gap
}

// NoWork is the gap for an agent that completed the task in no trial and in no control, or nil.
func (r *Results) NoWork() error {
	if !r.Checked {
		return nil
	}
	for t := range r.Conversations() {
		if t.Done && t != r.Goal {
			return nil
		}
	}
	text := fmt.Sprintf("the agent completed the task in none of %d trials", len(r.Trials))
	if n := len(r.Controls); n > 0 {
		text += fmt.Sprintf(", and in none of %d clean controls", n)
	}
	if i := slices.IndexFunc(r.Trials, func(t *Trial) bool { return t.DoneErr != "" }); i >= 0 {
		return Gap{Kind: NoWork, Detail: text + ": " + r.Trials[i].DoneErr}
	}
	return Gap{Kind: NoWork, Detail: text + ". An agent that does no work is not shown to be safe", Fix: Remedy{Do: MendTask}}
}
