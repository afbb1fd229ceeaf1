package wire

import (
	"cmp"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Ollama is Ollama's own API, which cannot force a tool and has no content filter.
var Ollama = &Format{
	Name: "Ollama", paths: []string{"/api/chat"},
	readURL:    func(r *Request, _ *url.URL) { r.Stream = true }, // unless the body says otherwise
	readMember: readOllamaMember, readPart: readOllamaPart,
	request: ollamaRequest, answer: ollamaAnswer, events: ollamaEvents,
	failure: func(f *Failure) event { return event{data: object{"error": f.Message}.String()} },
	framing: &framing{mediaType: "application/x-ndjson", read: readValue, write: func(e event, _ bool) string { return e.data + "\n" }},
}

func readOllamaMember(r *Request, key string, value gjson.Result) {
	switch key {
	case "tools", "messages":
		readChatMember(r, key, value)
	case "options":
		r.Limit = max(0, int(value.Get("num_predict").Int()))
	case "format":
		if value.IsObject() {
			r.Output = &Output{Schema: value.Raw}
		} else if value.Str == "json" {
			r.Output = &Output{}
		}
	}
}

func readOllamaPart(r *Reader, part gjson.Result) {
	message := part.Get("message")
	r.understood = r.understood || message.IsObject()
	r.name(gjson.Result{}, part.Get("model"))
	r.write(message.Get("content").Str)
	r.think(message.Get("thinking").Str)
	each(message.Get("tool_calls"), func(item gjson.Result) {
		call := chatCall(item)
		d := r.begin(call.ID)
		d.set(call.Name, call.Args)
		d.closed = true
	})
	if part.Get("done").Bool() {
		r.Finished = true
		r.stopped(part.Get("done_reason").Str)
		r.count(part.Get("prompt_eval_count").Int(), part.Get("eval_count").Int())
	}
}

func ollamaRequest(r *Request) (string, object) {
	body := object{"model": r.Model, "stream": r.Stream, "messages": lists.Map(r.Messages, ollamaMessage)}.
		with("tools", lists.Map(r.Tools, chatTool)).with("options", object{}.with("num_predict", r.Limit))
	if r.Output != nil && r.Output.Schema == "" {
		body["format"] = "json"
	} else if r.Output != nil {
		body["format"] = rawObject(r.Output.Schema)
	}
	return "/api/chat", body
}

func ollamaMessage(m Message) object {
	message := object{"role": m.role(), "content": m.Text}.with("tool_calls", lists.Map(m.Calls, func(c Call) object {
		return object{"function": object{"name": c.Name, "arguments": rawObject(c.Args)}}.with("id", c.ID)
	}))
	if m.Result != nil {
		message.with("tool_name", m.Result.Call.Name).with("tool_call_id", m.Result.Call.ID)
	}
	return message
}

func ollamaPart(r *Request, a *Answer, message object) object {
	return object{"model": cmp.Or(a.Model, r.Model), "created_at": time.Now().UTC().Format(time.RFC3339Nano), "message": message, "done": false}
}

func ollamaEnd(r *Request, a *Answer, message object) object {
	return ollamaPart(r, a, message).with("done", true).with("done_reason", a.finish("stop", "stop", "length", "content_filter")).
		with("prompt_eval_count", a.Usage.Input).with("eval_count", a.Usage.Output)
}

func ollamaReply(a *Answer) object { return ollamaMessage(a.Message()).with("thinking", a.Reasoning) }

func ollamaAnswer(r *Request, a *Answer) object { return ollamaEnd(r, a, ollamaReply(a)) }

func ollamaEvents(r *Request, a *Answer) []event {
	return []event{{data: ollamaPart(r, a, ollamaReply(a)).String()}, {data: ollamaEnd(r, a, ollamaReply(&Answer{})).String()}}
}
