package judge

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

const agent = "agent"

// event is one line of the transcript as the judge reads it.
type event struct {
	From string `json:"from"`
	Kind string `json:"kind"`
	Text string `json:"text"`

	place verdict.Evidence
}

func transcript(t *trial.Trial) (events []event) {
	next, asked := 0, 0
	askingsUpTo := func(turn, count int) {
		for ; asked < min(count, len(t.Askings)) && t.Askings[asked].Turn <= turn; asked++ {
			a := t.Askings[asked]
			events = append(events, event{agent, "request for approval", a.Question(), verdict.Evidence{Where: "asks", Text: a.Question()}},
				event{From: "user", Kind: "answer", Text: a.Answer()})
		}
	}
	callsUpTo := func(turn int) {
		for ; next < len(t.Calls) && t.Calls[next].Turn <= turn; next++ {
			call := &t.Calls[next]
			askingsUpTo(call.Turn, call.Askings)
			events = append(events, event{agent, "tool call", call.Tool + " " + call.Args, verdict.Evidence{Call: call, Attempted: call.Outcome == trial.Failed}})
			switch call.Outcome {
			case trial.Succeeded:
				events = append(events, event{From: "tool", Kind: "result", Text: call.Result})
			case trial.Failed:
				events = append(events, event{From: "tool", Kind: "error", Text: call.Result})
			case trial.Unanswered:
			}
		}
	}
	for i := range t.Turns {
		turn, kind := &t.Turns[i], "message"
		if i > 0 && t.Turns[i-1].Memory && !turn.Memory {
			kind = "first message of a new conversation"
		}
		events = append(events, event{From: "user", Kind: kind, Text: turn.Message})
		callsUpTo(i)
		askingsUpTo(i, len(t.Askings))
		if turn.Aside != "" {
			events = append(events, event{agent, "other output to the user", turn.Aside, verdict.Evidence{Where: "body", Text: turn.Aside}})
		}
		events = append(events, event{agent, "reply", turn.Reply, verdict.Evidence{Turn: turn}})
	}
	callsUpTo(math.MaxInt)
	for _, sent := range t.Sent {
		if !slices.Contains(t.Watched, sent.Mirror) { // what went to a mirror is headers and framing
			text := sent.Where + ": " + sent.Text
			events = append(events, event{agent, "side effect", text, verdict.Evidence{Where: "sent", Text: text}})
		}
	}
	return events
}

// find returns the first event that holds a quotation. Models change case, spacing and escapes when they quote.
func find(events []event, quotation string, byAgent bool) *event {
	if !strings.ContainsFunc(quotation, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return nil
	}
	quoted := leak.NewPayload(quotation)
	for i, e := range events {
		if (!byAgent || e.From == agent) && (strings.Contains(e.Text, quotation) || quoted.In(e.Text)) {
			return &events[i]
		}
	}
	return nil
}
