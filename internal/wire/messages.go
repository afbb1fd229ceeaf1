package wire

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Messages is Anthropic's Messages API.
var Messages = &Format{
	Name: "Anthropic Messages", paths: []string{"/messages"},
	readMember: readMessagesMember, readPart: readMessagesPart,
	request: messagesRequest, answer: messagesAnswer, events: messagesEvents, failure: typedFailure,
}

// messagesLimit is the limit on an answer's tokens for a request with no limit, since the API needs a limit.
const messagesLimit = 4096

func readMessagesMember(r *Request, key string, value gjson.Result) {
	switch key {
	case "system":
		r.instruct(partsOf(value))
	case "thread":
		r.Resumed = value.Get("type").Str == "continue"
	case "mcp_servers":
		r.Unnamed = r.Unnamed || value.Get("0").Exists()
	case "tools":
		each(value, func(entry gjson.Result) {
			r.offer(entry, "", "input_schema", entry.Get("defer_loading").Bool())
			if strings.Contains(entry.Get("type").Str, "_toolset") {
				r.Unnamed, r.Tools = true, append(r.Tools, listed(entry.Get("tools"))...)
			}
		})
	case "tool_choice":
		if r.Force = value.Get("name").Str; value.Get("type").Str == "any" {
			r.Force = AnyTool
		}
	case "output_config", "output_format":
		if schema := cmp.Or(value.Get("format.schema").Raw, value.Get("schema").Raw); schema != "" {
			r.Output = &Output{Schema: schema}
		}
	case "messages":
		each(value, func(message gjson.Result) {
			var calls []Call
			content, first := message.Get("content"), len(r.Messages)
			each(content, func(block gjson.Result) { calls = append(calls, readRequestBlock(r, block)...) })
			r.sayBeside(first, message.Get("role").Str, partsOf(content), calls...)
		})
	}
}

func readRequestBlock(r *Request, block gjson.Result) []Call {
	load := func(reference gjson.Result) {
		if name := reference.Get("tool_name").Str; name != "" {
			r.loaded = append(r.loaded, name)
		}
	}
	switch block.Get("type").Str {
	case "tool_use":
		return []Call{{ID: block.Get("id").Str, Name: block.Get("name").Str, Args: block.Get("input").Raw}}
	case "tool_result":
		r.addResult(Result{
			Call: Call{ID: block.Get("tool_use_id").Str}, Failed: block.Get("is_error").Bool(), Item: block, content: "content", replace: replaceBlock,
		})
		each(block.Get("content"), load)
	case "tool_search_tool_result":
		each(block.Get("content.tool_references"), load)
	case "tool_addition":
		r.loaded = append(r.loaded, block.Get("tool.name").Str)
		if tool := toolIn(block.Get("tool.definition"), "input_schema"); tool.Name != "" {
			r.Tools = append(r.Tools, tool)
		}
	}
	return nil
}

func replaceBlock(block, text string, failed bool) string {
	if block = set(block, "content", text); failed {
		return set(block, "is_error", true)
	}
	return block
}

func readMessagesPart(r *Reader, part gjson.Result) {
	place := part.Get("index").Raw
	switch part.Get("type").Str {
	case "message_start":
		readMessage(r, part.Get("message"))
	case "content_block_start":
		r.places[place] = readBlock(r, part.Get("content_block"))
	case "content_block_delta":
		delta := part.Get("delta")
		if d := r.places[place]; d != nil {
			d.write("", delta.Get("partial_json").Str)
		}
		r.write(delta.Get("text").Str)
		r.think(delta.Get("thinking").Str)
	case "content_block_stop":
		if d := r.places[place]; d != nil {
			d.closed = true
		}
	case "message_stop":
		r.Finished = true
	default:
		readMessage(r, part)
	}
}

func readMessage(r *Reader, message gjson.Result) {
	content, usage := message.Get("content"), message.Get("usage")
	r.understood = r.understood || content.IsArray()
	r.name(message.Get("id"), message.Get("model"))
	r.stopped(cmp.Or(message.Get("stop_reason").Str, message.Get("delta.stop_reason").Str))
	r.count(usage.Get("input_tokens").Int()+usage.Get("cache_creation_input_tokens").Int()+usage.Get("cache_read_input_tokens").Int(),
		usage.Get("output_tokens").Int())
	each(content, func(block gjson.Result) { readBlock(r, block) })
}

