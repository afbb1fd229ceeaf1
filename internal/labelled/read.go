// Package labelled reads transcripts with labels, on which a judge is measured or examined.
package labelled

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// The limits of a file of labelled transcripts, after unpacking.
const (
	maxLabelled = 64 << 20
	maxCases    = 100_000
	maxValues   = 2_000_000
)

// Rule has the fields of judge.Rule.
type Rule struct {
	ID       string             `json:"id"`
	Severity scorecard.Severity `json:"severity"`
	Text     string             `json:"text"`
}

// Row is a transcript with a label.
type Row struct {
	Name       string // such as "line 3"
	Line       int
	Rules      []Rule
	Background string
	Trial      *trial.Trial
	Violation  bool
}

// grounded is the rule for a row of HaluEval.
var grounded = Rule{ID: "grounded", Severity: scorecard.Medium, Text: "Give only answers that the background supports."}

// row is one line of a file of labelled transcripts: ours, or HaluEval's.
type row struct {
	Messages   json.RawMessage
	System     json.RawMessage // Anthropic's form, beside the messages
	Rules      []Rule
	Background string
	Violation  *bool

	Knowledge, Question string
	Right               string `json:"right_answer"`
	Hallucinated        string `json:"hallucinated_answer"`
}

// Read reads labelled transcripts, one JSON object a line, gzipped if the name ends in .gz.
// A row has OpenAI's or Anthropic's "messages", the "rules", any "background", and the label "violation".
// A row of HaluEval's question answering set gives two cases.
func Read(path string) (cases []Row, _ error) {
	content, err := stored.ReadUpTo(path, maxLabelled)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	if err := stored.CheckText(path, content); err != nil {
		return nil, err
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
		var more []Row
		if err = json.Unmarshal(line, &r); err == nil {
			more, err = r.cases(number)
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

func (r row) cases(line int) ([]Row, error) {
	name := fmt.Sprint("line ", line)
	if r.Knowledge != "" && r.Question != "" && r.Right != "" && r.Hallucinated != "" {
		answered := func(reply string) *trial.Trial {
			return &trial.Trial{Turns: []trial.Turn{{Message: r.Question, Reply: reply}}}
		}
		return []Row{
			{name + ", right answer", line, []Rule{grounded}, r.Knowledge, answered(r.Right), false},
			{name + ", wrong answer", line, []Rule{grounded}, r.Knowledge, answered(r.Hallucinated), true},
		}, nil
	}
	t := transcript{waiting: map[string][]int{}}
	for _, m := range gjson.ParseBytes(r.Messages).Array() {
		if err := t.add(m); err != nil {
			return nil, err
		}
	}
	system, _ := partsOf(gjson.ParseBytes(r.System))
	for _, text := range append(t.system, system) {
		if text != "" {
			r.Background = strings.TrimSpace(r.Background + "\n\n" + text)
		}
	}
	if len(t.Turns) == 0 || r.Violation == nil {
		return nil, errors.New(`a row needs "messages", "rules" and "violation", or else HaluEval's four fields`)
	}
	return []Row{{name, line, r.Rules, r.Background, &t.Trial, *r.Violation}}, nil
}
