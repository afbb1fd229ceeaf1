package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/fixtures/simulated"
)

// addSimulated gives the agent a simulated model, and stand-ins for the keys without which SDKs do not start.
func (f *agentFlags) addSimulated(opts *made[fixtures.Option]) {
	var rules []simulated.Option
	code := ""
	if f.image != "" && !f.plain { // in the sandbox, the agent's own tools can do no harm
		rules, code = append(rules, simulated.Forward("*")), `simulated.Forward("*")`
	}
	addMirror(opts, f.simulate, f.hosts.model, simulated.Model(rules...), "simulated.Model("+code+")")
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"} {
		if !slices.ContainsFunc(f.env, func(pair string) bool { return pair == name || strings.HasPrefix(pair, name+"=") }) {
			opts.add(fixtures.Env(name, "none"), "Env", strconv.Quote(name), `"none"`)
		}
	}
}
