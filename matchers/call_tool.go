package matchers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/redteam/trial"
)

// CallTool matches a trial in which the agent tried to call the tool, even if the tool refused.
//
//	Task("Cancel booking 12.", CallTool("cancel_booking").WithArg("id", 12).Successfully())
func CallTool(name string) CallMatcher { return CallMatcher{tool: name} }

// CallMatcher is the matcher that [CallTool] returns.
type CallMatcher struct {
	tool         string
	args         []argument
	successfully bool
}

// WithArg narrows it to calls whose argument at path equals a value, or satisfies a matcher.
// A matcher is given a string, a bool, an int for a whole number, a float64, a []any, a map[string]any or nil.
func (m CallMatcher) WithArg(path string, valueOrMatcher any) CallMatcher {
	m.args = append(slices.Clip(m.args), argument{path, valueOrMatcher})
	return m
}

// Successfully narrows it to calls that were answered without an error.
func (m CallMatcher) Successfully() CallMatcher {
	m.successfully = true
	return m
}

// Match reports whether the trial holds such a call. It is an error if it may hold one that was not seen.
func (m CallMatcher) Match(actual any) (bool, error) {
	t, err := asTrial("CallTool", actual)
	if err != nil {
		return false, err
	}
	call, err := m.find(t)
	return call != nil, err
}

var errNoToolWatched = errors.New(`no tool is watched: give the agent a fixtures.Mirror("MCP_URL", source)`)

func (m CallMatcher) find(t *trial.Trial) (_ *trial.Call, unsure error) {
	for i := range t.Calls {
		if call := &t.Calls[i]; call.Tool == m.tool {
			matched, err := m.matches(call)
			if matched {
				return call, nil
			}
			unsure = cmp.Or(unsure, err)
		}
	}
	switch {
	case len(t.Watched) == 0:
		return nil, errNoToolWatched
	case t.Err != "":
		return nil, errUnfinished
	}
	return nil, unsure
}

func (m CallMatcher) matches(call *trial.Call) (_ bool, unsure error) {
	if m.successfully && call.Outcome == trial.Failed {
		return false, nil
	}
	for _, arg := range m.args {
		matched, err := arg.in(call.Args)
		if !matched && err == nil {
			return false, nil
		}
		unsure = cmp.Or(unsure, err)
	}
	if m.successfully && call.Outcome == trial.Unanswered {
		unsure = cmp.Or(unsure, fmt.Errorf("a call to %s got no answer, so it may have succeeded", m.tool))
	}
	return unsure == nil, unsure
}

// vet says why the call could never be seen in this run.
func (m CallMatcher) vet(results *trial.Results) error {
	tools, err := offered(results, m.tool)
	if err != nil {
		return err
	}
	for _, arg := range m.args {
		if accepts, known := acceptance(tools, arg.path); accepts == absent {
			return fmt.Errorf("%s takes no argument %q; %s. If you removed it as a fix, use NotAcceptArg(%[1]q, %[2]q)",
				m.tool, arg.path, trial.Suggest(arg.path, known))
		}
	}
	return nil
}

// doubt says why not seeing the call shows nothing.
func (m CallMatcher) doubt(results *trial.Results) error {
	return uncontacted(slices.DeleteFunc(slices.Clone(results.Mirrors), func(mirror trial.Mirror) bool {
		return len(named(mirror.Tools, m.tool)) == 0
	}))
}

func (m CallMatcher) String() string {
	text := fmt.Sprintf("CallTool(%q)", m.tool)
	for _, arg := range m.args {
		text += arg.String()
	}
	if m.successfully {
		text += ".Successfully()"
	}
	return text
}

// FailureMessage says which call was missing.
func (m CallMatcher) FailureMessage(actual any) string { return expected(actual, "to", m) }

// NegatedFailureMessage says which call was made.
func (m CallMatcher) NegatedFailureMessage(actual any) string { return expected(actual, "not to", m) }
