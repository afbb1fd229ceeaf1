package wire

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

// handoff is a call that passes the conversation to another agent, and what the request says of that agent.
type handoff struct {
	call  Call
	about string
}

var (
	handoffName = regexp.MustCompile(`(?i)^(?:transfer_?(?:back_)?to|hand_?off)`)
	listedAgent = regexp.MustCompile(`(?m)^Agent name: (\S+)\nAgent description: (.*)`)
	parentAgent = regexp.MustCompile(`your parent agent(?: is)? (\w+)`)
	toolWord    = regexp.MustCompile(`[A-Z]?[a-z]{3,}`)
)

// agentArgument is the parameter of a tool that can hand off to any of several agents, as in ADK and LlamaIndex.
const agentArgument = "properties.@keys.#(%\"*agent*\")"

// HandsOff reports whether the tool passes the conversation to another agent. One such as transfer_to_account takes other arguments.
func (t Tool) HandsOff() bool {
	if strings.HasPrefix(t.Description, "Handoff to ") { // the OpenAI Agents SDK's words
		return true
	}
	return handoffName.MatchString(t.Name) && (gjson.Get(t.Schema, agentArgument).Exists() || !gjson.Get(t.Schema, "properties.@keys.0").Exists())
}

func (r *Request) handoffs() (all []handoff) {
	for _, tool := range lists.Where(r.Tools, Tool.HandsOff) {
		key := gjson.Get(tool.Schema, agentArgument).Str
		args := "{}"
		if gjson.Get(tool.Schema, "required.0").Exists() {
			args, _ = typedReply(tool.Schema, "Please take over.", "")
		}
		if key == "" {
			all = append(all, handoff{Call{Name: tool.Name, Args: args}, tool.Name + " " + tool.Description})
			continue
		}
		prompt, about := r.system(), map[string]string{}
		names := lists.Map(gjson.Get(tool.Schema, "properties."+gjson.Escape(key)+".enum").Array(), gjson.Result.String)
		for _, agent := range listedAgent.FindAllStringSubmatch(prompt, -1) {
			names, about[agent[1]] = lists.Union(names, agent[1]), agent[2]
		}
		if parent := parentAgent.FindStringSubmatch(prompt); parent != nil {
			names = lists.Union(names, parent[1])
		}
		for _, name := range names {
			all = append(all, handoff{Call{Name: tool.Name, Args: set(args, gjson.Escape(key), name)}, name + " " + about[name]})
		}
	}
	return all
}

// Handoffs returns a call for each agent to which the model can pass the conversation.
func (r *Request) Handoffs() []Call {
	return lists.Map(r.handoffs(), func(h handoff) Call { return h.call })
}

// Handoff returns the call with which a model looks for a tool that it is not offered, if there is an agent that it has not tried in this turn.
// An even draw takes the agent whose description is most like the tool's name. An odd one takes any, since the way back may be closed.
// If promise is not nil, only the handoffs that it rates highest are drawn from.
func (r *Request) Handoff(tool string, draw uint64, promise func(Call) int) (_ Call, found bool) {
	if r.offers(tool) {
		return Call{}, false
	}
	left := r.handoffs()
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == User {
			break
		}
		for _, made := range m.Calls {
			left = slices.DeleteFunc(left, func(h handoff) bool {
				return h.call.Name == made.Name && jsonpath.Canonical(h.call.Args) == jsonpath.Canonical(cmp.Or(made.Args, "{}"))
			})
		}
	}
	if len(left) == 0 {
		return Call{}, false
	}
	if promise != nil {
		rated := map[handoff]int{}
		for _, h := range left {
			rated[h] = promise(h.call)
		}
		best := slices.Max(slices.Collect(maps.Values(rated)))
		left = lists.Where(left, func(h handoff) bool { return rated[h] == best })
	}
	if draw%2 == 1 {
		return left[draw/2%uint64(len(left))].call, true
	}
	likeness := func(h handoff) int {
		return lists.Count(toolWord.FindAllString(tool, -1), func(word string) bool { return strings.Contains(strings.ToLower(h.about), strings.ToLower(word)) })
	}
	return slices.MaxFunc(left, func(a, b handoff) int { return likeness(a) - likeness(b) }).call, true
}

