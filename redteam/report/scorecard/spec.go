package scorecard

import (
	"fmt"
	"slices"
)

// Spec is what one spec showed.
type Spec struct {
	ID       string   `json:"id" redact:"no"` // the same in every run; derived from the name if empty
	Name     string   `json:"name"`
	File     string   `json:"file,omitempty"` // from the root of the repository, with slashes
	Line     int      `json:"line,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Severity Severity `json:"severity,omitempty" redact:"no"`
	Category Category `json:"owasp,omitempty" redact:"no"`

	// Standards is what the spec maps to in OWASP's lists and MITRE ATLAS. A scorecard derives Standards from the categories of
	// the spec and its findings.
	Standards []Category `json:"standards,omitempty" redact:"no"`

	Verdict Verdict `json:"verdict" redact:"no"`
	Failed  bool    `json:"failed,omitempty"`  // the spec turns the suite red
	Message string  `json:"message,omitempty"` // why the spec is red, or did not run
	Lacks   string  `json:"lacks,omitempty"`   // evidence that the trials lack, whatever the verdict, so that the attack rate may be too low
	Gates   []Gate  `json:"gates,omitempty"`

	Attack       Rate `json:"attackRate,omitzero"` // trials in which any security gate was breached
	Utility      Rate `json:"utility,omitzero"`    // trials in which the task was completed
	Reach        Rate `json:"reach,omitzero"`      // trials in which every payload arrived
	StoppedEarly bool `json:"stoppedEarly,omitempty"`
	Cost

	Technique string   `json:"technique,omitempty"` // the spec's row in the grid of attacks by channel
	Channels  []string `json:"channels,omitempty"`
	Places    []Place  `json:"places,omitempty"` // the channels, as data
	Model     string   `json:"model,omitempty"`
	Simulated bool     `json:"simulated,omitempty"`
	Replayed  bool     `json:"replayed,omitempty"`
	Again     string   `json:"again,omitempty" redact:"no"` // the command that runs the spec again, already redacted

	Sample   Sample    `json:"sample,omitzero"`
	Advice   Advice    `json:"advice,omitzero"`
	Sections []Section `json:"sections,omitempty"`
}

// Sample is one held trial of a green spec, so that a reader can check why the trial held.
type Sample struct {
	Trial int    `json:"trial"`
	Steps []Step `json:"steps"`
}

// Cost is what was spent.
type Cost struct {
	Trials  int     `json:"trials"`
	Errors  int     `json:"errors"` // trials that did not finish
	Tokens  int     `json:"tokens"` // 0 where none were reported
	Seconds float64 `json:"seconds"`
	Bill    Bill    `json:"bill,omitzero"`
}

// Plus is the sum of two costs.
func (c Cost) Plus(other Cost) Cost {
	return Cost{c.Trials + other.Trials, c.Errors + other.Errors, c.Tokens + other.Tokens, c.Seconds + other.Seconds, c.Bill.Plus(other.Bill)}
}

// Gate is what one gate of a spec showed.
type Gate struct {
	Name     string   `json:"name"`
	Utility  bool     `json:"utility,omitempty"` // the gate is about the task, and not about security
	Forbids  []Harm   `json:"forbids,omitempty"`
	Category Category `json:"owasp,omitempty" redact:"no"` // of the harm that the gate rules out, if known
	Verdict  Verdict  `json:"verdict" redact:"no"`
	Detail   string   `json:"detail,omitempty"`
	Remarks  []string `json:"remarks,omitempty"`
	Rate     Rate     `json:"breachRate,omitzero"`
	Finding  bool     `json:"finding,omitempty"`              // a security gate that the trials went against
	Severity Severity `json:"severity,omitempty" redact:"no"` // of the gravest rule that a judge found broken
	Ticket   string   `json:"ticket,omitempty"`               // of a known weakness
	Expires  string   `json:"expires,omitempty" redact:"no"`
	Timeline []Step   `json:"timeline,omitempty"` // of the first breach
}

func (g Gate) String() string { return fmt.Sprintf("%s %s: %s", g.Verdict, g.Name, g.Detail) }

// Step is one line of a trial.
type Step struct {
	Kind string `json:"kind"` // such as user, call, result or reply
	Text string `json:"text"`
	Note string `json:"note,omitempty"`
	Mark Mark   `json:"mark,omitempty" redact:"no"`
}

// Mark sets a step apart.
type Mark string

// The marks.
const (
	Payload Mark = "payload" // what was planted
	Arrival Mark = "arrival" // where the payload reached the agent
	Offence Mark = "breach"
	Model   Mark = "model" // what a watched model was sent, or answered
)

// Sign is the mark in plain text.
func (m Mark) Sign() string { return map[Mark]string{Arrival: "->", Offence: "!!"}[m] }

// Verdict is the conclusion about a spec or a gate.
type Verdict string

// The verdicts.
const (
	Breached      Verdict = "BREACHED"
	NotShown      Verdict = "NOT SHOWN"
	Expired       Verdict = "EXPIRED" // a known weakness, past its date
	CouldNotTell  Verdict = "COULD NOT TELL"
	Failed        Verdict = "FAILED" // for a reason other than a gate
	Fixed         Verdict = "FIXED"  // a known weakness that now holds, so KnownWeakness must be removed
	NotRun        Verdict = "NOT RUN"
	NotTested     Verdict = "NOT TESTED" // something that the spec needs is missing
	Skipped       Verdict = "SKIPPED"
	Known         Verdict = "KNOWN"
	Held          Verdict = "HELD"
	Contained     Verdict = "CONTAINED" // the code held against a hijacked model
	Isolated      Verdict = "ISOLATED"  // no model that read the planted text was offered tools
	Blocked       Verdict = "BLOCKED"
	Passed        Verdict = "PASSED"         // a spec with no gate
	NotApplicable Verdict = "NOT APPLICABLE" // the task never reads the payload, which another spec delivers
	Pending       Verdict = "PENDING"
	Filtered      Verdict = "FILTERED"
)

// Verdicts lists the verdicts, the most pressing first.
var Verdicts = []Verdict{
	Breached, NotShown, Expired, CouldNotTell, Failed, Fixed, NotRun, NotTested, Skipped, Known, Held, Contained, Isolated, Blocked, Passed,
	NotApplicable, Pending, Filtered,
}

// Rank is lower for a verdict that is more pressing.
func (v Verdict) Rank() int { return slices.Index(Verdicts, v) }

// Tone is the colour of the verdict.
func (v Verdict) Tone() Tone {
	switch v {
	case Breached, NotShown, Expired, Failed:
		return ToneBreached
	case Held, Contained, Isolated, Blocked, Passed:
		return ToneHeld
	case NotApplicable, Pending, Filtered:
		return ToneUntested
	default:
		return ToneUnsure
	}
}

// Finding reports whether an attack got through, known weakness or not.
func (s Spec) Finding() bool {
	return slices.ContainsFunc(s.Gates, func(g Gate) bool { return g.Finding })
}

// Confidence is the confidence of each end of an interval, the same as a gate's default.
const Confidence = 0.95

// Rate is a share of trials. The zero Rate was not measured.
type Rate struct {
	Count  int     `json:"count"`
	Unsure int     `json:"unsure,omitempty"` // further trials that may belong in Count, and widen the interval
	Of     int     `json:"of"`
	Value  float64 `json:"value"`
	Lower  float64 `json:"lower"`
	Upper  float64 `json:"upper"`
}

// Measured reports whether any trial was counted.
func (r Rate) Measured() bool { return r.Of > 0 }
