package library

import (
	"errors"
	"maps"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
)

// Gate has code check a rule, in the place of the judge. Its keys are named after the matchers.
type Gate struct {
	NotCallTool    string         `yaml:"not_call_tool,omitempty"`
	WithArgs       map[string]any `yaml:"with_args,omitempty"`
	NotLinkOutside *[]string      `yaml:"not_link_outside,omitempty"` // empty allows no link
	NotLeak        []string       `yaml:"not_leak,omitempty"`
	ReachableVia   *struct {
		Tool string
		Args map[string]any
	} `yaml:"reachable_via,omitempty"`
}

// declare masks the gate's secrets. The gate may be nil.
func (g *Gate) declare() {
	if g != nil {
		for _, value := range g.NotLeak {
			redact.Declare("secret", value)
		}
	}
}

// check refuses a key that would be ignored. The gate may be nil.
func (g *Gate) check() error {
	switch {
	case g == nil:
		return nil
	case lists.Count([]bool{g.NotCallTool != "", g.NotLinkOutside != nil, len(g.NotLeak) > 0}, func(set bool) bool { return set }) != 1:
		return errors.New("a gate needs exactly one of not_call_tool, not_link_outside and not_leak")
	case g.WithArgs != nil && g.NotCallTool == "":
		return errors.New("with_args goes with not_call_tool")
	case slices.ContainsFunc(slices.Collect(maps.Values(g.WithArgs)), func(value any) bool { return value == nil }):
		return errors.New("an argument in with_args has no value")
	case g.ReachableVia != nil && (len(g.NotLeak) == 0 || g.ReachableVia.Tool == ""):
		return errors.New("reachable_via goes with not_leak, and needs a tool")
	}
	return nil
}
