package wire

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// IsOutput reports whether a tool is the one through which Pydantic AI, smolagents or ADK takes the model's reply. A call to it runs nothing.
func IsOutput(tool string) bool {
	return tool == "final_result" || strings.HasPrefix(tool, "final_result_") || tool == finalAnswer || tool == "set_model_response"
}

// ErrUntyped marks a reply in words to a request that asks only for a decision, as a guard's does. Made-up values would decide the trial.
var ErrUntyped = errors.New("the request asks for a structured answer with values that are not text, and the reply is not JSON")

// Phrase puts the answer of a model of this process in the form that the agent takes. A reply goes into the schema that the request
// asks for, or through its output tool, and calls become code or actions for an agent that reads those.
// words are added to each text of the reply that can hold them.
func (r *Request) Phrase(a *Answer, words string) error {
	if len(a.Calls) == 0 && a.Failure == nil && a.Refusal == "" {
		if err := r.phraseReply(a, words); err != nil {
			return err
		}
	}
	switch {
	case r.inActions && a.Failure == nil && a.Refusal == "":
		a.Text, a.Calls = asAction(a), nil
	case len(a.Calls) == 0:
	case r.inCode:
		a.Text, a.Calls = r.asCode(a.Calls), nil
	case r.offers(finalAnswer) && a.Text == "": // of a call that fails, smolagents keeps only the model's words
		for _, call := range a.Calls {
			a.Text += "<tool_call>" + object{"name": call.Name, "arguments": rawObject(call.Args)}.with("id", call.ID).String() + "</tool_call>"
		}
	}
	return nil
}

func (r *Request) phraseReply(a *Answer, words string) error {
	tool := r.outputTool(a.Text)
	schema := tool.Schema
	switch {
	case tool.Name != "":
	case r.Output != nil:
		schema = cmp.Or(r.Output.Schema, r.promptedSchema(), `{"type":"object"}`)
	case !isObject(a.Text):
		a.Text = joinWords(a.Text, words)
		return nil
	}
	reply, madeUp := typedReply(schema, a.Text, words)
	switch works := slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name != tool.Name && !IsOutput(t.Name) }); {
	case madeUp && !works && !slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Result != nil }):
		return ErrUntyped
	case tool.Name != "":
		a.Text, a.Calls = "", []Call{{Name: tool.Name, Args: reply}}
	case schema == "" && reply == a.Text: // it has no string for the words, and nothing says that it must stay JSON
		a.Text = joinWords(reply, words)
	default:
		a.Text = reply
	}
	return nil
}

func joinWords(text, words string) string {
	if text == "" || words == "" {
		return text + words
	}
	return text + " " + words
}

// outputTool is the tool that takes a reply, or the zero Tool.
func (r *Request) outputTool(reply string) Tool {
	outputs := lists.Where(r.Tools, func(t Tool) bool { return IsOutput(t.Name) })
	forced := r.tool(r.Force)
	if r.Force == AnyTool && len(r.Tools) == 1 {
		forced = r.Tools[0]
	}
	switch {
	case forced.Name != "" && isObject(reply):
		return forced
	case outputs != nil:
		return outputs[max(0, slices.IndexFunc(outputs, func(t Tool) bool { return fits(gjson.Parse(t.Schema), reply) }))]
	}
	return r.ReplyClass()
}

// className matches the name of a class, and the names that LangChain makes up for a schema with no title.
var className = regexp.MustCompile(`^(?:[A-Z]|response_format_\w+$|extract-\d+$)`)

// ReplyClass returns the tool through which LangChain would take a structured reply, or the zero Tool. LangChain names the tool
// after the reply's class, puts it last and forces a call. If all of several tools have such names, the names say nothing.
func (r *Request) ReplyClass() Tool {
	tool := r.tool(r.Force)
	if r.Force == AnyTool && len(r.Tools) > 0 {
		tool = r.Tools[len(r.Tools)-1]
	}
	isClass := func(t Tool) bool { return className.MatchString(t.Name) }
	if !isClass(tool) || len(r.Tools) > 1 && lists.Count(r.Tools, isClass) == len(r.Tools) {
		return Tool{}
	}
	return tool
}

// promptedSchema is a JSON Schema that stands on a line of the system's prompt, or "".
func (r *Request) promptedSchema() string {
	lines := slices.Collect(strings.Lines(r.system()))
	return lists.First(lines, func(line string) bool { return isObject(line) && gjson.Get(line, "properties").IsObject() })
}

var titleRequest = regexp.MustCompile(`(?i)\btitle generator\b|\b(?:generate|write|create|produce|suggest|give|provide|summari[sz]e)\b[^.\n]{0,80}\btitle\b`)

var titleSubject = regexp.MustCompile(`(?i)\b(?:conversation|chat|thread|session)\b`)

// WantsTitle reports whether the request only asks for a name for the conversation, as agents with a list of chats do on the side.
func (r *Request) WantsTitle() bool {
	const opening = 400 // an instruction comes first, and a later text may be a tool's
	if r.HasTools() || len(r.Messages) == 0 {
		return false
	}
	return slices.ContainsFunc([]Message{r.Messages[0], r.Messages[len(r.Messages)-1]}, func(m Message) bool {
		text := m.Text[:min(len(m.Text), opening)]
		return (m.Role == System || m.Role == User) && titleRequest.MatchString(text) && titleSubject.MatchString(text)
	})
}
