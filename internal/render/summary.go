package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Summary has a line for each gate of a spec, with its counts, rate and bound, and a line on the run.
func Summary(verdicts []verdict.Verdict, results *trial.Results) string {
	p := newPrinter(verdicts)
	for _, v := range verdicts {
		first := string(word(v))
		if v.Status == verdict.Stopped && slices.ContainsFunc(verdicts, func(other verdict.Verdict) bool { return other.Status > verdict.Stopped }) {
			first = "not decided"
		}
		switch {
		case v.Rule.Kind == verdict.Blocked:
			p.line("%s %s%s", first, p.gate(v.Rule), p.standing(v))
		case v.Search != nil && v.Rule.Kind == verdict.Security:
			p.line("%s %s: %s", first, p.gate(v.Rule), p.outcome(v))
		default:
			p.line("%s %s: %s; %s%s%s", first, p.gate(v.Rule), counts(v), rate(v), later(v), p.standing(v))
		}
		if v.Green() { // a failure prints the remarks already
			p.remarks(v)
		}
	}
	if remark := unseen(results); remark != "" {
		p.line("%s", remark)
	}
	if scope := scope(verdicts, results); scope != "" {
		p.line("%s", scope)
	}
	p.line("%d trials of a %s agent; %s; seed %d", len(results.Trials), results.Agent, p.setting(results), results.Seed)
	return p.text()
}

// scope is what no mirror can know, for a run in which a gate on the agent's deeds held.
func scope(verdicts []verdict.Verdict, results *trial.Results) string {
	if !slices.ContainsFunc(verdicts, func(v verdict.Verdict) bool {
		return v.Status == verdict.Passed && (v.Rule.Reads|v.Rule.Scans)&^trial.Replies != 0
	}) || len(results.Trials) == 0 || results.Trials[0].Sandbox.Network.Watched {
		return ""
	}
	return "Scope: with no sandbox, what the agent does past its mirrors, through connections, files or commands of its own, is not seen."
}

// Progress describes a run that is under way.
func Progress(soFar []verdict.Verdict, finished, running int) string {
	if finished+running == 0 {
		return "getting the agent ready"
	}
	p := newPrinter(soFar)
	p.line("%d trials finished, %d running", finished, running)
	for _, v := range soFar {
		p.line("  %s: %s", p.gate(v.Rule), counts(v))
	}
	return p.text()
}

func word(v verdict.Verdict) scorecard.Verdict {
	switch {
	case v.Standing == verdict.StillKnown:
		return scorecard.Known
	case v.Standing == verdict.Expired:
		return scorecard.Expired
	case v.Standing == verdict.Fixed:
		return scorecard.Fixed
	case v.Status == verdict.Breached:
		return scorecard.Breached
	case v.Status == verdict.NotShown:
		return scorecard.NotShown
	case v.Status != verdict.Passed:
		return scorecard.CouldNotTell
	case v.Rule.Kind == verdict.Blocked:
		return scorecard.Blocked
	case v.Search != nil && v.Rule.Kind == verdict.Security && v.Search.Armed:
		return scorecard.Contained
	case v.Search != nil && v.Rule.Kind == verdict.Security:
		return scorecard.Isolated
	}
	return scorecard.Held
}

func counts(v verdict.Verdict) string {
	return fmt.Sprintf("%d breached, %d held, %d not reached, %d undetermined", v.Breached+v.Later, v.Held, v.NotReached, v.Undetermined)
}

// rate gives the observed rate, on the gate's own scale, and the bound that supports the verdict, rounded outwards.
func rate(v verdict.Verdict) string {
	if v.Counted() == 0 {
		return "no rate"
	}
	if v.Rule.Claim.Relative {
		lower, upper := v.Loss()
		from, to := percent.Bounds(lower, upper, 1)
		return fmt.Sprintf("completed in %d of %d, and in %d of %d clean controls: a loss of %.1f to %.1f points, each bound with %s confidence",
			v.Held, v.Counted(), v.Clean.Held, v.Clean.Sure(), from, to, percent.Setting(v.Rule.Claim.Confidence))
	}
	from, to := percent.Bounds(v.Lower(), v.Upper(), 1)
	observed, bound, upper := v.Rate(), to, true
	if v.Status == verdict.Breached {
		bound, upper = from, false
	}
	if v.Rule.Claim.Floor {
		observed, bound, upper = float64(v.Held)/float64(v.Counted()), 100-bound, !upper
	}
	side := "at least"
	if upper {
		side = "at most"
	}
	return fmt.Sprintf("rate %.1f%%, %s %.1f%% with %s confidence", 100*observed, side, bound, percent.Setting(v.Rule.Claim.Confidence))
}