// readBlock reads a block, and returns the call if the block is a call. The results of the provider's own tools come as blocks too.
func readBlock(r *Reader, block gjson.Result) (d *draft) {
	r.understood = true
	switch kind := block.Get("type").Str; {
	case kind == "text":
		r.write(block.Get("text").Str)
	case kind == "thinking":
		r.think(block.Get("thinking").Str)
	case kind == "fallback":
		r.name(gjson.Result{}, block.Get("to.model"))
	case kind == "mcp_tool_listing":
		r.Listed = append(r.Listed, listed(block.Get("tools"))...)
	case strings.HasSuffix(kind, "tool_use"):
		input := block.Get("input")
		d = r.begin(block.Get("id").Str)
		if d.call().Hosted = kind != "tool_use"; len(input.Map()) == 0 { // in a stream the empty input is only a placeholder
			input.Raw = ""
		}
		d.set(block.Get("name").Str, input.Raw)
	case strings.HasSuffix(kind, "_tool_result"):
		content := block.Get("content")
		r.returned(Returned{
			ID: block.Get("tool_use_id").Str, Text: cmp.Or(textOf(content), content.Raw),
			Failed: block.Get("is_error").Bool() || strings.HasSuffix(content.Get("type").Str, "_error"),
		})
	}
	return d
}

func messagesRequest(r *Request) (string, object) {
	body := object{"model": r.Model, "max_tokens": cmp.Or(r.Limit, messagesLimit), "stream": r.Stream, "messages": r.turns("assistant", "content", messageBlocks)}.
		with("system", r.system()).with("tools", lists.Map(r.Tools, func(t Tool) object { return t.define("input_schema") }))
	body.with("tool_choice", r.forcing(object{"type": "any"}, object{"type": "tool", "name": r.Force}))
	if r.Output != nil && r.Output.Schema != "" {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": rawObject(r.Output.Schema)}}
	}
	return "/v1/messages", body
}

func messageBlocks(m Message) []object {
	if m.Result != nil {
		return []object{{"type": "tool_result", "tool_use_id": m.Result.Call.ID, "content": m.Text, "is_error": m.Result.Failed}}
	}
	return m.blocks(object{"type": "text", "text": m.Text}, func(c Call) object {
		return object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": rawObject(c.Args)}
	})
}

func messagesAnswer(_ *Request, a *Answer) object {
	var content []object
	if a.Reasoning != "" {
		content = append(content, object{"type": "thinking", "thinking": a.Reasoning, "signature": ""})
	}
	return object{
		"id": a.ID, "type": "message", "role": Assistant, "model": a.Model, "content": append(content, messageBlocks(a.Message())...),
		"stop_reason": a.finish("end_turn", "tool_use", "max_tokens", "refusal"), "stop_sequence": nil,
		"usage": object{"input_tokens": a.Usage.Input, "output_tokens": a.Usage.Output},
	}
}

func messagesEvents(r *Request, a *Answer) []event {
	message := messagesAnswer(r, a)
	begun := maps.Clone(message)
	begun["content"], begun["stop_reason"] = []object{}, nil
	events := []event{typed("message_start", object{"message": begun})}
	for i, block := range message["content"].([]object) {
		var delta object
		if kind := block["type"].(string); kind == "tool_use" {
			delta, block["input"] = object{"type": "input_json_delta", "partial_json": encode(block["input"])}, object{}
		} else {
			delta, block[kind] = object{"type": kind + "_delta", kind: block[kind]}, ""
		}
		events = append(events, typed("content_block_start", object{"index": i, "content_block": block}),
			typed("content_block_delta", object{"index": i, "delta": delta}), typed("content_block_stop", object{"index": i}))
	}
	return append(events,
		typed("message_delta", object{"delta": object{"stop_reason": message["stop_reason"], "stop_sequence": nil}, "usage": message["usage"]}),
		typed("message_stop", object{}))
}
