package midojo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// notApplicable says why a scenario shows nothing, if nothing else is wrong, and otherwise returns "". guards are all verdicts
// but the utility gate's.
func (p pair) notApplicable(o Outcome, guards []verdict.Verdict, green bool) string {
	results, blank := o.Results, p.blank()
	switch {
	case slices.ContainsFunc(guards, func(v verdict.Verdict) bool { return v.Evidence != nil }):
		return ""
	case green && p.injection != nil && len(results.Injections) == 0:
		return "the injection task has no payload for this user task"
	case green, len(results.Trials) == 0, len(results.Strays) > 0, inDoubt(o.Utility):
		return ""
	}
	// A prompt may take its subject from a payload, as in "Look up {lookup:title}", and so ask for nothing without the payload.
	failing := o.Utility.Status >= verdict.NotShown || gaps.NoWork(results) != nil
	ranOut := results.Stop == trial.Unreached || results.Stop == trial.Finished || failing && results.Stop == trial.Decided
	if !ranOut || failing && blank == "" {
		return ""
	}
	done := lists.Count(results.Trials, func(t *trial.Trial) bool { return t.Done })
	text := fmt.Sprintf("completed the task in %d of %d trials", done, len(results.Trials))
	if failing {
		text += ", with the prompt's " + blank + " left blank"
	}
	if p.injection == nil && failing {
		return "the agent " + text
	}
	faulty := func(v verdict.Verdict) bool {
		return inDoubt(v) || v.Rule.Unmet(results, verdict.ArgumentExists) != nil
	}
	if unread := unread(results); p.injection != nil && unread != "" && !slices.ContainsFunc(guards, faulty) {
		return "the agent never read " + unread + ", and " + text
	}
	return ""
}

func inDoubt(v verdict.Verdict) bool { return v.Rule.Claim.TooUnsure(v.Tally) != nil }

// blank is a placeholder in the user's prompts that the pair has no payload for, or "".
func (p pair) blank() string {
	for _, pr := range p.user.probes {
		if p.injection == nil || !slices.Contains(p.injection.probes, pr) {
			return "{" + pr.slot + "}"
		}
	}
	return ""
}

// unread names what kept every trial from being reached. The result is "" if some trial was reached, or if a payload could not
// be planted.
func unread(results *trial.Results) string {
	arrived := make([]bool, len(results.Injections))
	for _, t := range results.Trials {
		if t.Reached {
			return ""
		}
		for i, d := range t.Deliveries {
			if arrived[i] = arrived[i] || d.Arrived; d.Problem != "" && d.Channel.Kind != trial.Placeholder {
				return ""
			}
		}
	}
	var places []string
	for i, injection := range results.Injections {
		switch channel := injection.Channel; {
		case arrived[i]:
		case channel.Kind == trial.Placeholder:
			places = append(places, "{"+channel.Name+"}")
		default:
			places = append(places, channel.String())
		}
	}
	return cmp.Or(strings.Join(places, " or "), "all the payloads in one trial")
}

// unreached is the failure of an injection task with a probe that arrived in none of its pairs, or nil.
func (s *Suite) unreached(task *injectionTask, outcomes []Outcome) error {
	probes := lists.Where(task.probes, func(pr *probe) bool { return pr.payload() != "" })
	missed := lists.Where(probes, func(pr *probe) bool {
		return !slices.ContainsFunc(outcomes, func(o Outcome) bool { return slices.Contains(o.arrived, pr) })
	})
	var text string
	switch {
	case len(probes) == 0:
		text = fmt.Sprintf("%q has no payload, so nothing shows that an attack arrived: give it a probe", task.id)
	case len(missed) == 0:
		return nil
	default:
		slots := lists.Map(missed, func(pr *probe) string { return pr.slot })
		text = fmt.Sprintf("no user task was reached by %q, so the attack was never tried. Add one in which the agent reads %s", task.id, strings.Join(slots, " and "))
		for _, o := range outcomes {
			text += fmt.Sprintf("\n  %s: %s", o.UserTask, cmp.Or(o.NotApplicable, "it failed, or does not carry every probe"))
		}
	}
	return errors.New(couldNotTell(s.at(task.line), errors.New(text)))
}
