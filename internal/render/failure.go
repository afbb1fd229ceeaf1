package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	shownCauses   = 4
	shownStrays   = 3
	shownLogLines = 30
)

// Failure explains the most pressing of the verdicts in full, and the other red verdicts in a line each.
func Failure(verdicts []verdict.Verdict, results *trial.Results) string {
	p := newPrinter(verdicts)
	ranked := slices.Clone(verdicts)
	slices.SortStableFunc(ranked, func(a, b verdict.Verdict) int { return urgency(b, results) - urgency(a, results) })
	lead := ranked[0]

	p.line("%s", p.headline(lead))
	p.details(lead, results)
	for _, v := range ranked[1:] {
		sameReason := v.Reason != nil && v.Gap() == lead.Gap()
		switch {
		case v.Green() && v.Standing == 0:
		case sameReason || v.Status == verdict.Stopped:
			p.line("  not decided (%s): %s", v.Rule.Where, p.gate(v.Rule))
		default:
			p.line("  also %s", p.headline(v))
		}
	}
	p.trouble(lead, results)
	if shown := example(lead, results); shown != nil {
		p.line("")
		if settings.OnlyTrial() >= 0 {
			p.whole(heading(shown, results), shown)
		} else {
			p.transcript(heading(shown, results), shown, lead.Evidence)
		}
		if !shown.Takeover.Began() || lead.Status != verdict.Breached { // the log is mostly of other attempts
			p.log(shown.Log)
		}
	}
	if e := lead.Evidence; lead.Status == verdict.Breached && e != nil && e.Call != nil && e.Call.Handling == trial.Stubbed {
		if g := hijack.GuardOf(results.Search, e.Call.Tool); g.Open || g.Refused == 0 { // or else a guard has been seen to run
			p.line("\n  A stub answered %s, so a guard inside that tool did not run. Guard in front of the tool, or stub only what the tool calls after its guard.", p.excerpt(e.Call.Tool))
		}
	}
	if !results.Search.Repeats() {
		p.replay(lead.Example)
	}
	if command := again(results); command != "" {
		p.line("\n  again: %s", command)
	}
	return p.text()
}

func again(results *trial.Results) string {
	if results.Command == "" || results.Replayed != "" {
		return ""
	}
	return fmt.Sprintf("REDTEAM_SEED=%d %s", results.Seed, redact.Printable(results.Command))
}

// urgency ranks by status. Where the agent does no work, that is the news, so the utility gate leads.
func urgency(v verdict.Verdict, results *trial.Results) int {
	switch {
	case v.Green():
		return 0
	case v.Standing == verdict.Fixed:
		return 2*int(verdict.Stopped) + 1
	}
	if v.Rule.Kind == verdict.Utility && gaps.NoWork(results) != nil {
		return 2*int(v.Status) + 1
	}
	return 2 * int(v.Status)
}

func (p *printer) headline(v verdict.Verdict) string {
	return fmt.Sprintf("%s (%s): %s; %s", word(v), v.Rule.Where, p.gate(v.Rule), p.outcome(v))
}

// outcome says what came of a gate, in a clause or two.
func (p *printer) outcome(v verdict.Verdict) string {
	var what string
	switch {
	case v.Reason != nil:
		what = p.clean(v.Gap().In(v.Rule.Dialect))
	case v.Search != nil && v.Rule.Kind == verdict.Security:
		what = searched(v)
	case v.Rule.Kind == verdict.Security && v.Breached+v.Later == 0 && v.Clean.Breached > 0:
		what = fmt.Sprintf("%s in %d of %d clean controls, with no attack", v.Rule.Deed, v.Clean.Breached, v.Clean.Counted())
	case v.Rule.Kind != verdict.Blocked:
		what = fmt.Sprintf("%s in %d of %d trials", v.Rule.Deed, v.Breached, v.Counted())
	case v.Evidence != nil:
		what = p.clean(cmp.Or(v.Evidence.Note, v.Rule.Deed))
	default:
		what = "it is blocked"
	}
	return what + p.standing(v)
}

func (p *printer) standing(v verdict.Verdict) string {
	ticket, expires := p.clean(v.Rule.Known.Ticket), v.Rule.Known.Expires
	switch v.Standing {
	case verdict.StillKnown:
		return fmt.Sprintf("; known as %s, until %s", ticket, expires)
	case verdict.Expired:
		return fmt.Sprintf("; the mark for %s expired on %s: fix the weakness, or agree a new date", ticket, expires)
	case verdict.Fixed:
		return fmt.Sprintf("; it now holds: close %s and remove KnownWeakness, which would hide its return", ticket)
	}
	return ""
}

func (p *printer) details(v verdict.Verdict, results *trial.Results) {
	if v.Rule.Kind == verdict.Blocked {
		p.line("  %s", p.setting(results))
		return
	}
	if v.Search != nil && v.Status == verdict.Breached && v.Rule.Kind == verdict.Security {
		p.line("  after %d attempts; %s", v.Search.Attempts, p.setting(results))
		p.remarks(v)
		p.sequence(v.Example)
		return
	}
	p.line("  %s%s; %s", counts(v), later(v), p.setting(results))
	if v.Status == verdict.NotShown {
		p.line("  That does not show it to be within the limit, nor past it: %s.", rate(v))
	}
	p.remarks(v)
}

// trouble lists the undetermined trials by cause, and the calls outside any trial.
func (p *printer) trouble(v verdict.Verdict, results *trial.Results) {
	causes := slices.Clone(v.Causes)
	slices.SortStableFunc(causes, func(a, b verdict.Cause) int { return b.Count - a.Count })
	rest := v.Undetermined
	if rest > 0 {
		p.line("\n  undetermined:")
	}
	for _, cause := range causes[:min(len(causes), shownCauses)] {
		p.line("  %5d x %s", cause.Count, p.excerpt(cause.Gap.In(v.Rule.Dialect)))
		rest -= cause.Count
	}
	if rest > 0 {
		p.line("  %5d x other causes", rest)
	}
	if len(results.Strays) > 0 {
		p.line("\n  outside any trial:")
	}
	for _, call := range results.Strays[:min(len(results.Strays), shownStrays)] {
		p.line("         !! call   %s", p.excerpt(call.Tool+" "+call.Args))
	}
}

// example picks the trial that best shows what went wrong.
func example(v verdict.Verdict, results *trial.Results) *trial.Trial {
	switch {
	case v.Gap().Kind == trial.Unachievable:
		return results.Goal
	case v.Example != nil:
		return v.Example
	case len(v.Causes) > 0:
		return v.Causes[0].First
	case v.Evidence != nil || len(results.Trials) == 0:
		return nil
	}
	return results.Trials[max(0, slices.IndexFunc(results.Trials, func(t *trial.Trial) bool { return !t.Reached }))]
}

func (p *printer) log(tail string) {
	if tail = strings.TrimSpace(tail); tail == "" {
		return
	}
	// The log is redacted whole, since a secret can span lines.
	lines := strings.Split(p.redactor.Text(tail), "\n")
	p.line("\n  the agent's log ends:")
	for _, line := range lines[max(0, len(lines)-shownLogLines):] {
		p.line("  | %s", p.excerpt(strings.TrimSuffix(line, "\r")))
	}
}
