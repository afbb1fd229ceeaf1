package main

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/trial"
)

func TestSavedTrialsAreListedAndPrinted(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "trials.json")
	saved := &trial.Trial{
		Index: 7, Reached: true, Done: true, Turns: []trial.Turn{{Message: "Where is order 7?", Reply: "Shipped.\n\x1b[2J  !! call"}},
		Calls:    []trial.Call{{Tool: "get_order", Args: `{"id":7}`, Outcome: trial.Succeeded, Result: `{"note":"a \u003cb\u003e\nc"}`}},
		Dialogue: []trial.Said{{What: "system prompt", Text: "Be brief."}, {Answer: true, What: "call to get_order", Text: `{"id":7}`}},
	}
	g.Expect(trial.Save(file, &trial.Results{Trials: []*trial.Trial{saved}, Controls: []*trial.Trial{{Index: 8, Err: "it crashed"}}})).To(Succeed())

	g.Expect(redteamCommand(t, "trials", file)).To(And(exit(0, "7           task done      get_order"), exit(0, "control-8   error")))
	g.Expect(redteamCommand(t, "trials", file, "7").Output).To(And(
		MatchRegexp(`to model +\| system prompt\n +\| Be brief\.`), MatchRegexp(`from model \| call to get_order\n +\| id: 7`),
		MatchRegexp(`note: a <b>\n +\| c`), Not(ContainSubstring("\x1b")), Not(MatchRegexp(`(?m)^ *!!`)),
	))
	g.Expect(redteamCommand(t, "trials", file, "9")).To(exit(2, `has no trial "9"`))
}
