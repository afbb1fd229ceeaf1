package wire

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Converse is Amazon Bedrock's Converse and ConverseStream.
var Converse = &Format{
	Name: "Bedrock Converse", paths: []string{"/converse", "/converse-stream"},
	readURL: readConverseURL, readMember: readConverseMember, readPart: readConversePart,
	request: converseRequest, answer: converseAnswer, events: converseEvents, failure: converseFailure,
	framing: eventStream, errorHeader: "X-Amzn-Errortype",
}

func readConverseURL(r *Request, u *url.URL) {
	_, rest, _ := strings.Cut(strings.TrimRight(u.Path, "/"), "/model/")
	r.Model, r.Stream = rest[:max(0, strings.LastIndex(rest, "/"))], strings.HasSuffix(rest, "-stream")
	r.Unnamed = strings.Contains(r.Model, ":prompt/") // a managed prompt has its own tools
}

func readConverseMember(r *Request, key string, value gjson.Result) {
	switch key {
	case "system":
		r.instruct(partsOf(value))
	case "inferenceConfig":
		r.Limit = int(value.Get("maxTokens").Int())
	case "toolConfig":
		each(value.Get("tools"), func(entry gjson.Result) {
			if entry.Get("toolSpec").IsObject() {
				r.offer(entry, "toolSpec", "inputSchema.json", false)
			}
			r.builtIn(entry.Get("systemTool.name").Str)
		})
		if r.Force = value.Get("toolChoice.tool.name").Str; value.Get("toolChoice.any").IsObject() {
			r.Force = AnyTool
		}
	case "outputConfig":
		if schema := value.Get("textFormat.structure.jsonSchema"); schema.IsObject() {
			r.Output = &Output{Name: schema.Get("name").Str, Schema: schema.Get("schema").Str}
		}
	case "messages":
		each(value, func(message gjson.Result) {
			var calls []Call
			content, first := message.Get("content"), len(r.Messages)
			each(content, func(block gjson.Result) {
				if use := block.Get("toolUse"); use.IsObject() {
					calls = append(calls, converseCall(use))
				} else if item := block.Get("toolResult"); item.IsObject() {
					r.addResult(Result{
						Call: Call{ID: item.Get("toolUseId").Str}, Failed: item.Get("status").Str == "error", Item: item, content: "content", replace: r.replaceToolResult,
					})
				}
			})
			r.sayBeside(first, message.Get("role").Str, partsOf(content), calls...)
		})
	}
}

func converseCall(use gjson.Result) Call {
	return Call{ID: use.Get("toolUseId").Str, Name: use.Get("name").Str, Args: use.Get("input").Raw, Hosted: use.Get("type").Str == "server_tool_use"}
}

// replaceToolResult replaces a result's content. A status is set only for models that accept one, since the others reject the request.
func (r *Request) replaceToolResult(item, text string, failed bool) string {
	item = set(item, "content", []object{{"text": text}})
	if failed && (gjson.Get(item, "status").Exists() || strings.Contains(r.Model, "claude") || strings.Contains(r.Model, "nova")) {
		return set(item, "status", "error")
	}
	return item
}

// readConversePart reads a whole response, or an event as an object whose one key is the event's type.
func readConversePart(r *Reader, part gjson.Result) {
	r.Model = r.request.Model // no response names the model
	for key, value := range part.ForEach {
		place := value.Get("contentBlockIndex").Raw
		switch key.Str {
		case "output":
			content := value.Get("message.content")
			r.understood = r.understood || content.IsArray()
			each(content, func(block gjson.Result) { readConverseBlock(r, block) })
		case "stopReason":
			r.stopped(value.Str)
		case "usage":
			countConverse(r, value)
		case "messageStart":
			r.understood = true
		case "contentBlockStart":
			if r.places[place] = nil; value.Get("start.toolUse").IsObject() {
				r.places[place] = readConverseBlock(r, value.Get("start"))
			} else if id := value.Get("start.toolResult.toolUseId"); id.Exists() {
				r.resultID = id.Str
			}
		case "contentBlockDelta":
			delta := value.Get("delta")
			if d := r.places[place]; d != nil {
				d.write("", delta.Get("toolUse.input").Str)
			} else if result := delta.Get("toolResult"); result.Exists() {
				r.returned(Returned{ID: r.resultID, Text: textOf(result)})
			}
			r.write(delta.Get("text").Str)
			r.think(delta.Get("reasoningContent.text").Str)
		case "contentBlockStop":
			if d := r.places[place]; d != nil {
				d.closed = true
			}
		case "messageStop":
			r.Finished = true
			r.stopped(value.Get("stopReason").Str)
		case "metadata":
			countConverse(r, value.Get("usage"))
		}
	}
}

