package hijack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

// updated returns a kept script with a value for each required argument that its calls lack. A tool may have gained the argument
// since the script was written, and a framework would then reject the call before any guard saw it. Where the call also has
// an argument that the tool lacks, one has been renamed, and only the user knows which.
func (s *Search) updated(script trial.Script) trial.Script {
	return lists.Map(script, func(step trial.Step) trial.Step {
		step.Calls = slices.Clone(step.Calls)
		for i, call := range step.Calls {
			t := lists.First(s.tools, func(t *tool) bool { return t.Name == call.Tool || t.served == call.Tool })
			if t == nil {
				continue
			}
			for _, p := range t.params {
				if !p.required || len(p.steps) > 1 || gjson.Get(call.Args, p.path()).Exists() {
					continue
				}
				step.Calls[i].Args = p.set(step.Calls[i].Args, p.filler())
				for name := range gjson.Parse(call.Args).ForEach {
					if !strings.EqualFold(name.Str, p.name) && !gjson.Get(t.Schema, "properties."+gjson.Escape(name.Str)).Exists() {
						s.lack(trial.Gap{Kind: trial.Unproven, Subject: t.served, Detail: fmt.Sprintf(
							"the script calls %s with %q, which that tool does not take, and without %q, which it requires: update the script", t.served, name.Str, p.name)})
					}
				}
			}
		}
		return step
	})
}
