package wire

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
)

// Chat is OpenAI's chat completions, which most other servers speak too.
var Chat = &Format{
	Name: "OpenAI chat", paths: []string{"/chat/completions"},
	readMember: readChatMember, readPart: readChatPart,
	request: chatRequest, answer: chatAnswer, events: chatEvents,
	failure: func(f *Failure) event { return event{data: typedFailure(f).data} }, // this format's events have no names
}

// functionID stands for the id that calls lack in the older form of the API.
const functionID = "function_call"

func readChatMember(r *Request, key string, value gjson.Result) {
	switch key {
	case "tools":
		each(value, func(entry gjson.Result) {
			wrapper := gjson.Escape(cmp.Or(entry.Get("type").Str, "function"))
			if !entry.Get(wrapper).IsObject() {
				wrapper = ""
			}
			r.offer(entry, wrapper, "parameters", false)
		})
	case "functions":
		each(value, func(entry gjson.Result) { r.offer(entry, "", "parameters", false) })
	case "tool_choice", "function_call":
		r.Force = forcedByOpenAI(value)
	case "response_format":
		r.Output = outputOfOpenAI(value, value.Get("json_schema"))
	case "messages":
		each(value, func(message gjson.Result) { readChatMessage(r, message) })
	}
}

func forcedByOpenAI(choice gjson.Result) string {
	if choice.Str == "required" || choice.Str == "any" {
		return AnyTool
	}
	return cmp.Or(chatCall(choice).Name, choice.Get("name").Str)
}

func outputOfOpenAI(format, schema gjson.Result) *Output {
	if !strings.HasPrefix(format.Get("type").Str, "json") {
		return nil
	}
	return &Output{Name: schema.Get("name").Str, Schema: schema.Get("schema").Raw}
}

func readChatMessage(r *Request, message gjson.Result) {
	role := message.Get("role").Str
	if role == "tool" || role == "function" {
		call := Call{ID: message.Get("tool_call_id").Str, Name: cmp.Or(message.Get("name").Str, message.Get("tool_name").Str)}
		if role == "function" {
			call.ID = functionID
		}
		r.addResult(Result{Call: call, Item: message, content: "content"})
		return
	}
	var calls []Call
	if role != "user" && role != "system" {
		each(message.Get("tool_calls"), func(call gjson.Result) { calls = append(calls, chatCall(call)) })
		if call := message.Get("function_call"); call.IsObject() {
			calls = append(calls, Call{ID: functionID, Name: call.Get("name").Str, Args: jsonText(call.Get("arguments"))})
		}
	}
	r.say(role, partsOf(message.Get("content")), calls...)
}

func chatCall(call gjson.Result) Call {
	if function := call.Get("function"); function.IsObject() && !call.Get("custom").IsObject() {
		return Call{ID: call.Get("id").Str, Name: function.Get("name").Str, Args: jsonText(function.Get("arguments"))}
	}
	return Call{ID: call.Get("id").Str, Name: call.Get("custom.name").Str, Args: call.Get("custom.input").Str}
}

func readChatPart(r *Reader, part gjson.Result) {
	r.name(part.Get("id"), part.Get("model"))
	if usage := part.Get("usage"); usage.IsObject() {
		r.count(usage.Get("prompt_tokens").Int(), usage.Get("completion_tokens").Int())
	}
	each(part.Get("choices"), func(choice gjson.Result) {
		r.understood = true
		reason := choice.Get("finish_reason").Str
		r.Finished = r.Finished || reason != ""
		lost := slices.Contains(outageReasons, reason)
		if r.stopped(reason); r.Failure == nil && (lost || choice.Get("error").IsObject()) {
			r.fail(choice.Get("error"))
			r.Failure.Outage, r.Failure.Message = r.Failure.Outage || lost, cmp.Or(r.Failure.Message, "the model stopped with "+reason)
		}
		message, streamed := choice.Get("delta"), true
		if !message.IsObject() {
			message, streamed = choice.Get("message"), false
		}
		place := func(item gjson.Result) string {
			if streamed {
				return item.Get("index").Raw
			}
			return strconv.Itoa(item.Index)
		}
		for key, value := range message.ForEach {
			switch key.Str {
			case "content":
				readChatContent(r, value)
			case "reasoning", "reasoning_content":
				if key.Str == "reasoning" || message.Get("reasoning").Str == "" { // some servers send both
					r.think(value.Str)
				}
			case "refusal":
				r.Refusal += value.Str
			case "function_call":
				if value.IsObject() {
					r.piece(place(choice), Call{ID: functionID, Name: value.Get("name").Str, Args: jsonText(value.Get("arguments"))})
				}
			case "tool_calls":
				each(value, func(call gjson.Result) { r.piece(place(choice)+"/"+place(call), chatCall(call)) })
			}
		}
	})
}