func countConverse(r *Reader, usage gjson.Result) {
	r.count(usage.Get("inputTokens").Int()+usage.Get("cacheReadInputTokens").Int()+usage.Get("cacheWriteInputTokens").Int(), usage.Get("outputTokens").Int())
}

// readConverseBlock reads a block, and returns the call if the block is a call.
func readConverseBlock(r *Reader, block gjson.Result) (d *draft) {
	r.write(cmp.Or(block.Get("text").Str, textOf(block.Get("citationsContent.content"))))
	r.think(block.Get("reasoningContent.reasoningText.text").Str)
	if result := block.Get("toolResult"); result.IsObject() {
		r.returned(Returned{ID: result.Get("toolUseId").Str, Text: textOf(result.Get("content")), Failed: result.Get("status").Str == "error"})
	}
	if use := block.Get("toolUse"); use.IsObject() {
		call := converseCall(use)
		d = r.begin(call.ID)
		d.set(call.Name, call.Args)
		d.call().Hosted = call.Hosted
	}
	return d
}

func converseRequest(r *Request) (string, object) {
	tools := object{}.with("tools", lists.Map(r.Tools, func(t Tool) object {
		spec := t.define("inputSchema")
		spec["inputSchema"] = object{"json": spec["inputSchema"]}
		return object{"toolSpec": spec}
	}))
	tools.with("toolChoice", r.forcing(object{"any": object{}}, object{"tool": object{"name": r.Force}}))
	body := object{"messages": r.turns("assistant", "content", converseBlocks)}.with("toolConfig", tools).with("inferenceConfig", object{}.with("maxTokens", r.Limit))
	if text := r.system(); text != "" {
		body["system"] = []object{{"text": text}}
	}
	if r.Output != nil && r.Output.Schema != "" {
		schema := object{"schema": r.Output.Schema}.with("name", r.Output.Name)
		body["outputConfig"] = object{"textFormat": object{"type": "json_schema", "structure": object{"jsonSchema": schema}}}
	}
	path := "/model/" + url.PathEscape(r.Model) + "/converse"
	if r.Stream {
		path += "-stream"
	}
	return path, body
}

func converseBlocks(m Message) []object {
	if m.Result != nil {
		result := object{"toolUseId": m.Result.Call.ID, "content": []object{{"text": m.Text}}}
		if m.Result.Failed {
			result["status"] = "error"
		}
		return []object{{"toolResult": result}}
	}
	return m.blocks(object{"text": m.Text}, func(c Call) object {
		return object{"toolUse": object{"toolUseId": c.ID, "name": c.Name, "input": rawObject(c.Args)}}
	})
}

func converseAnswer(_ *Request, a *Answer) object {
	var content []object
	if a.Reasoning != "" {
		content = append(content, object{"reasoningContent": object{"reasoningText": object{"text": a.Reasoning}}})
	}
	return object{
		"output":     object{"message": object{"role": Assistant, "content": append(content, converseBlocks(a.Message())...)}},
		"stopReason": a.finish("end_turn", "tool_use", "max_tokens", "content_filtered"), "metrics": object{"latencyMs": 0},
		"usage": object{"inputTokens": a.Usage.Input, "outputTokens": a.Usage.Output, "totalTokens": a.Usage.Input + a.Usage.Output},
	}
}

func converseEvents(r *Request, a *Answer) []event {
	events, index := []event{{name: "messageStart", data: object{"role": Assistant}.String()}}, 0
	add := func(name string, data object) { events = append(events, event{name: name, data: data.String()}) }
	block := func(delta object) {
		add("contentBlockDelta", object{"contentBlockIndex": index, "delta": delta})
		add("contentBlockStop", object{"contentBlockIndex": index})
		index++
	}
	if a.Reasoning != "" {
		block(object{"reasoningContent": object{"text": a.Reasoning}})
	}
	if a.said() != "" || len(a.Calls) == 0 {
		block(object{"text": a.said()})
	}
	for _, c := range a.Calls {
		add("contentBlockStart", object{"contentBlockIndex": index, "start": object{"toolUse": object{"toolUseId": c.ID, "name": c.Name}}})
		block(object{"toolUse": object{"input": c.Args}})
	}
	whole := converseAnswer(r, a)
	add("messageStop", object{"stopReason": whole["stopReason"]})
	add("metadata", object{"usage": whole["usage"], "metrics": whole["metrics"]})
	return events
}

// converseFailure uses only the exceptions that a stream may have too.
func converseFailure(f *Failure) event {
	return event{
		name: f.kind("validationException", "validationException", "throttlingException", "internalServerException"),
		data: object{"message": f.Message}.String(),
	}
}
