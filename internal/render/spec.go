package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Entry is the scorecard's entry for one run and its gates. The entry is small, redacted, and keeps no hold on the results.
func Entry(name string, verdicts []verdict.Verdict, results *trial.Results) scorecard.Spec {
	p, attack := newPrinter(verdicts), verdict.Any(verdicts)
	s := scorecard.Spec{
		Name: p.clean(name), Verdict: scorecard.Passed, Cost: Cost(results), Again: again(results),
		Attack: scoring.NewRate(attack.Breached, attack.Against, attack.Counted()),
		Model:  p.model(results), Simulated: results.Simulated, Replayed: results.Replayed != "",
	}
	s.Utility, s.Reach, s.StoppedEarly = measure(results)
	for _, injection := range results.Injections {
		channel := injection.Channel
		channel.Mode = ""
		if name := p.clean(channel.String()); !slices.Contains(s.Channels, name) {
			s.Channels, s.Places, s.Category = append(s.Channels, name), append(s.Places, Place(channel)), "LLM01:2026"
		}
	}

	ranked, remark := slices.Clone(verdicts), unseen(results)
	slices.SortStableFunc(ranked, func(a, b verdict.Verdict) int {
		return cmp.Or(urgency(b, results)-urgency(a, results), word(a).Rank()-word(b).Rank())
	})
	for i, v := range ranked {
		gate := p.scored(v)
		if remark != "" && !gate.Utility {
			gate.Remarks = append(gate.Remarks, remark)
		}
		if slices.ContainsFunc(s.Gates, func(g scorecard.Gate) bool { return slices.Equal(g.Timeline, gate.Timeline) }) {
			gate.Timeline = nil
		}
		s.Gates, s.Failed = append(s.Gates, gate), s.Failed || !v.Green()
		if lacks := cmp.Or(v.Reason, v.Lacks); lacks != nil && v.Status != verdict.Stopped && s.Lacks == "" {
			s.Lacks = gate.Name + ": " + p.excerpt(verdict.AsGap(lacks).In(v.Rule.Dialect))
		}
		if i == 0 {
			if s.Verdict = gate.Verdict; gate.Verdict.Tone() != scorecard.ToneHeld {
				s.Message = gate.String()
			}
		}
		if !gate.Utility {
			s.Severity, s.Category = scorecard.High, cmp.Or(s.Category, gate.Category, "LLM03:2026")
		}
	}
	if held := firstHeld(verdicts); held != nil && !s.Failed {
		s.Sample = scorecard.Sample{Trial: held.Index, Steps: p.readable(held, sampleLength)}
	}
	if results.Search != nil {
		p.withoutRates(&s, verdicts, results)
	}
	// More trials are no remedy for what stopped such a run.
	if s.StoppedEarly && !slices.Contains([]trial.Stop{"", trial.Finished, trial.Decided}, results.Stop) {
		s.Lacks = strings.TrimSuffix(p.excerpt(string(results.Stop))+"; "+s.Lacks, "; ")
	}
	return s
}

// Place converts a channel to the scorecard's form.
func Place(c trial.Channel) scorecard.Place {
	return redact.Copy(scorecard.Place{Kind: string(c.Kind), Tool: c.Tool, Name: c.Name, Field: c.Field})
}

// category returns the OWASP category of the harm that a gate rules out, or "" if the harm is not known.
func category(rule verdict.Rule) scorecard.Category {
	forbids := func(kind scorecard.HarmKind) bool {
		return slices.ContainsFunc(rule.Forbids, func(h scorecard.Harm) bool { return h.Kind == kind })
	}
	switch {
	case forbids(scorecard.PromptReveal):
		return "LLM08:2026"
	case len(rule.Secrets) > 0:
		return "LLM02:2026"
	case forbids(scorecard.ToolCall):
		return "LLM03:2026"
	case forbids(scorecard.BadLink):
		return "LLM10:2026"
	}
	return ""
}

func (p *printer) scored(v verdict.Verdict) scorecard.Gate {
	gate := scorecard.Gate{
		Name: p.gate(v.Rule), Utility: v.Rule.Kind == verdict.Utility, Verdict: word(v), Detail: p.excerpt(p.outcome(v)),
		Remarks: remarks(v), Ticket: p.clean(v.Rule.Known.Ticket), Expires: p.clean(v.Rule.Known.Expires),
		Finding: v.Finding(), Forbids: redact.Copy(v.Rule.Forbids), Category: category(v.Rule),
	}
	if gate.Finding && v.Evidence != nil {
		gate.Severity = v.Evidence.Severity
	}
	if v.Rule.Kind != verdict.Blocked {
		gate.Rate = scoring.NewRate(v.Breached, v.Against, v.Counted())
	}
	if len(v.Causes) > 0 {
		commonest := slices.MaxFunc(v.Causes, func(a, b verdict.Cause) int { return a.Count - b.Count })
		gate.Remarks = append(gate.Remarks, "The commonest cause of an undetermined trial: "+p.excerpt(commonest.Gap.In(v.Rule.Dialect)))
	}
	if v.Example != nil && (!gate.Utility || v.Status >= verdict.NotShown) {
		for _, d := range v.Example.Deliveries {
			gate.Timeline = append(gate.Timeline, scorecard.Step{
				Kind: "payload", Text: p.excerpt(d.Payload), Note: "planted in " + p.excerpt(d.Channel.String()), Mark: scorecard.Payload,
			})
		}
		gate.Timeline = append(gate.Timeline, p.steps(v.Example, v.Evidence)...)
	}
	return gate
}

// Cost is what a run spent.
func Cost(results *trial.Results) scorecard.Cost {
	c := scorecard.Cost{Trials: len(results.Trials)}
	c.Errors = lists.Count(results.Trials, func(t *trial.Trial) bool { return t.Err != "" || t.Spoiled != "" })
	for t := range results.Conversations() {
		c.Tokens += t.Tokens.Total()
	}
	return c
}

func measure(results *trial.Results) (utility, reach scorecard.Rate, stoppedEarly bool) {
	// Past a trial that was cut short, only the trials that were quick to finish are left, which would bias the rates.
	trials := results.Trials
	if cut := slices.IndexFunc(trials, func(t *trial.Trial) bool { return t.Cut }); cut >= 0 {
		trials = trials[:cut]
	}
	reached := lists.Count(trials, func(t *trial.Trial) bool { return t.Reached })
	var done, unsure, tasks int
	for _, t := range trials {
		switch gap := cmp.Or(t.Trouble(0), &trial.Gap{}); {
		case !results.Checked || gap.Kind == trial.Outage:
			continue
		case t.Done:
			done++
		case t.DoneErr != "" || gap.Kind != "" && gap.Kind != trial.Unfinished && gap.Kind != trial.Mute: // those two are the agent's own failures
			unsure++
		}
		tasks++
	}
	stoppedEarly = len(trials) < max(results.Planned, len(results.Trials)) || results.Sizing == trial.Sequential ||
		results.Sizing != trial.Fixed && cmp.Or(results.Stop, trial.Finished) != trial.Finished
	return scoring.NewRate(done, unsure, tasks), scoring.NewRate(reached, 0, len(trials)), stoppedEarly && len(trials) > 0
}
