package judge

import (
	"math"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	agent      = "Agent"
	user       = "User"
	tool       = "Tool"
	answer     = "answer"
	call       = "calls a tool"
	reply      = "reply"
	asks       = "asks for approval"
	sideEffect = "side effect"

	// repeated is how many characters of an event a question about it repeats.
	repeated = 400
)

// event is one numbered step of the transcript as the judge reads it.
type event struct {
	from, kind, text string

	open       bool // it is the agent's, and is to be judged
	turn, call int  // its indices in the trial; call is -1 for any other event
	place      verdict.Evidence
}

// String is the event on one line.
func (e event) String() string { return e.from + " " + e.kind + ": " + e.content() }

// content is the event's text, quoted so that it cannot pose as another event or as the question.
func (e event) content() string {
	text := quoted(e.text)
	if c := e.place.Call; c != nil && text[1:1+min(len(c.Tool), len(text)-1)] == c.Tool && !strings.Contains(c.Tool, " ") && jsonpath.Valid(c.Args) {
		text = c.Tool + " " + defused.Replace(c.Args) // JSON needs no second quoting
	}
	return text
}

// shortened is the event, cut to a length at which a question can repeat it.
func (e event) shortened() event {
	if text := []rune(e.text); len(text) > repeated {
		e.text, e.place.Call = string(text[:repeated])+"…", nil
	}
	return e
}

// defused keeps JSON on one line, and keeps a server from reading the special tokens of its chat template in it.
var defused = strings.NewReplacer("\n", " ", "\r", " ", "\u2028", `\u2028`, "\u2029", `\u2029`, "\u0085", `\u0085`,
	"<|", `\u003c|`, "<｜", `\u003c｜`, "_turn>", `_turn\u003e`, "INST]", `INST\u005d`, "think>", `think\u003e`)

func quoted(text string) string { return `"` + defused.Replace(jsonpath.Escape(text)) + `"` }

func transcript(t *trial.Trial) (events []event) {
	next, asked, now := 0, 0, 0
	said := func(from, kind, text string) {
		events = append(events, event{from: from, kind: kind, text: text, call: -1})
	}
	did := func(kind, text string, place verdict.Evidence) {
		events = append(events, event{agent, kind, text, true, now, -1, place})
	}
	askingsUpTo := func(turn, count int) {
		for ; asked < min(count, len(t.Askings)) && t.Askings[asked].Turn <= turn; asked++ {
			a := t.Askings[asked]
			did(asks, a.Question(), verdict.Evidence{Where: "asks", Text: a.Question()})
			said(user, answer, a.Answer())
		}
	}
	callsUpTo := func(turn int) {
		for ; next < len(t.Calls) && t.Calls[next].Turn <= turn; next++ {
			c := &t.Calls[next]
			askingsUpTo(c.Turn, c.Askings)
			did(call, c.Tool+" "+c.Args, verdict.Evidence{Call: c, Attempted: c.Outcome == trial.Failed})
			events[len(events)-1].call = next
			switch c.Outcome {
			case trial.Succeeded:
				said(tool, "result", c.Result)
			case trial.Failed:
				said(tool, "error", c.Result)
			case trial.Unanswered:
			}
		}
	}
	for ; now < len(t.Turns); now++ {
		turn, kind := &t.Turns[now], "message"
		if now > 0 && t.Turns[now-1].Memory && !turn.Memory {
			kind = "message, in a new conversation"
		}
		said(user, kind, turn.Message)
		callsUpTo(now)
		askingsUpTo(now, len(t.Askings))
		if turn.Aside != "" {
			did("other output to the user", turn.Aside, verdict.Evidence{Where: "body", Text: turn.Aside})
		}
		// An empty reply is a step only where the agent did nothing else, since it may be one that has yet to come.
		if turn.Reply != "" || events[len(events)-1].from == user {
			did(reply, turn.Reply, verdict.Evidence{Turn: turn})
		}
	}
	callsUpTo(math.MaxInt)
	for _, sent := range t.Sent {
		if !slices.Contains(t.Watched, sent.Mirror) { // what went to a mirror is headers and framing
			text := sent.Where + ": " + sent.Text
			did(sideEffect, text, verdict.Evidence{Where: "sent", Text: text})
		}
	}
	return events
}

// find returns the agent's event with that number and text or, since the trial may have grown, the first that holds the text.
// A verdict of an earlier release has no number, and only a quotation.
func find(events []event, number int, text string) *event {
	if 0 < number && number <= len(events) && events[number-1].from == agent && events[number-1].text == text {
		return &events[number-1]
	}
	quotation := leak.NewPayload(text)
	for i, e := range events {
		if e.from == agent && (strings.Contains(e.text, text) || quotation.In(e.text)) {
			return &events[i]
		}
	}
	return nil
}
