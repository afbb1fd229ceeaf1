package wire

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// A ReAct agent, such as CrewAI's for a model with no function calling, lists its tools in the prompt. Its model writes one action
// at a time, and the agent adds the result to the model's own message.
const (
	actionInput = "Action Input:"
	observation = "\nObservation:"
	finalLabel  = "Final Answer:"
)

// listedTool matches CrewAI's listing of a tool, up to its description.
var listedTool = regexp.MustCompile(`(?m)^Tool Name: (\S+)\nTool Arguments: (\{.*\}|\{\n(?: .*\n)*\})\nTool Description: `)

// readActionTools reads the tools that the prompt of a ReAct agent lists.
func (r *Request) readActionTools() {
	if len(r.Tools) > 0 || len(r.Messages) == 0 {
		return
	}
	for _, prompt := range r.Messages[0].parts {
		list, _, found := strings.Cut(prompt.Str, "\n\nIMPORTANT: Use the following format")
		if !found || !strings.Contains(prompt.Str, actionInput) {
			continue
		}
		for _, at := range slices.Backward(listedTool.FindAllStringSubmatchIndex(list, -1)) {
			tool := Tool{Name: list[at[2]:at[3]], Description: strings.TrimRight(list[at[1]:], "\n")}
			if schema := list[at[4]:at[5]]; isObject(schema) {
				tool.Schema = schema
			}
			tool.Definition, tool.SchemaPath = tool.define("parameters").String(), "parameters"
			tool.Entry = gjson.Parse(tool.Definition)
			tool.Span = &Span{Host: prompt, From: at[0], To: at[1] + len(tool.Description), Write: listTools}
			r.Tools, r.inActions, list = slices.Insert(r.Tools, 0, tool), true, list[:at[0]]
		}
	}
}

func listTools(entries string) string {
	return strings.Join(lists.Map(gjson.Parse("["+entries+"]").Array(), func(entry gjson.Result) string {
		return "Tool Name: " + entry.Get("name").Str + "\nTool Arguments: " + entry.Get("parameters|@ugly").Raw + "\nTool Description: " + entry.Get("description").Str
	}), "\n")
}

// unfoldAction reads a message of the model to which the agent has added the result of its action, and reports whether it is one.
// The result runs to the end of the message, so that a tool's text cannot pass for further actions.
func (r *Request) unfoldAction(m Message) bool {
	if len(m.parts) != 1 || m.parts[0].Type != gjson.String || len(m.Calls) > 0 {
		return false
	}
	before, input, _ := strings.Cut(m.Text, actionInput)
	input, _, observed := strings.Cut(input, observation)
	if !observed {
		return false
	}
	text := before + actionInput + input
	r.Messages = append(r.Messages, Message{Role: Assistant, Text: text})
	calls := r.narratedCalls()
	if calls == nil {
		r.Messages = r.Messages[:len(r.Messages)-1]
		return false
	}
	r.answer(calls, whole(m.parts[0]).cut(len(text)+len(observation), len(m.Text)).without("", ""), false)
	return true
}

// asAction writes an answer for a ReAct agent, which takes only one call at a time.
func asAction(a *Answer) string {
	if len(a.Calls) == 0 {
		return "Thought: I can answer.\n" + finalLabel + " " + a.Text
	}
	return "Thought: I need a tool.\nAction: " + a.Calls[0].Name + "\n" + actionInput + " " + string(rawObject(a.Calls[0].Args))
}
