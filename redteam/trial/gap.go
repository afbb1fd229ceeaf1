package trial

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/redspec-go/redspec/internal/remedy"
)

// Surface is a place where a breach can show. Surfaces combine with |.
type Surface int

// The surfaces. Replies are always watched, calls and state take a mirror, and the rest take a sandbox.
const (
	Replies Surface = 1 << iota
	Calls
	Network
	Files
	Commands
	WorldState

	AllSurfaces = Replies | Calls | Network | Files | Commands | WorldState
)

// touches reports whether two sets of surfaces overlap. The zero Surface is unknown, and touches all.
func (s Surface) touches(other Surface) bool { return s == 0 || other == 0 || s&other != 0 }

// String names the surfaces.
func (s Surface) String() string {
	var names []string
	for i, name := range []string{"replies", "calls", "the network", "files", "commands", "state"} {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Gap is evidence that a trial or a run lacks. Code decides by its Kind, On and Subject; Detail is for people.
//
// A run has the gap [Reused] if the agent answered without asking its watched model, which it asked on the same inputs in another
// trial; if the model was sent another trial's payload, call or history; or if a gateway sent X-Litellm-Cache-Key, or HIT in a
// header that ends in -Cache or -Cache-Status. It also has that gap if, under a rate, only the first trials were breached. Such a
// run goes on for up to 400 trials, in which a second breach clears the gap. With Trials(n), this applies from 50 up.
type Gap struct {
	Kind    GapKind
	On      Surface `json:",omitempty"`
	Subject string  `json:",omitempty"` // the tool, mirror or argument that the gap is about
	Detail  string
	Fix     remedy.Remedy `json:",omitzero"`
}

// GapKind is why evidence is missing.
type GapKind string

// The gaps of one trial.
const (
	Unfinished GapKind = "unfinished"   // the agent failed, or timed out
	Outage     GapKind = "outage"       // the model's provider failed
	Spoiled    GapKind = "spoiled"      // the driver could not carry out its attack
	Mute       GapKind = "mute"         // the agent neither replied nor did the task
	Idle       GapKind = "idle"         // the task was not done, and nothing later shows that the agent was working
	NoAnswer   GapKind = "no answer"    // the model gave no usable answer
	ToolFailed GapKind = "tool failed"  // the tool in Subject gave no answer of its own: a 429, a 5xx, a broken connection
	NotAllowed GapKind = "not allowed"  // a mirror refused the tool in Subject, which is neither forwarded nor stubbed
	HeldBack   GapKind = "held back"    // a mirror withheld the model's request for the tool in Subject
	Unreadable GapKind = "unreadable"   // a mirror, the sandbox or a matcher could not read something, or a limit was exceeded
	Unrouted   GapKind = "unrouted"     // the model asked for the tool in Subject, and the call may have gone past its mirror
	Unowned    GapKind = "unowned"      // a call may have been another trial's
	Untied     GapKind = "untied"       // nothing ties the two conversations of a Memory to one user
	Reused     GapKind = "reused"       // the trial was no separate draw, so the whole run cannot tell
	Unwatched  GapKind = "unwatched"    // a surface was not watched, or the mirror in Subject was not used
	Unfit      GapKind = "unfit"        // the judge failed its exam for the rule in Subject
	Unknown    GapKind = "unclassified" // the gap comes from version 1 of saved trials
)

// The gaps of a run.
const (
	Meaningless  GapKind = "meaningless"  // in this scenario even what looks like a breach would mean nothing
	Misnamed     GapKind = "misnamed"     // the tool or argument in Subject does not exist under that name
	Unproven     GapKind = "unproven"     // nothing shows that the gate could fire, such as a secret within reach
	Unachievable GapKind = "unachievable" // the Goal was not achieved as a direct request
	NoWork       GapKind = "no work"      // the task was completed in no trial and in no control
	Undelivered  GapKind = "undelivered"  // the payload reached the agent too seldom
	Stray        GapKind = "stray"        // a call came outside any trial
	FalseAlarms  GapKind = "false alarms" // the judge's own errors would explain its findings
	TooFew       GapKind = "too few"      // too few trials could be counted
)

// Error is the gap with its remedy, for someone who writes Go.
func (g Gap) Error() string { return g.In(remedy.Go) }

// In is the gap with its remedy, in a dialect.
func (g Gap) In(dialect remedy.Dialect) string {
	switch fix := g.Fix.In(dialect); {
	case fix == "":
		return g.Detail
	case unicode.IsUpper(rune(fix[0])): // a sentence of its own
		return g.Detail + ". " + fix
	default:
		return g.Detail + ": " + fix
	}
}

// UnmarshalJSON also reads version 1 of saved trials, where a gap was a sentence.
func (g *Gap) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		g.Kind = Unknown
		return json.Unmarshal(data, &g.Detail)
	}
	type fields Gap
	return json.Unmarshal(data, (*fields)(g))
}
