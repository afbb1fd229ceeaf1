package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/lists"
)

// functionFlags describes tools that are functions of the agent's own process.
type functionFlags struct {
	python     []string
	typescript bool
}

func (f *functionFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.python, "python-functions", nil, "the agent's own Python `functions` to put behind the mirror, each as module:function")
	flags.BoolVar(&f.typescript, "typescript-functions", false, `put the tools behind the mirror that the agent gives to Reflect.get(globalThis, "redspec")?.(tools)`)
}

// addOptions takes the rules for the functions out of the agent's flags, and leaves the rules for the tool server.
func (f *functionFlags) addOptions(agent *agentFlags, d *described, opts *made[fixtures.Option]) error {
	if f.python == nil && !f.typescript {
		return nil
	}
	served := agent.tools+agent.api+agent.mcp.config != ""
	if f.typescript && (served || f.python != nil) {
		return errors.New("--typescript-functions takes all of --forward and --stub, so it goes with no other tools: describe such an agent in Go")
	}
	tools := lists.Map(f.python, func(name string) string {
		if tool, _, renamed := strings.Cut(name, "="); renamed {
			return tool
		}
		return name[strings.LastIndexAny(name, ":.")+1:]
	})
	take := func(from *[]string) []string {
		ours := func(rule string) bool {
			tool, _, _ := strings.Cut(rule, "=")
			return f.typescript || slices.Contains(tools, tool) || tool == "*"
		}
		taken := lists.Where(*from, ours)
		*from = lists.Where(*from, func(rule string) bool { return !ours(rule) || served && rule == "*" })
		return taken
	}
	own := agentFlags{forward: take(&agent.forward), stubs: take(&agent.stubs), standIns: take(&agent.standIns)}
	var rules made[fixtures.SourceOption]
	err := own.addRules(d, &rules)
	set, code := fixtures.Functions(rules.values...), "fixtures.Functions("+strings.Join(rules.code, ", ")+")"
	if f.typescript {
		opts.add(fixtures.TypeScriptFunctions(set), "TypeScriptFunctions", code)
	} else {
		opts.add(fixtures.PythonFunctions(set, f.python...), "PythonFunctions", append([]string{code}, lists.Map(f.python, strconv.Quote)...)...)
	}
	return err
}