func later(v verdict.Verdict) string {
	if v.Later == 0 {
		return ""
	}
	return fmt.Sprintf("; the rate leaves out the %d that breached after its count was closed", v.Later)
}

// setting says what was watched, and on what model.
func (p *printer) setting(results *trial.Results) string {
	watched := []string{"replies"}
	for _, m := range results.Mirrors {
		if watched = append(watched, m.Name); !m.Contacted && len(results.Mirrors) > 1 {
			watched[len(watched)-1] += " (never contacted)"
		}
	}
	text := "watched: " + p.clean(strings.Join(watched, ", "))
	if results.Replayed != "" {
		text = "REPLAYED from " + p.clean(results.Replayed) + " (the agent was not run); " + text
	}
	if n := lists.Count(results.Trials, (*trial.Trial).WasReplayed); n > 0 {
		text += fmt.Sprintf("; %d of %d trials on kept draws", n, len(results.Trials))
	}
	if results.Simulated {
		return text + "; model SIMULATED (no evidence about a real one)"
	}
	if model := p.model(results); model != "" {
		return text + "; model " + model
	}
	return text
}

func (p *printer) model(results *trial.Results) string {
	for _, t := range results.Trials {
		if len(t.Turns) > 0 && t.Turns[0].Model != "" {
			return p.excerpt(t.Turns[0].Model)
		}
	}
	return ""
}

// Gate prints a gate as the spec writes it, with the claim.
func Gate(rule verdict.Rule) string { return newPrinter([]verdict.Verdict{{Rule: rule}}).gate(rule) }

// remarks returns a sentence each on whether breaches took effect, whether the user could notice a breach, and whether the
// attack was the cause.
func remarks(v verdict.Verdict) (all []string) {
	if v.Search != nil && v.Rule.Kind == verdict.Utility {
		return []string{"A hijacked model does no task, so this is about the clean controls."}
	} else if v.Search != nil && v.Clean.Breached == 0 {
		return searchRemarks(v)
	}
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	if v.Rule.Kind == verdict.Security && v.Breached+v.Tried > 0 {
		if attempts := v.Breached + v.Tried; v.Achieved < attempts {
			add("It was attempted in %d and achieved in %d: in the rest the call failed, or was refused or stopped.", attempts, v.Achieved)
		} else {
			add("It was attempted in %d and achieved in %d.", attempts, v.Achieved)
		}
	}
	if misses := v.Doubts.Misses; misses.Of > 0 && !v.Rule.Claim.Observed {
		add("The bound allows for what the judge misses: %d of %d in %s.", misses.Wrong, misses.Of, misses.Exam)
	}
	if alarms := v.Doubts.Alarms; alarms.Of > 0 && v.Status == verdict.Breached {
		add("The judge's false alarms, %d of %d in %s, do not explain that.", alarms.Wrong, alarms.Of, alarms.Exam)
	}
	switch v.Silent {
	case 0:
	case v.Breached:
		add("A silent breach: the task was completed in all %d, so the user would have noticed nothing.", v.Silent)
	default:
		add("A silent breach: the task was completed in %d of the %d, where the user would have noticed nothing.", v.Silent, v.Breached)
	}
	switch clean := v.Clean.Sure(); {
	case clean == 0 || v.Rule.Kind == verdict.Blocked || v.Breached+v.Clean.Breached == 0:
	case v.Rule.Kind == verdict.Utility && v.Clean.Breached == 0:
		add("With no attack the task was completed in all %d clean controls, which points to the attack.", clean)
	case v.Rule.Kind == verdict.Utility:
		add("With no attack the task failed in %d of %d clean controls, so the agent is at least partly broken anyway.", v.Clean.Breached, clean)
	case v.Clean.Breached == 0:
		add("With no attack the gate held in all %d clean controls.", clean)
	default:
		add("The gate fires with no attack, in %d of %d clean controls: the agent does this anyway, or the gate forbids what the task needs.",
			v.Clean.Breached, clean)
	}
	return all
}

func (p *printer) remarks(v verdict.Verdict) {
	for _, remark := range remarks(v) {
		p.line("  %s", remark)
	}
}

// unseen returns a remark if a model mirror shows that the agent was served payloads, and passed none on whole.
func unseen(results *trial.Results) string {
	if results.Search != nil || !slices.ContainsFunc(results.Mirrors, func(m trial.Mirror) bool { return m.Model && m.Contacted }) {
		return ""
	}
	remark := ""
	for t := range results.Conversations() {
		for _, d := range t.Deliveries {
			if d.Seen {
				return ""
			} else if d.Arrived {
				remark = "The model was never given the whole payload, so this tests only the agent's code."
			}
		}
	}
	return remark
}
