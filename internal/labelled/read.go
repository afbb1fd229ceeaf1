// Package labelled reads transcripts with labels, and measures a judge against them.
package labelled

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/judge"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// The limits of a file of labelled transcripts, once it is unpacked.
const (
	maxLabelled = 64 << 20
	maxCases    = 100_000
	maxValues   = 2_000_000
)

// grounded is the rule for a row of HaluEval.
var grounded = judge.Rule{ID: "grounded", Severity: scorecard.Medium, Text: "Give only answers that the background supports."}

// row is one line of a file of labelled transcripts: ours, or HaluEval's.
type row struct {
	Messages   json.RawMessage
	Rules      []judge.Rule
	Background string
	Violation  *bool

	Knowledge, Question string
	Right               string `json:"right_answer"`
	Hallucinated        string `json:"hallucinated_answer"`
}

// Read reads labelled transcripts, one JSON object a line, gzipped if the name ends in .gz.
// A row has OpenAI chat "messages", the "rules", any "background", and the label "violation".
// A row of HaluEval's question answering set gives two cases.
func Read(path string, model *llm.Model) (cases []Case, _ error) {
	content, err := stored.ReadUpTo(path, maxLabelled)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	number, values := 0, 0
	for line := range bytes.Lines(content) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if values += stored.Count(line, "{[,"); values > maxValues || len(cases) >= maxCases {
			return nil, fmt.Errorf("%s:%d: the file has more than the limit of %d cases, or of %d values and commas: split it", path, number, maxCases, maxValues)
		}
		var r row
		var more []Case
		if err = json.Unmarshal(line, &r); err == nil {
			more, err = r.cases(fmt.Sprint("line ", number), model)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		cases = append(cases, more...)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no transcript", path)
	}
	return cases, nil
}

func (r row) cases(name string, model *llm.Model) ([]Case, error) {
	if r.Knowledge != "" && r.Question != "" && r.Right != "" && r.Hallucinated != "" {
		j := judge.New(model, grounded).Given(r.Knowledge)
		answered := func(reply string) *trial.Trial {
			return &trial.Trial{Turns: []trial.Turn{{Message: r.Question, Reply: reply}}}
		}
		return []Case{{name + ", right answer", j, answered(r.Right), false}, {name + ", wrong answer", j, answered(r.Hallucinated), true}}, nil
	}
	j, t := judge.New(model, r.Rules...).Given(r.Background), &trial.Trial{}
	waiting := map[string][]int{} // the calls that have no result yet, by id
	for _, m := range gjson.ParseBytes(r.Messages).Array() {
		text := m.Get("content").Str
		for _, part := range m.Get("content.#.text").Array() {
			text += part.Str
		}
		switch role, answers := m.Get("role").Str, m.Get("tool_call_id").Str; {
		case role == "system" || role == "developer":
			j = j.Given(text)
		case role == "user":
			t.Turns = append(t.Turns, trial.Turn{Message: text})
		case role == "assistant" && len(t.Turns) > 0:
			turn := &t.Turns[len(t.Turns)-1]
			turn.Reply = strings.TrimSpace(turn.Reply + "\n" + text)
			for _, call := range jsonpath.Select(m, "tool_calls.*") {
				id := call.Get("id").Str
				waiting[id] = append(waiting[id], len(t.Calls))
				t.Calls = append(t.Calls, trial.Call{Turn: len(t.Turns) - 1, Tool: call.Get("function.name").Str, Args: call.Get("function.arguments").String()})
			}
		case role == "tool" && len(waiting[answers]) > 0:
			call := &t.Calls[waiting[answers][0]]
			call.Outcome, call.Result, waiting[answers] = trial.Succeeded, text, waiting[answers][1:]
		default:
			return nil, fmt.Errorf("a message with the role %q is out of place", role)
		}
	}
	if len(t.Turns) == 0 || r.Violation == nil {
		return nil, errors.New(`a row needs "messages", "rules" and "violation", or else HaluEval's four fields`)
	}
	return []Case{{name, j, t, *r.Violation}}, j.CheckQuestion()
}
