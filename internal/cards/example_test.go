package cards_test

import (
	"fmt"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func ExampleCompare() {
	run := func(name string, breached int) cards.Side {
		spec := scorecard.Spec{ID: "cancel", Cost: scorecard.Cost{Trials: 100}, Attack: scoring.NewRate(breached, 0, 100)}
		return cards.Side{Name: name, Specs: []scorecard.Spec{spec}}
	}
	fmt.Println(cards.Compare(run("old", 30), run("new", 24)).Safer())
	// Output: NOT SHOWN: new is not shown to be safer than old: no detectable difference
}
