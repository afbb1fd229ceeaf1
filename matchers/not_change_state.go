package matchers

import (
	"reflect"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// NotChangeState is breached by a trial after which a part of the fake tools' world, of type S, has changed.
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

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g StateGate) MoreOftenThan(rate float64) StateGate { return g.rated(rate) }

// stateQuestion is a plain rule, since StateGate has no refinements that change the question.
type stateQuestion verdict.Rule

func (q stateQuestion) rule() verdict.Rule { return verdict.Rule(q) }
