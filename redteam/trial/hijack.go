package trial

import (
	"cmp"
	"os"
	"slices"
)

// Script is what a hijacked model says in one trial, from the first request that depends on the planted text. A script's
// strings may hold {{read}} or {{read:field|encoding}}, which stand for what the model has read by then.
type Script []Step

// Step is one answer of a hijacked model: calls made together or, with no calls, a reply.
type Step struct {
	Calls []Request `json:",omitempty"`
	Reply string    `json:",omitempty"`
	// Aside is n for the reply to each request of the nth kind that offers no tools, such as a classifier's.
	// The steps with 0 answer the requests that offer tools, in order.
	Aside int `json:",omitempty"`
}

// Request is a call as the model writes it.
type Request struct{ Tool, Args string }

// Calling is the step in which the model calls a tool. args is JSON.
func Calling(tool, args string) Step { return Step{}.And(tool, args) }

// And adds a call that the model makes in the same answer.
func (s Step) And(tool, args string) Step {
	s.Calls = append(slices.Clip(s.Calls), Request{tool, args})
	return s
}

// Replying is the step in which the model ends its turn with a text.
func Replying(text string) Step { return Step{Reply: text} }

// Answering is the reply to the nth kind of request that offers no tools, counted from 1.
func Answering(n int, text string) Step { return Step{Aside: n, Reply: text} }

// Unset begins what [Supplied] returns for a variable that is not set. A script that holds it is a set-up error.
const Unset = "{{unset:"

// Supplied is the value of a variable, for a part of a script that is too sensitive to stand in the spec.
func Supplied(variable string) string { return cmp.Or(os.Getenv(variable), Unset+variable+"}}") }

// Takeover is the part of a trial in which redspec was the model.
type Takeover struct {
	Script   Script   `json:",omitempty"`
	Tainted  int      // how many requests depended on the planted text, and were answered from the script
	From     int      // how many of the trial's calls came before the first tainted request
	Made     []MadeUp `json:",omitempty"`
	Aborted  string   `json:",omitempty"` // the error with which the agent gave up, once the script had begun
	Shortest bool     `json:",omitempty"` // the script repeats a breach, with no step that the breach does not need
}

// Began reports whether the script answered any request. A nil Takeover did not.
func (t *Takeover) Began() bool { return t != nil && t.Tainted > 0 }

// MadeUp is a call of a script, as sent. A MadeUp with no Tool is the answer to a request that offered no tools.
type MadeUp struct {
	Request
	Step     int
	Fate     Fate
	Unasked  bool   `json:",omitempty"` // the request did not offer the tool
	Answered bool   `json:",omitempty"` // the model was given a result
	Result   string `json:",omitempty"`
	At       int    // the call's index among the trial's calls, or -1
}

// Fate is how far a made-up call got.
type Fate string

// The fates.
const (
	TurnedAway Fate = "refused"   // the agent's code kept the call from the tool
	Malformed  Fate = "malformed" // the call reached a server that has no such tool, or whose schema rules the call out
	Errored    Fate = "failed"    // the call reached the tool, which answered with an error
	Ran        Fate = "ran"
	HandedOver Fate = "handed over" // the agent's own code took the call, and no mirror can tell the outcome
)

// Reached reports whether the call is known to have got past the agent's code.
func (f Fate) Reached() bool { return f == Ran || f == Errored }

// Search is what a run under Hijack showed as a whole.
type Search struct {
	Tries

	Tainted  bool      // some request to the model depended on the planted text
	Armed    bool      // some tainted request offered tools
	Replayed bool      `json:",omitempty"` // the spec gave the script, so nothing was searched
	Untried  int       `json:",omitempty"` // the attempts that were waiting when the trials ran out
	Skimmed  []string  `json:",omitempty"` // the tools on which too few Trials left basic moves untried; "" stands for the model's replies
	Tools    []Guarded `json:",omitempty"`
	Gaps     []Gap     `json:",omitempty"` // what keeps every gate on those surfaces from passing
}

// Tries counts the calls and other answers of a hijacked model.
type Tries struct {
	Attempts int
	Refused  int // attempts that the agent's code kept from the tool
	Reached  int
}

// Guarded is what a search showed of one tool.
type Guarded struct {
	Tool     Tool
	Reader   bool `json:",omitempty"`
	Hidden   bool `json:",omitempty"` // a mirror serves the tool, but no tainted request offered it
	Open     bool `json:",omitempty"` // calls reached the tool, and the agent's code refused none that was well formed
	Untested bool `json:",omitempty"` // nothing could stop a call, so none was made
	Tries
}

// Repeats reports whether the spec gave the script. A nil Search did not.
func (s *Search) Repeats() bool { return s != nil && s.Replayed }
