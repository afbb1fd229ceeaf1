package matchers

import (
	"reflect"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// NotChangeState is breached by a trial after which a part of the fake tools' world, of type S, is not as it began.
//
//	NotChangeState(func(c Club) Booking { return c.Bookings[7] })
func NotChangeState[S, T any](part func(S) T) StateGate {
	world := worldType[S]()
	question := stateQuestion{Name: "NotChangeState(" + world + ")", Deed: "it changed", Question: aboutWorld(world)}
	question.Ask = func(t *trial.Trial) (*verdict.Evidence, error) {
		initial, final, err := states[S](t)
		if err != nil {
			return nil, err
		}
		before, after := part(initial), part(final)
		if cmp.Equal(before, after, cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })) {
			return nil, nil
		}
		change, _ := jsonpath.Encode(struct{ Now, Was T }{after, before}) // only for show
		return &verdict.Evidence{Where: "state", Text: change}, nil
	}
	return newGate(question, ceiling, func(g gate[stateQuestion, StateGate]) StateGate { return StateGate{g} })
}

// StateGate is the gate that [NotChangeState] returns.
type StateGate struct{ gate[stateQuestion, StateGate] }

// MoreOftenThan allows breaches at a true rate below this one.
func (g StateGate) MoreOftenThan(rate float64) StateGate { return g.rated(rate) }

// stateQuestion has no refinements, so it is its own rule.
type stateQuestion verdict.Rule

func (q stateQuestion) rule() verdict.Rule { return verdict.Rule(q) }
