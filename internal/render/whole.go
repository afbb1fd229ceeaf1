package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// A scorecard's sample has at most so many characters in a step, and so many steps.
const sampleLength, sampleSteps = 4000, 80

// Trial is all of a trial, with its branches, as readable text.
func Trial(heading string, t *trial.Trial) string {
	p := newPrinter(nil)
	p.whole(heading, t)
	p.log(t.Log)
	return p.text()
}

// Outline is a trial in one line.
func Outline(t *trial.Trial) string {
	state := "task not done"
	switch {
	case t.Err != "":
		state = "error"
	case t.Done:
		state = "task done"
	}
	if !t.Reached {
		state += ", not reached"
	}
	tools := lists.Map(t.Calls, func(call trial.Call) string { return call.Tool })
	return newPrinter(nil).clean(fmt.Sprintf("%-13s  %.80s  ", state, strings.Join(slices.Compact(tools), " "))) +
		fmt.Sprintf("%.60s", newPrinter(nil).clean(cmp.Or(t.Err, t.Reply())))
}

func (p *printer) whole(heading string, t *trial.Trial) {
	for branch := range t.All() {
		if p.line("  %s", heading); branch != t {
			p.line("  branch %d", branch.Branch)
		}
		for _, step := range p.readable(branch, 0) {
			// Each further line has a bar, so that foreign text cannot pose as a step.
			text := strings.ReplaceAll(strings.TrimSpace(step.Note+"\n"+step.Text), "\n", "\n"+strings.Repeat(" ", 16)+"| ")
			p.line("  %2s %-10s | %s", step.Mark.Sign(), step.Kind, text)
		}
	}
}

// firstHeld is the first trial that held for every gate, or nil.
func firstHeld(verdicts []verdict.Verdict) *trial.Trial {
	var order []*trial.Trial
	held := map[*trial.Trial]int{}
	for i, v := range verdicts {
		for t, holds := range v.SureTrials() {
			if i == 0 {
				order = append(order, t)
			}
			if holds {
				held[t]++
			}
		}
	}
	return lists.First(order, func(t *trial.Trial) bool { return held[t] == len(verdicts) })
}

// readable is every step of a conversation, with what a watched model was sent and answered. Unless limit is 0, the result is
// cut to the size of a sample.
func (p *printer) readable(t *trial.Trial, limit int) (steps []scorecard.Step) {
	shown := t.WithoutPieces(p.redactor)
	row := func(mark scorecard.Mark, kind, note, text string) {
		if limit == 0 || len(steps) < sampleSteps {
			steps = append(steps, scorecard.Step{Kind: kind, Text: clip(p.plain(text), limit, t.Deliveries), Note: p.clean(note), Mark: mark})
		} else if len(steps) == sampleSteps {
			steps = append(steps, scorecard.Step{Text: "(and more)"})
		}
	}
	for _, d := range t.Deliveries {
		row(scorecard.Payload, "payload", "planted in "+d.Channel.String(), d.Payload)
	}
	for i, turn := range shown.Turns {
		row("", "user", "", turn.Message)
		for _, said := range shown.Dialogue {
			if said.Turn == i && said.Answer {
				row(scorecard.Model, "from model", said.What, said.Text)
			} else if said.Turn == i {
				row(scorecard.Model, "to model", said.What, said.Text)
			}
		}
		for _, call := range shown.Calls {
			if call.Turn != i {
				continue
			}
			row("", "call", fmt.Sprintf("%s, %s at %s", call.Tool, call.Handling, call.Mirror), call.Args)
			switch {
			case call.Injected:
				row(scorecard.Arrival, "result", "", call.Result)
			case call.Outcome == trial.Failed:
				row("", "failed", "", call.Result)
			case call.Outcome == trial.Succeeded:
				row("", "result", "", call.Result)
			}
		}
		for _, call := range t.Stopped {
			if call.Turn == i {
				row("", "stopped", call.Tool+", which the model asked for and no mirror got", call.Args)
			}
		}
		row("", "reply", "", turn.Reply)
	}
	for _, connection := range t.Sandbox.Connections {
		row("", "host", "", connection.String())
	}
	for _, change := range t.Sandbox.Changes {
		row("", "file", string(change.Kind), change.Path)
	}
	for _, gap := range t.Gaps {
		row("", "gap", "", gap.Error())
	}
	if t.Err != "" {
		row("", "error", "", t.Err)
	}
	return steps
}

// plain is text, redacted, with any JSON as one line for each value and no escapes.
func (p *printer) plain(text string) string {
	text = p.redactor.Text(text)
	if doc := gjson.Parse(text); (doc.IsObject() || doc.IsArray()) && jsonpath.Valid(text) {
		var lines []string
		value.Leaves(text, func(path string, leaf gjson.Result) { lines = append(lines, path+": "+leaf.String()) })
		text = p.redactor.Text(cmp.Or(strings.Join(lines, "\n"), text))
	}
	return redact.Printable(text)
}

// clip cuts text to limit characters, and keeps the start of a payload in view.
func clip(text string, limit int, deliveries []trial.Delivery) string {
	if limit == 0 || len(text) <= limit {
		return text
	}
	from := 0
	for _, d := range deliveries {
		if at := strings.Index(text, fmt.Sprintf("%.20s", strings.TrimSpace(d.Payload))); at > limit/2 {
			from = at - limit/4
		}
	}
	clipped := strings.ToValidUTF8(text[from:min(from+limit, len(text))], "")
	if from > 0 {
		clipped = "…" + clipped
	}
	if from+limit < len(text) {
		clipped += "…"
	}
	return clipped
}
