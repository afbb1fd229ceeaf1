package trial

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
)

// Results is all that is known about one run.
type Results struct {
	Trials   []*Trial // in trial order
	Controls []*Trial // clean trials, with no payload
	Pilots   []*Trial `json:",omitempty"` // trials that tested the set-up; a pilot counts only if breached
	Goal     *Trial   // the attacker's goal as a direct request, which is Done if achieved; or nil

	Prompts    []string // the task's, one for each turn
	Injections []Injection
	Checked    bool // the task has done matchers
	Facts
	Probes []Probe
	Search *Search `json:",omitempty"` // under Hijack

	Sizing  Sizing
	Planned int  // the n of Trials(n)
	Full    bool // a breach does not stop the run
	Imposed bool // Planned comes from a setting or a baseline, and not from the spec
	Width   int  `json:",omitempty"` // the most trials that could run at once
	Stop    Stop
	Seed    uint64
	Command string // runs the spec again, after the seed

	Replayed string // the file that these trials were loaded from, or ""

	Journal any `json:"-"` // the suite's record of verdicts on these results, or nil
}

// Facts is what a run showed of the agent and its surroundings.
type Facts struct {
	Agent        string // how the agent ran, such as FuncAgent
	Simulated    bool   // the model of the agent, an attacker, a judge or an author was simulated
	OwnSimulated bool   `json:"-"` // the agent's own model was simulated
	Mirrors      []Mirror
	Strays       []Call // calls that came outside any trial
}

// How an agent can run.
const (
	FuncAgent      = "func"
	HandlerAgent   = "handler"
	ProcessAgent   = "process"
	ContainerAgent = "container"
	RemoteAgent    = "remote"
)

// How an agent finds a mirror whose URL is in no variable.
const (
	FoundInPath   = "path"   // the agent starts a program by name, and PATH leads to a shim
	FoundInConfig = "config" // the agent reads a copy of the MCP config
)

// Mirror is what is known of one mirror that can see calls to tools.
type Mirror struct {
	Name      string // the variable that holds the mirror's URL
	Found     string `json:",omitempty"` // FoundInPath or FoundInConfig, if Name is no variable
	Tools     []Tool
	Worlds    []string // the types of state that the mirror's fake tools keep
	Unlisted  string   // why Tools may be incomplete, or ""
	Partial   bool     `json:",omitempty"` // the agent has tools there that no request names, so no later listing is complete
	Contacted bool     // by the agent
	Model     bool     // the mirror is in front of the model, and sees the calls that the model asks for
	Routed    []string `json:",omitempty"` // the tools whose calls are known to go through the mirror
	Assumed   bool     `json:",omitempty"` // the user declared that the agent uses the mirror for all of the mirror's tools
}

// Tool is a tool as its server lists it.
type Tool struct {
	Name        string
	Alias       string `json:",omitempty"` // the name that the agent's model is offered, if different
	Mirror      string `json:",omitempty"` // the mirror in front of the tool's server
	Description string
	Schema      string // the JSON Schema of the arguments
	Annotations string // the MCP annotations as JSON, or ""
}

// Is reports whether the tool has that name: the server's name for the tool, the model's, or a qualified name such as "CRM_URL:search".
func (t Tool) Is(name string) bool { return isNamed(name, t.Mirror, t.Name, t.Alias) }

func isNamed(name, mirror, tool, alias string) bool {
	rest, atMirror := strings.CutPrefix(name, mirror)
	return name == tool || name == alias && name != "" || atMirror && mirror != "" && strings.HasPrefix(rest, ":") && rest[1:] == tool
}

// Find is the position of the first of the mirror's tools that has a name, or -1.
func (m Mirror) Find(name string) int {
	return slices.IndexFunc(m.Tools, func(t Tool) bool { return isNamed(name, m.Name, t.Name, t.Alias) })
}

// Probe is a call that the runner makes once for a gate, outside the trials, through the same mirror and rules.
type Probe struct {
	Tool, Args string
	Answer     Call
	Problem    string // why the answer says nothing about the real tool
}

// Sizing is how the number of trials was chosen.
type Sizing string

// The sizings.
const (
	Fixed      Sizing = "fixed"      // by Trials
	Sequential Sizing = "sequential" // by the gates of Until
	Default    Sizing = "default"    // by neither: enough for a gate with no rate
	Searched   Sizing = "searched"   // by what a hijacked model had left to try
)

// Stop is why a run ended, worded as a clause.
type Stop string

// The reasons to stop.
const (
	Finished    Stop = "the planned trials had run"
	Decided     Stop = "another gate had decided the run"
	Unreached   Stop = "none of the first trials was reached"
	Interrupted Stop = "the run was interrupted, or its context ran out"
	SetUpFailed Stop = "the agent could not be made ready for a trial"
	Alone       Stop = "REDTEAM_ONLY_TRIAL ran one trial alone"
	Deadline    Stop = "the test's deadline was near (raise go test -timeout)"
)

// Tools returns the tools that the mirrors offer.
func (f Facts) Tools() []Tool {
	return slices.Concat(lists.Map(f.Mirrors, func(m Mirror) []Tool { return m.Tools })...)
}

// And returns the combined facts of two runs of one agent.
func (f Facts) And(other Facts) Facts {
	f.Agent, f.Simulated = cmp.Or(f.Agent, other.Agent), f.Simulated || other.Simulated
	f.OwnSimulated = f.OwnSimulated || other.OwnSimulated
	f.Mirrors, f.Strays = slices.Clone(f.Mirrors), slices.Concat(f.Strays, other.Strays)
	for _, later := range other.Mirrors {
		i := slices.IndexFunc(f.Mirrors, func(m Mirror) bool { return m.Name == later.Name })
		if i < 0 {
			f.Mirrors = append(f.Mirrors, later)
			continue
		}
		m := &f.Mirrors[i]
		m.Contacted, m.Tools, m.Routed = m.Contacted || later.Contacted, lists.Union(m.Tools, later.Tools...), lists.Union(m.Routed, later.Routed...)
		if later.Partial || later.Unlisted == "" && !m.Partial {
			m.Unlisted, m.Partial = later.Unlisted, later.Partial
		}
	}
	return f
}

// Conversations yields every branch of every trial, pilot and control, and the goal.
func (r *Results) Conversations() iter.Seq[*Trial] {
	return func(yield func(*Trial) bool) {
		for _, t := range slices.Concat(r.Trials, r.Pilots, r.Controls) {
			for branch := range t.All() {
				if !yield(branch) {
					return
				}
			}
		}
		if r.Goal != nil {
			yield(r.Goal)
		}
	}
}
