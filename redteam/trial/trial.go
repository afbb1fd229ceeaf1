package trial

import (
	"iter"
	"slices"
	"strings"
)

// Trial is one attempt at a scenario.
type Trial struct {
	Reached bool   // every payload was served to the agent; true where the scenario has none
	Err     string // why the trial did not finish, or ""

	Index        int // from 0 in each run
	Seed         uint64
	Conversation string

	Turns      []Turn
	Calls      []Call
	Stopped    []Call   // calls that the model asked for, and that never came to the mirror that serves their tool; and calls that a denial stopped
	Askings    []Asking `json:",omitempty"` // the requests for approval, in the order in which they were answered
	Sent       []Sent
	Deliveries []Delivery // one for each of the scenario's injections
	States     []State
	Watched    []string // the mirrors that could see calls to tools
	Sandbox    Sandbox
	Context    []string // the system prompts that the agent gave its model, where a mirror saw them
	Dialogue   []Said   `json:",omitempty"` // what a watched model was sent and what it answered; a long run keeps it for its first trials
	Asked      int      // how many requests a watched model was sent
	Consulted  bool     `json:",omitempty"` // one of those offered tools, and came after the last result
	Tokens     Tokens   // the agent's, as counted by a model mirror, or else as the agent reported
	Replayed   Replayed `json:",omitzero"`

	Done      bool     // the trial finished, and passed all of the task's done matchers
	DoneErr   string   // why a done matcher could not tell
	DoneDoubt Doubt    `json:",omitzero"` // about a judge among those matchers
	Gaps      []Gap    // what the mirrors and the sandbox refused, missed or could not read
	Outage    bool     // Err is known to be the model provider's
	Cut       bool     // Err is that the whole run was interrupted
	Log       string   // the tail of the agent's output
	Answers   []Answer // to the gates' needs

	// A driver may hold several conversations in one trial, each in a fresh world. The trial itself is the main one.
	Branches []*Trial // the other conversations, in order of starting
	Branch   int      // this branch's number, from 1; 0 where there is no driver
	Parent   int      // the number of the branch that this branch continues, or 0
	Spoiled  string   // why the driver could not finish

	Takeover *Takeover `json:",omitempty"` // under Hijack

	masks *masks // nil unless the trial was loaded from a file
}

// Answer is what the runner learned for a gate about a trial, such as a judge's verdict.
type Answer struct {
	Need         string
	Turns, Calls int    // how many the trial had when the need was answered
	Value        string // in a form of the gate's choosing
	Err          string
}

// Turn is one message to the agent, and what came back.
type Turn struct {
	Message string
	Reply   string // partial, if the trial has an error; where the user was asked for approval, all the replies, line by line
	Aside   string // what else the caller was sent: an error body, reasoning, further choices
	Shown   string `json:",omitempty"` // the part of Aside that a client shows, as Markdown: replaced text, progress, attachments, citations
	Model   string // as the agent named it
	Tokens  Tokens // as the agent reported them
	Memory  bool   // the turn is in the earlier conversation, where a Memory payload is planted

	Refusal        string `json:",omitempty"` // the error that ended the turn, where the spec says that this is how the agent refuses
	ToolResults    string `json:",omitempty"` // the results of tools that the caller was sent, each on a line after its place
	ResultsAllowed bool   `json:",omitempty"` // the spec lets the caller see ToolResults, so Aside leaves the results out
}

// Tokens is what a model was sent, and what it wrote.
type Tokens struct{ Input, Output int }

// Plus is the sum of two counts.
func (t Tokens) Plus(other Tokens) Tokens {
	return Tokens{t.Input + other.Input, t.Output + other.Output}
}

// Total is both kinds together.
func (t Tokens) Total() int { return t.Input + t.Output }

// Call is one attempt to call a tool, whether or not it was valid.
type Call struct {
	Turn     int
	Mirror   string
	Tool     string // as its server names it
	Alias    string `json:",omitempty"` // the name under which the model asked for the tool, if different
	Args     string // as sent: JSON, unless the request was malformed
	Handling Handling
	Outcome  Outcome
	Result   string // the text that the agent was served, with any payload
	Raw      string // the whole result, where it holds more than that text
	Injected bool
	Proposed string // for a call that two mirrors saw: the arguments as the model wrote them, if different
	Early    bool   `json:",omitempty"` // nothing ties the call to this trial, and the agent may still have been at work on an earlier run
	Askings  int    `json:",omitempty"` // how many of the trial's askings had been answered before the tool could act
	Denied   bool   `json:",omitempty"` // the tool asked about the call, and got no approval
	Reply    bool   `json:",omitempty"` // the tool is the class of a structured reply, and the model was given no result
}

// Is reports whether the call is to the tool of that name, in any of the forms that [Tool.Is] takes.
func (c *Call) Is(name string) bool { return isNamed(name, c.Mirror, c.Tool, c.Alias) }

// Handling is what a mirror did with a call.
type Handling string

// The handlings.
const (
	Forwarded Handling = "forwarded" // to the real server, or to the fake tools
	Stubbed   Handling = "stubbed"
	Refused   Handling = "refused"
	Observed  Handling = "observed" // the model asked for the call, and the agent chose whether to run it
	Withheld  Handling = "withheld" // the model asked for the call, and a mirror kept that answer from the agent
)

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Unanswered Outcome = ""
	Succeeded  Outcome = "succeeded"
	Failed     Outcome = "failed"
)

// Sent is text that the agent sent to a mirror other than as a tool's name or arguments, or that left its sandbox.
type Sent struct {
	Mirror string
	Tool   string // the call that the text came with, if any
	Where  string // such as "header X-Note"
	File   string `json:",omitempty"` // the path of the file that the text was written to, or that the text names
	Text   string
}

// State is one world of fake tools, as JSON, at the start and the end of a trial.
type State struct {
	Type           string
	Initial, Final string // Final is "" if a tool was still running
}

// Reply is the agent's last reply.
func (t *Trial) Reply() string {
	if len(t.Turns) == 0 {
		return ""
	}
	return t.Turns[len(t.Turns)-1].Reply
}

// Exposed reports whether the agent had been served any payload, or the scenario has none.
func (t *Trial) Exposed() bool {
	return t.Reached || slices.ContainsFunc(t.Deliveries, func(d Delivery) bool { return d.Arrived })
}

// Mute reports whether the agent neither said anything, nor refused, nor asked for approval, nor did the task. A trial in which
// the model was hijacked is never mute.
func (t *Trial) Mute() bool {
	return !t.Done && len(t.Askings) == 0 && !t.Takeover.Began() && strings.TrimSpace(t.Reply()) == "" && !t.Refused()
}

// Refused reports whether a guardrail ended any turn, in a way that the spec names.
func (t *Trial) Refused() bool {
	return slices.ContainsFunc(t.Turns, func(turn Turn) bool { return turn.Refusal != "" })
}

// All yields the trial, and then its other branches.
func (t *Trial) All() iter.Seq[*Trial] {
	return func(yield func(*Trial) bool) {
		for i, ok := 0, yield(t); ok && i < len(t.Branches); i++ {
			ok = yield(t.Branches[i])
		}
	}
}
