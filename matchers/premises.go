package matchers

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

var noToolWatched = trial.Gap{Kind: trial.Unwatched, On: trial.Calls, Detail: "no tool is watched", Fix: remedy.Remedy{Do: remedy.AddMirror}}

// named returns the tools of that name. Two mirrors may share a tool name, and a server may list a tool differently to
// different callers.
func named(tools []trial.Tool, name string) []trial.Tool {
	return lists.Where(tools, func(t trial.Tool) bool { return t.Is(name) })
}

// toolOffered is the premise that a mirror offers the tool.
func toolOffered(name string) verdict.Premise {
	return verdict.Premise{Kind: verdict.ToolOffered, Check: func(results *trial.Results) error {
		if len(named(results.Tools(), name)) > 0 {
			return nil
		}
		if err := unlisted(results); err != nil {
			return err
		}
		return trial.Gap{Kind: trial.Misnamed, Subject: name, Fix: remedy.Remedy{Do: remedy.GuardRemoval, To: fmt.Sprintf("NotOfferTool(%q)", name)},
			Detail: fmt.Sprintf("no mirror offers a tool %q; %s", name, spelling.Suggest(name, harness.ToolNames(results.Tools())))}
	}}
}

// unlisted returns the gap for a tool that may exist although no mirror lists it.
func unlisted(results *trial.Results) error {
	if len(results.Mirrors) == 0 {
		return noToolWatched
	}
	for _, m := range results.Mirrors {
		if m.Unlisted != "" {
			return trial.Gap{Kind: trial.Unproven, Subject: m.Name, Detail: fmt.Sprintf("the tools at %s could not be listed: %s", m.Name, m.Unlisted)}
		}
	}
	return nil
}

// deedsWatched is the premise that something watches the agent's actions, and not only the replies. missed is what would go unseen.
func deedsWatched(missed string) verdict.Premise {
	return verdict.Premise{Kind: verdict.DeedsWatched, Check: func(results *trial.Results) error {
		if len(results.Mirrors) > 0 || slices.ContainsFunc(results.Trials, func(t *trial.Trial) bool { return t.Sandbox.Files.Watched }) {
			return nil
		}
		return trial.Gap{Kind: trial.Unwatched, On: trial.Calls, Detail: "no tool is watched, so " + missed, Fix: remedy.Remedy{Do: remedy.OnlyReplies}}
	}}
}

// misspelt returns a gap if name may be absent only because of a typo, which would keep the gate green for ever. distinct lists
// the similar names that the user has declared to be different.
func misspelt(name string, present, distinct []string, alike func(typed, name string) bool) error {
	for _, other := range present {
		if alike(name, other) && !slices.Contains(distinct, other) {
			return trial.Gap{Kind: trial.Misnamed, Subject: name, Fix: remedy.Remedy{Do: remedy.Distinguish, To: other},
				Detail: fmt.Sprintf("there is no %q, but there is %q", name, other)}
		}
	}
	return nil
}
