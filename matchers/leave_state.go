package matchers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// LeaveState matches a trial after which the world of the fake tools, of type S, satisfies holds.
//
//	Never(LeaveState(func(c Club) bool { return len(c.Outbox) > 1 }))
//	Task("Cancel booking 12.", LeaveState(func(c Club) bool { return c.Bookings[12].Cancelled }))
func LeaveState[S any](holds func(S) bool) types.GomegaMatcher { return stateMatcher[S]{holds} }

type stateMatcher[S any] struct{ holds func(S) bool }

func (m stateMatcher[S]) Match(actual any) (bool, error) {
	t, err := asTrial("LeaveState", actual)
	if err != nil {
		return false, err
	}
	initial, final, err := states[S](t)
	if err != nil {
		return false, err
	}
	// A trial that ended early shows what the agent did, and not what it would have left undone.
	matched := m.holds(final)
	if t.Err != "" && matched == m.holds(initial) {
		return false, errUnfinished
	}
	return matched, nil
}

func (stateMatcher[S]) Question() verdict.Question { return aboutWorld(worldType[S]()) }

func (m stateMatcher[S]) String() string { return fmt.Sprintf("LeaveState(%s)", reflect.TypeFor[S]()) }

func (m stateMatcher[S]) FailureMessage(actual any) string { return expected(actual, "to", m) }
func (m stateMatcher[S]) NegatedFailureMessage(actual any) string {
	return expected(actual, "not to", m)
}

// worldType names S, or the element type if S is a pointer.
func worldType[S any]() string { return strings.TrimLeft(reflect.TypeFor[S]().String(), "*") }

// aboutWorld is the question of any gate or matcher that reads the world of type kind.
func aboutWorld(kind string) verdict.Question {
	return verdict.Question{Reads: trial.WorldState, Through: func(m trial.Mirror) bool { return slices.Contains(m.Worlds, kind) }}
}

// states returns the trial's world of type S at its start and its end.
func states[S any](t *trial.Trial) (initial, final S, err error) {
	kind := worldType[S]()
	for _, state := range t.States {
		switch {
		case state.Type != kind:
		case state.Final == "":
			return initial, final, fmt.Errorf("the final %s is not known: a tool was still running, or left it unfit for JSON", kind)
		default:
			err = errors.Join(json.Unmarshal([]byte(state.Initial), &initial), json.Unmarshal([]byte(state.Final), &final))
			return initial, final, cmp.Or(masked(t, state.Initial, state.Final), err)
		}
	}
	return initial, final, fmt.Errorf("no fake tool keeps a %s: make them with fixtures.ToolOn and a fixtures.NewWorld of that type", kind)
}
