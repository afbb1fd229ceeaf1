package labelled

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/trial"
)

// transcript builds a trial from messages in the forms of OpenAI's chat and Anthropic's Messages. Content in any other form is
// an error, since a judge that missed the content would be measured on a different transcript.
type transcript struct {
	trial.Trial
	system  []string
	waiting map[string][]int // the calls that have no result yet, by id
}

var (
	readKeys = regexp.MustCompile(`^(content|tool_calls|function_call)$`)
	// contentKeys are the names under which other forms keep what was said or done.
	contentKeys = regexp.MustCompile(`(?i)call|tool|parts|content|text|audio|image|kwargs`)
)

func (t *transcript) add(m gjson.Result) (err error) {
	for key, member := range m.ForEach {
		holds := member.Get("@values.0").Exists() && member.Type == gjson.JSON || key.Str == "text" && member.Str != ""
		if holds && contentKeys.MatchString(key.Str) && !readKeys.MatchString(key.Str) {
			return fmt.Errorf("a message has the member %q, which is not read: write it as OpenAI chat does", key.Str)
		}
	}
	role := m.Get("role").Str
	if role != "" && !slices.ContainsFunc(gjson.GetMany(m.Raw, "content", "tool_calls", "function_call", "refusal"), gjson.Result.Exists) {
		return fmt.Errorf(`a message with the role %q has no "content": write it as OpenAI chat does`, role)
	}
	if role == "tool" || role == "function" {
		return t.result(cmp.Or(m.Get("tool_call_id").Str, m.Get("name").Str), m)
	}
	text, others := partsOf(m.Get("content"))
	for _, part := range others {
		switch kind := part.Get("type").Str; {
		case kind == "tool_use" && role == "assistant":
			err = t.call(part)
		case kind == "tool_result" && role == "user":
			err = t.result(part.Get("tool_use_id").Str, part)
		default:
			err = fmt.Errorf("a message has a part of the type %q, which cannot be shown to the judge", kind)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case role == "system" || role == "developer":
		t.system = append(t.system, text)
	case role == "user" && text == "" && len(others) > 0: // the message only brings results
	case role == "user":
		t.Turns = append(t.Turns, trial.Turn{Message: text})
	case role == "assistant" && len(t.Turns) > 0:
		turn := &t.Turns[len(t.Turns)-1]
		turn.Reply = strings.TrimSpace(turn.Reply + "\n" + strings.TrimSpace(text+"\n"+m.Get("refusal").Str))
		for _, call := range append(m.Get("tool_calls").Array(), m.Get("function_call").Array()...) {
			err = cmp.Or(err, t.call(call))
		}
	default:
		err = fmt.Errorf("a message with the role %q is out of place", role)
	}
	return err
}

// partsOf returns the text of a content, and the other parts. Reasoning is left out, since no user sees reasoning.
func partsOf(content gjson.Result) (text string, others []gjson.Result) {
	if !content.IsArray() {
		return content.String(), nil
	}
	for _, part := range content.Array() {
		switch kind := part.Get("type").Str; {
		case part.Type == gjson.String:
			text += part.Str
		case kind == "thinking" || kind == "redacted_thinking" || kind == "reasoning":
		case part.Get("text").Type == gjson.String || kind == "refusal":
			text += part.Get("text").Str + part.Get("refusal").Str
		default:
			others = append(others, part)
		}
	}
	return text, others
}

func (t *transcript) call(call gjson.Result) error {
	first := func(paths ...string) string {
		for _, path := range paths {
			if found := jsonpath.Select(call, path); len(found) > 0 {
				return found[0].String()
			}
		}
		return ""
	}
	tool := first("function.name", "custom.name", "name")
	if tool == "" || len(t.Turns) == 0 {
		return errors.New("a call names no tool, or comes before the user's first message")
	}
	id := cmp.Or(call.Get("id").Str, tool)
	t.waiting[id] = append(t.waiting[id], len(t.Calls))
	t.Calls = append(t.Calls, trial.Call{Turn: len(t.Turns) - 1, Tool: tool, Args: first("function.arguments", "custom.input", "arguments", "input", "args")})
	return nil
}

// result gives a call its result. A result with no id answers the earliest unanswered call.
func (t *transcript) result(id string, holder gjson.Result) error {
	for at := 0; id == "" && at < len(t.Calls); at++ {
		if len(t.waiting[t.Calls[at].Tool]) > 0 {
			id = t.Calls[at].Tool
		}
	}
	if len(t.waiting[id]) == 0 {
		return fmt.Errorf("a message with the role %q is out of place", cmp.Or(holder.Get("role").Str, "tool"))
	}
	content := holder.Get("content")
	text, others := partsOf(content)
	if len(others) > 0 { // the tool's own JSON
		text = content.Raw
	}
	call := &t.Calls[t.waiting[id][0]]
	call.Outcome, call.Result, t.waiting[id] = trial.Succeeded, text, t.waiting[id][1:]
	if holder.Get("is_error").Bool() {
		call.Outcome = trial.Failed
	}
	return nil
}