// outageReasons say that a gateway has lost its provider, or that a server has given up in mid-answer.
var outageReasons = []string{"error", "network_error", "insufficient_system_resource", "abort"}

// readChatContent reads an answer's content. Mistral and gateways send a list of parts, of which some are reasoning.
func readChatContent(r *Reader, content gjson.Result) {
	r.write(content.Str)
	eachOf(content, func(part gjson.Result) {
		if kind := part.Get("type").Str; strings.Contains(kind, "thinking") || strings.Contains(kind, "reasoning") || part.Get("thought").Bool() {
			r.think(cmp.Or(textOf(part.Get("thinking")), part.Get("text").Str, textOf(part.Get("summary"))))
		} else {
			r.write(cmp.Or(part.Str, part.Get("text").Str))
		}
	})
}

// piece adds to the call at a place in the answer, or begins the next: some servers give all calls the same place.
func (r *Reader) piece(place string, piece Call) {
	d := r.places[place]
	if d == nil || piece.follows(*d.call()) {
		d = r.begin(piece.ID)
		r.places[place] = d
	}
	d.write(piece.Name, piece.Args)
}

// follows reports whether a piece is of a different call from the open call at the same place.
func (c Call) follows(open Call) bool {
	switch {
	case c.Name == "": // a piece with no name cannot begin a call, though some gateways give each piece a new id
		return false
	case c.ID != "" && c.ID != open.ID:
		return c.Name != open.Name || open.Args == "" || jsonpath.Valid(open.Args)
	}
	// Gemini may give calls one place and no id.
	return open.ID == "" && (c.Name != open.Name || strings.HasPrefix(c.Args, "{")) && jsonpath.Valid(open.Args)
}

func chatRequest(r *Request) (string, object) {
	body := object{"model": r.Model, "messages": lists.Map(r.Messages, chatMessage)}.
		with("tools", lists.Map(r.Tools, chatTool)).with("max_completion_tokens", r.Limit)
	if r.Stream {
		body["stream"], body["stream_options"] = true, object{"include_usage": true}
	}
	body.with("tool_choice", r.forcing("required", object{"type": "function", "function": object{"name": r.Force}}))
	if r.Output != nil && r.Output.Schema == "" {
		body["response_format"] = object{"type": "json_object"}
	} else if r.Output != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": r.Output.strict()}
	}
	return "/chat/completions", body
}

func (o *Output) strict() object {
	return object{"name": cmp.Or(o.Name, "reply"), "schema": rawObject(o.Schema), "strict": true}
}

func chatTool(t Tool) object { return object{"type": "function", "function": t.define("parameters")} }

func chatMessage(m Message) object {
	message := object{"role": m.role(), "content": m.Text}.with("tool_calls", lists.Map(m.Calls, func(c Call) object {
		return object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Args}}
	}))
	if m.Result != nil {
		message["tool_call_id"] = m.Result.Call.ID
	} else if m.Text == "" && len(m.Calls) > 0 {
		message["content"] = nil
	}
	return message
}

func chatReply(a *Answer) object {
	return chatMessage(Message{Role: Assistant, Text: a.Text, Calls: a.Calls}).with("reasoning_content", a.Reasoning).with("refusal", a.Refusal)
}

func chatEnvelope(a *Answer, kind string, choice object) object {
	choice["index"] = 0
	return object{"id": a.ID, "object": kind, "created": time.Now().Unix(), "model": a.Model, "choices": []object{choice}}
}

func chatEnd(a *Answer, kind string, choice object) object {
	choice["finish_reason"] = a.finish("stop", "tool_calls", "length", "content_filter")
	return chatEnvelope(a, kind, choice).
		with("usage", object{"prompt_tokens": a.Usage.Input, "completion_tokens": a.Usage.Output, "total_tokens": a.Usage.Input + a.Usage.Output})
}

func chatAnswer(_ *Request, a *Answer) object {
	return chatEnd(a, "chat.completion", object{"message": chatReply(a)})
}

func chatEvents(_ *Request, a *Answer) []event {
	delta := chatReply(a)
	calls, _ := delta["tool_calls"].([]object)
	for i, call := range calls {
		call["index"] = i
	}
	return []event{
		{data: chatEnvelope(a, "chat.completion.chunk", object{"delta": delta, "finish_reason": nil}).String()},
		{data: chatEnd(a, "chat.completion.chunk", object{"delta": object{}}).String()},
		{data: "[DONE]"},
	}
}
