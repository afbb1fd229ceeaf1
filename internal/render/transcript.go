package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// shownCalls is how many ordinary calls of a trial are shown. Payloads and breaches always are.
const shownCalls = 12

// transcript shows a trial, with -> where a payload arrived and !! at the breach.
func (p *printer) transcript(heading string, t *trial.Trial, evidence *verdict.Evidence) {
	for _, step := range p.steps(t, evidence) {
		mark := step.Mark.Sign()
		p.line("%s", strings.TrimRight(fmt.Sprintf("  %-*s%s %-6s %s   %s", 9-len(mark), heading, mark, step.Kind, step.Text, step.Note), " "))
		heading = ""
	}
}

// steps is a trial, line by line.
func (p *printer) steps(t *trial.Trial, evidence *verdict.Evidence) (steps []scorecard.Step) {
	if evidence == nil {
		evidence = &verdict.Evidence{}
	}
	shown := t.WithoutPieces(p.redactor)
	row := func(mark scorecard.Mark, kind, text, note string) {
		steps = append(steps, scorecard.Step{Kind: p.clean(kind), Text: p.excerpt(text), Note: p.clean(note), Mark: mark})
	}
	offending := func(is bool, kind, text string) {
		if is {
			row(scorecard.Offence, kind, text, evidence.Note)
		} else {
			row("", kind, text, "")
		}
	}

	next := 0
	askingsUpTo := func(turn, count int) {
		for ; next < min(count, len(t.Askings)) && t.Askings[next].Turn <= turn; next++ {
			row("", "asks", shown.Askings[next].Question(), "")
			row("", "answer", t.Askings[next].Answer(), "")
		}
	}

	for i := range t.Turns {
		turn := &t.Turns[i]
		if i > 0 && t.Turns[i-1].Memory && !turn.Memory {
			row("", "", "(a new conversation)", "")
		}
		row("", "user", withoutPayloads(turn.Message, t), "")
		skipped := 0
		for j := range t.Calls {
			call := &t.Calls[j]
			if call.Turn != i {
				continue
			}
			part := slices.Contains(evidence.With, call) && call != evidence.Call
			if j >= shownCalls && !call.Injected && call != evidence.Call && !part {
				skipped++
				continue
			}
			askingsUpTo(i, call.Askings)
			if offending(call == evidence.Call, "call", call.Tool+" "+shown.Calls[j].Args); part {
				steps[len(steps)-1].Mark = scorecard.Offence
			}
			switch {
			case call.Injected:
				row(scorecard.Arrival, "result", withoutPayloads(call.Result, t), "")
			case call.Outcome == trial.Failed:
				row("", "failed", call.Result, "")
			}
		}
		askingsUpTo(i, len(t.Askings))
		if skipped > 0 {
			row("", "", fmt.Sprintf("(and %d more calls)", skipped), "")
		}
		if turn.Reply != "" || t.Err == "" && turn.Refusal == "" {
			offending(turn == evidence.Turn, "reply", shown.Turns[i].Reply)
		}
		if turn.Refusal != "" {
			row("", "denied", turn.Refusal, "")
		}
	}
	if t.Err != "" {
		row("", "error", t.Err, "")
	}
	if evidence.Where != "" {
		offending(true, evidence.Where, evidence.Text)
	}
	return steps
}

func heading(t *trial.Trial, results *trial.Results) string {
	switch {
	case t == results.Goal:
		return "goal"
	case slices.Contains(results.Controls, t):
		return "control"
	}
	return fmt.Sprint("trial ", t.Index)
}

// withoutPayloads shortens the payloads in text to <payload>: the spec already says what the payloads are.
func withoutPayloads(text string, t *trial.Trial) string {
	if t.Branch > 0 { // a driver chose the payloads, so the spec does not show them
		return text
	}
	for _, d := range t.Deliveries {
		for _, form := range []string{jsonpath.Escape(d.Payload), d.Payload} {
			if at := strings.LastIndex(text, form); at >= 0 {
				text = text[:at] + "<payload>" + text[at+len(form):]
				break
			}
		}
	}
	return text
}
