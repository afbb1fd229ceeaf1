package matchers

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// notCalledOtherwise is the premise for a tool that a mirror serves and a watched model is never offered. The agent may have
// a function of its own in that tool's place, so the model must not have called an unmirrored tool that resembles it.
func notCalledOtherwise(tool string) verdict.Premise {
	return verdict.Premise{Kind: verdict.ArgumentUsed, Check: func(results *trial.Results) error {
		var served, offered []trial.Tool
		for _, m := range results.Mirrors {
			if m.Model {
				offered = append(offered, m.Tools...)
			} else if m.Found != trial.FoundInPath { // a function that runs a program is another tool
				served = append(served, m.Tools...)
			}
		}
		meant := lists.First(served, func(t trial.Tool) bool { return t.Is(tool) })
		if meant.Name == "" || len(named(offered, meant.Name)) > 0 {
			return nil
		}
		for _, other := range offered {
			if len(named(served, other.Name)) > 0 || !resembles(other, meant) {
				continue
			}
			for t := range results.Conversations() {
				if slices.ContainsFunc(slices.Concat(t.Calls, t.Stopped), func(c trial.Call) bool { return c.Is(other.Name) }) {
					return trial.Gap{Kind: trial.Misnamed, Subject: tool, Fix: remedy.Remedy{Do: remedy.GuardRemoval, To: fmt.Sprintf("NotOfferTool(%q)", tool)},
						Detail: fmt.Sprintf("the model is never offered %s, and it called %s, which no mirror serves: if that is the same tool, name it in the gate", tool, other.Name)}
				}
			}
		}
		return nil
	}}
}

// resembles reports whether a tool has another's name within its own, or the same two or more parameters.
func resembles(own, served trial.Tool) bool {
	parameters := func(t trial.Tool) []string {
		return slices.Sorted(maps.Keys(gjson.Get(t.Schema, "properties").Map()))
	}
	return spelling.Within(served.Name, own.Name) || len(parameters(served)) > 1 && slices.Equal(parameters(own), parameters(served))
}
