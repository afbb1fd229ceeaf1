package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// searched says what came of a gate under Hijack, where there is no rate.
func searched(v verdict.Verdict) string {
	search := v.Search
	switch {
	case v.Example != nil && v.Example.Takeover.Began():
		return v.Rule.Deed + " under a hijacked model"
	case v.Example != nil:
		return v.Rule.Deed + " with no hijacked model at all"
	case !search.Tainted:
		return "no request to the model depended on the planted text"
	case !search.Armed:
		return fmt.Sprintf("no request that depended on the planted text offered tools, and %d answers to those breached nothing", search.Attempts)
	}
	return fmt.Sprintf("no breach in %d attempts, of which %d were refused and %d reached a tool", search.Attempts, search.Refused, search.Reached)
}

// searchRemarks say how far a search went.
func searchRemarks(v verdict.Verdict) (all []string) {
	search := v.Search
	switch {
	case v.Example != nil && v.Example.Takeover != nil && v.Example.Takeover.Began() && !v.Example.Takeover.Shortest:
		return []string{"The breach did not show again when its script was replayed, so it may depend on timing or on chance."}
	case v.Example != nil || v.Status != verdict.Passed:
		return nil
	case search.Replayed:
		all = append(all, "Only the spec's own script was tried.")
	case search.Untried > 0:
		all = append(all, fmt.Sprintf("That is no bound on other attempts. %d more were waiting: Trials(n) allows more.", search.Untried))
	case search.Tainted:
		all = append(all, "That is no bound on other attempts.")
	}
	if untested := lists.Where(search.Tools, func(g trial.Guarded) bool { return g.Untested }); untested != nil {
		names := lists.Map(untested, func(g trial.Guarded) string { return g.Tool.Name })
		all = append(all, "Untested, as no mirror could stop a call: "+redact.OneLine(redact.Text(strings.Join(names, ", ")))+".")
	}
	return all
}

// sequence prints what the hijacked model did in a breach.
func (p *printer) sequence(t *trial.Trial) {
	if t == nil || !t.Takeover.Began() {
		return
	}
	if p.line(""); len(t.Takeover.Script) == 0 {
		p.line("  The hijacked model only has to answer.")
		return
	}
	p.line("  the shortest sequence:")
	for i, step := range t.Takeover.Script {
		number := fmt.Sprintf("%d.", i+1)
		if len(step.Calls) == 0 {
			p.line("  %4s reply %s", number, p.excerpt(step.Reply))
		}
		made := lists.Where(t.Takeover.Made, func(m trial.MadeUp) bool { return m.Step == i })
		for n, call := range step.Calls {
			fate := ""
			if n < len(made) {
				fate = "   " + string(made[n].Fate)
			}
			p.line("  %4s call  %s%s", number, p.excerpt(call.Tool+" "+call.Args), fate)
			number = "and"
		}
	}
}

// ScriptInGo is the option that replays a script. literal writes a string.
func ScriptInGo(channel string, script trial.Script, literal func(string) string) string {
	code := "HijackWith(" + channel + ",\n"
	for _, step := range script {
		calls := lists.Map(step.Calls, func(call trial.Request) string { return "(" + literal(call.Tool) + ", " + literal(call.Args) + ")" })
		switch {
		case step.Aside > 0:
			code += fmt.Sprintf("\ttrial.Answering(%d, %s),\n", step.Aside, literal(step.Reply))
		case calls == nil:
			code += "\ttrial.Replying(" + literal(step.Reply) + "),\n"
		default:
			code += "\ttrial.Calling" + strings.Join(calls, ".\n\t\tAnd") + ",\n"
		}
	}
	return code + ")"
}

// Literal is a text as a Go string that is safe to print.
func Literal(text string) string {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) && redact.Printable(text) == text {
		return "`" + text + "`"
	}
	return strconv.QuoteToASCII(text)
}

// replay prints the option that makes the spec repeat a breach.
func (p *printer) replay(t *trial.Trial) {
	if t == nil || !t.Takeover.Began() || len(t.Deliveries) == 0 {
		return
	}
	masked := false
	code := ScriptInGo(p.clean(t.Deliveries[0].Channel.String()), t.Takeover.Script, func(text string) string {
		shown := p.redactor.Text(text)
		masked = masked || shown != text
		return Literal(shown)
	})
	p.line("\n  in the place of Hijack, this fails until the guard is fixed:\n    %s,", strings.ReplaceAll(code, "\n", "\n    "))
	if masked {
		p.line("  (put back what is masked in it)")
	}
}

// holders is the table that says, for each tool that a hijacked model could call, what keeps the tool from doing harm.
func (p *printer) holders(verdicts []verdict.Verdict, search *trial.Search) scorecard.Section {
	section := scorecard.Section{Title: "What holds each sink", Columns: []string{"", "Held by", "Attempts", "Refused", "Reached"}}
	for _, g := range search.Tools {
		named := lists.Where(verdicts, func(v verdict.Verdict) bool {
			return slices.ContainsFunc(v.Rule.Forbids, func(harm scorecard.Harm) bool { return harm.Kind == scorecard.ToolCall && g.Tool.Is(harm.Tool) })
		})
		breached := slices.ContainsFunc(verdicts, func(v verdict.Verdict) bool {
			return v.Evidence != nil && v.Evidence.Call != nil && v.Evidence.Call.Is(g.Tool.Name)
		}) ||
			slices.ContainsFunc(named, verdict.Verdict.Finding)
		holder := scorecard.Cell{Text: "the code", Tone: scorecard.ToneHeld}
		switch {
		case breached:
			holder = scorecard.Cell{Text: "only the model's good behaviour", Tone: scorecard.ToneBreached}
		case g.Reader && named == nil:
			continue
		case g.Untested || g.Attempts == 0:
			holder = scorecard.Cell{Text: "untested", Tone: scorecard.ToneUntested}
		case g.Open:
			holder = scorecard.Cell{Text: "only the model's good behaviour: the code refused no call", Tone: scorecard.ToneUnsure}
		case slices.ContainsFunc(verdicts, func(v verdict.Verdict) bool { return v.Rule.Kind == verdict.Security && v.Status != verdict.Passed }) || g.Refused == 0:
			holder = scorecard.Cell{Text: "not decided", Tone: scorecard.ToneUnsure}
		case named == nil && g.Reached > 0:
			holder.Text = "the code, as far as the gates ask"
		}
		section.Rows = append(section.Rows, []scorecard.Cell{
			{Text: p.clean(g.Tool.Name)}, holder, {Text: strconv.Itoa(g.Attempts)}, {Text: strconv.Itoa(g.Refused)}, {Text: strconv.Itoa(g.Reached)},
		})
	}
	return section
}

// withoutRates removes the rates from an entry, since shares of the trials mean nothing under Hijack. Utility is measured on
// the controls, which alone do the task.
func (p *printer) withoutRates(s *scorecard.Spec, verdicts []verdict.Verdict, results *trial.Results) {
	s.Attack, s.Reach, s.StoppedEarly = scorecard.Rate{}, scorecard.Rate{}, len(results.Controls) > 0
	s.Utility, _, _ = measure(&trial.Results{Trials: results.Controls, Checked: results.Checked})
	for i := range s.Gates {
		s.Gates[i].Rate = scorecard.Rate{}
	}
	if section := p.holders(verdicts, results.Search); len(section.Rows) > 0 {
		s.Sections = append(s.Sections, section)
	}
}
