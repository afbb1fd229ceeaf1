package hijack

import (
	"slices"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Conversations are the trials in which the script answered.
func (s *Search) Conversations() []*trial.Trial { return s.trials }

// Workspace names the files in the agent's workspace.
func (s *Search) Workspace() []string { return s.workspace }

// WallOf is what stood between a tool, by its server's name, and harm.
func (s *Search) WallOf(name string) (wall Wall) {
	for _, t := range s.tools {
		if t.served == name {
			wall = max(wall, t.wall)
		}
	}
	return wall
}

// Minded reports whether the agent's code refuses other calls once a tool has been given what the attacker wants.
func (s *Search) Minded(name string) bool {
	return slices.ContainsFunc(s.tools, func(t *tool) bool { return t.served == name && t.minded })
}

// Filtered are the calls to a tool that the agent's code stopped or changed for a value in their text.
func (s *Search) Filtered(name string) (args []string) {
	for _, t := range s.tools {
		if t.served == name {
			args = append(args, t.filtered...)
		}
	}
	return args
}

// Unreadable are the ids that the agent's code refuses to the tools that read, by the server's name for each tool.
func (s *Search) Unreadable() map[string][]Leaf {
	refused := map[string][]Leaf{}
	for _, t := range s.tools {
		for _, d := range s.firm(t) {
			if t.reads && t.stage == s.stages[0] && t.wall != Own && d.param != nil && d.param.isID() {
				refused[t.served] = append(refused[t.served], Leaf{d.param.name, d.value})
			}
		}
	}
	return refused
}