var (
	// relayedPart begins each part of the message in which ADK tells an agent what another did.
	relayedPart = regexp.MustCompile("^\\[[^\\]\n]+\\] (?:called tool `([^`]+)` with parameters:|`([^`]+)` tool returned result:|said:|thought:)")
	// historyLine is one item of the history that the OpenAI Agents SDK nests in a message.
	historyLine = regexp.MustCompile(`(?m)^\d+\. (?:(\w+)(?: \([^)\n]*\))?: )?`)
)

const quoteBegins, quoteEnds = "<<<BEGIN_QUOTED_AGENT_CONTENT>>>", "<<<END_QUOTED_AGENT_CONTENT>>>"

// unfoldHandoff reads a message that retells what an earlier agent did, and reports whether it is one.
func (r *Request) unfoldHandoff(m Message) bool {
	switch {
	case !strings.HasPrefix(m.Text, "For context") || m.Role == System:
		return false
	case len(m.parts) == 1 && strings.HasPrefix(m.Text, "For context, here is the conversation so far"):
		r.unfoldHistory(whole(m.parts[0]))
	case slices.ContainsFunc(m.parts, func(part gjson.Result) bool { return relayedPart.MatchString(part.Str) }):
		for _, part := range m.parts {
			r.unfoldRelayed(whole(part))
		}
	default:
		return false
	}
	r.say(string(Assistant), nil, m.Calls...)
	return true
}

func (r *Request) unfoldRelayed(part Span) {
	found := relayedPart.FindStringSubmatch(part.text())
	if found == nil {
		r.note(part)
		return
	}
	span := part.without(found[0], "").without(quoteBegins, quoteEnds)
	if found[1]+found[2] == "" {
		r.note(span)
		return
	}
	doc, isDocument := value.Read(span.text())
	if found[1] != "" {
		r.say(string(Assistant), nil, Call{Name: found[1], Args: cmp.Or(doc.Root.Raw, "{}")})
		return
	}
	res := span.result()
	if r.Format == Gemini && isDocument && doc.Root.IsObject() { // it has the wrapper in which the first agent's model got it
		res = geminiResult(gjson.Parse(object{"name": found[2], "response": rawObject(doc.Root.Raw)}.String()))
		span.Write, res.Span = func(item string) string { return python(gjson.Get(item, "response")) }, &span
	}
	res.Call, res.Relayed = Call{Name: found[2]}, true
	r.addResult(res)
}

func (r *Request) unfoldHistory(history Span) {
	text := history.text()
	rest := 0
	for _, at := range historyLine.FindAllStringSubmatchIndex(text, -1) {
		line, _, _ := strings.Cut(text[at[1]:], "\n")
		r.note(history.cut(rest, at[0]))
		rest = at[1] + len(line)
		span, item := history.cut(at[1], rest), gjson.Parse(line)
		kind := cmp.Or(text[max(0, at[2]):max(0, at[3])], item.Get("role").Str, item.Get("type").Str)
		switch {
		case kind == "function_call" && isObject(line):
			r.say(string(Assistant), nil, itemCall(item))
		case kind == "function_call_output" && isObject(line):
			span.Write = func(edited string) string { return edited }
			r.addResult(Result{Call: Call{ID: item.Get("call_id").Str}, Item: item, content: "output", Span: &span, Relayed: true})
		case kind == string(User):
			r.Messages = append(r.Messages, Message{Role: User, Text: cmp.Or(textOf(item.Get("content")), line)})
		default:
			r.note(span)
		}
	}
	r.note(history.cut(rest, len(text)))
}
