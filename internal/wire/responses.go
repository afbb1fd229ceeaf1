package wire

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Responses is OpenAI's Responses API.
var Responses = &Format{
	Name: "OpenAI Responses", paths: []string{"/responses"},
	readMember: readResponsesMember, readPart: readResponsesPart,
	request: responsesRequest, answer: responsesAnswer, events: responsesEvents, failure: responsesFailure,
}

func readResponsesMember(r *Request, key string, value gjson.Result) {
	switch key {
	case "instructions":
		r.instruct(partsOf(value))
	case "previous_response_id":
		r.Previous = value.Str
	case "conversation":
		r.Conversation = cmp.Or(value.Str, value.Get("id").Str)
	case "prompt": // a stored prompt may have tools of its own
		r.Unnamed = r.Unnamed || value.Get("id").Str != ""
	case "tools":
		readResponsesTools(r, value, "", false)
	case "tool_choice":
		r.Force = forcedByOpenAI(value)
	case "text":
		r.Output = outputOfOpenAI(value.Get("format"), value.Get("format"))
	case "input":
		if value.Type == gjson.String {
			r.say("user", partsOf(value))
		}
		each(value, func(item gjson.Result) { readInput(r, item) })
	}
}

// readResponsesTools reads a list of tools. With loaded, the model reads every tool, even a tool marked as deferred.
func readResponsesTools(r *Request, list gjson.Result, namespace string, loaded bool) {
	each(list, func(entry gjson.Result) {
		deferred, first := entry.Get("defer_loading").Bool(), len(r.Tools)
		if inner := entry.Get("tools"); inner.IsArray() {
			readResponsesTools(r, inner, entry.Get("name").Str, loaded)
			return
		}
		// The provider lists a hosted server's tools in the answer, unless the tools are deferred. A client's search may find any tool.
		kind := entry.Get("type").Str
		open := kind == "mcp" && !entry.Get("allowed_tools").IsArray() && !entry.Get("allowed_tools.tool_names").IsArray()
		r.Unnamed = r.Unnamed || open && deferred || kind == "tool_search" && entry.Get("execution").Str == "client"
		r.hostsServer = r.hostsServer || open
		r.offer(entry, "", "parameters", deferred && !loaded)
		for i := first; i < len(r.Tools); i++ {
			r.Tools[i].Namespace = namespace
		}
	})
}

// listsNoTools matches the id of a stored message, thought or call. An item of any other kind may be a list of tools.
var listsNoTools = regexp.MustCompile(`^(msg|rs|fc|fco|ctc|ws|fs|ci|ig|mcp)_`)

func readInput(r *Request, item gjson.Result) {
	switch kind := item.Get("type").Str; {
	case kind == "tool_search_output" || kind == "additional_tools": // the model reads a deferred tool here, and only here
		readResponsesTools(r, item.Get("tools"), "", true)
	case kind == "mcp_list_tools":
		r.Tools, r.hasListing = append(r.Tools, listed(item.Get("tools"))...), true
	case kind == "item_reference" && !listsNoTools.MatchString(item.Get("id").Str):
		r.Unnamed = true
	case strings.HasSuffix(kind, "_call_output"):
		r.addResult(Result{Call: Call{ID: itemCall(item).ID}, Item: item, content: "output"})
	case strings.HasSuffix(kind, "_call"):
		r.say("assistant", nil, itemCall(item))
		if found, has := hostedResult(item); has {
			r.Messages = append(r.Messages, Message{Role: Context, Text: found.Text})
		}
	case kind != "reasoning":
		r.say(item.Get("role").Str, partsOf(item.Get("content")))
	}
}

// AwaitsListing reports whether the request gives the provider an MCP server whose tools only the answer can name.
func (r *Request) AwaitsListing() bool { return r.hostsServer && !r.hasListing && !r.Continues() }

// hosted are the calls that the provider runs itself. Any other kind may be the agent's to run.
var hosted = []string{"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call"}

// itemCall reads a call to a function, or to one of the provider's tools, such as web_search.
func itemCall(item gjson.Result) Call {
	kind := item.Get("type").Str
	call := Call{
		ID: cmp.Or(item.Get("call_id").Str, item.Get("id").Str), Name: cmp.Or(item.Get("name").Str, strings.TrimSuffix(kind, "_call")),
		Hosted: slices.Contains(hosted, kind) || item.Get("execution").Str == "server", Approved: item.Get("approval_request_id").Str,
	}
	if args := item.Get("arguments"); args.Exists() {
		call.Args = jsonText(args)
	} else if queries := item.Get("queries"); queries.IsArray() { // the rest of the item is what was found, which the model did not send
		call.Args = `{"queries":` + queries.Raw + `}`
	} else if code := item.Get("code"); code.Exists() {
		call.Args = `{"code":` + code.Raw + `}`
	} else {
		call.Args = cmp.Or(item.Get("input").Str, item.Get("action").Raw, item.Raw)
	}
	return call
}

// hostedResult is what one of the provider's own tools has returned, if the item has the result.
func hostedResult(item gjson.Result) (_ Returned, has bool) {
	if failure := item.Get("error"); failure.Type != gjson.Null {
		return Returned{Text: failure.String(), Failed: true}, true
	}
	for _, key := range []string{"output", "results", "outputs"} {
		if found := item.Get(key); found.Type != gjson.Null {
			return Returned{Text: cmp.Or(textOf(found), found.String())}, true
		}
	}
	return Returned{}, false
}

func readResponsesPart(r *Reader, part gjson.Result) {
	kind, place := part.Get("type").Str, part.Get("output_index").Raw
	r.understood = r.understood || strings.HasPrefix(kind, "response.")
	switch kind {
	case "error":
		r.fail(part)
	case "response.output_text.delta":
		r.taken["message"], r.taken["message "+place] = true, true
		r.write(part.Get("delta").Str)
	case "response.output_item.added", "response.output_item.done":
		done := kind == "response.output_item.done"
		if d := readOutput(r, place, part.Get("item"), done); d != nil {
			r.places[place], d.closed = d, done
		}
	case "response.function_call_arguments.delta", "response.custom_tool_call_input.delta", "response.mcp_call_arguments.delta":
		if d := r.places[cmp.Or(place, "0")]; d != nil {
			d.write("", part.Get("delta").Str)
		}
	case "":
		readResponse(r, part)
	default:
		if response := part.Get("response"); response.IsObject() {
			if failure := response.Get("error"); failure.IsObject() {
				r.fail(failure)
			}
			r.summing = len(r.drafts) > 0
			readResponse(r, response)
		}
		r.Finished = r.Finished || kind == "response.completed" || kind == "response.incomplete"
	}
}

func readResponse(r *Reader, response gjson.Result) {
	output := response.Get("output")
	r.understood = r.understood || output.IsArray()
	r.name(response.Get("id"), response.Get("model"))
	r.count(response.Get("usage.input_tokens").Int(), response.Get("usage.output_tokens").Int())
	r.stopped(response.Get("incomplete_details.reason").Str)
	streamed := maps.Clone(r.taken)
	for i, item := range output.Array() {
		readOutput(r, strconv.Itoa(i), item, !streamed[item.Get("type").Str])
	}
}

// item returns the call for an item of the output. Ids may be empty or repeated, and a gateway may move an item between the
// stream and the summary. So an item is identified by place, and by id only in the summary or when the place is missing.
func (r *Reader) item(place string, call Call) *draft {
	key := "item " + place
	if d := r.places[key]; d != nil && d.call().ID == call.ID && (d.call().Name == call.Name || d.call().Name == "") {
		return d
	}
	d := r.places["id "+call.ID]
	if d == nil || d.call().Name != call.Name || !r.summing && place != "" {
		d = r.begin(call.ID)
	}
	r.places[key], r.places["id "+call.ID] = d, d
	return d
}

// readOutput reads an item, and returns the call if the item is a call. A stream repeats each item, more complete each time, so
// the text of any other item is read only once final.
func readOutput(r *Reader, place string, item gjson.Result, final bool) *draft {
	r.understood = true
	kind := item.Get("type").Str
	if !strings.HasSuffix(kind, "_call") && kind != "mcp_approval_request" {
		if final && !r.taken[kind+" "+place] {
			readWords(r, kind, item)
			r.taken[kind], r.taken[kind+" "+place] = true, place != ""
		}
		switch kind {
		case "mcp_list_tools":
			r.Listed = append(r.Listed, listed(item.Get("tools"))...)
		case "tool_search_output":
			var found Request
			readResponsesTools(&found, item.Get("tools"), "", true)
			r.Listed = append(r.Listed, found.Tools...)
		}
		return nil
	}
	call := itemCall(item)
	d := r.item(place, call)
	d.set(call.Name, call.Args)
	d.call().Hosted, d.call().Approved = call.Hosted, call.Approved
	if result, has := hostedResult(item); has {
		result.ID = call.ID
		r.returned(result)
	}
	return d
}

func readWords(r *Reader, kind string, item gjson.Result) {
	content := item.Get("content")
	if kind == "reasoning" {
		r.think(cmp.Or(textOf(content), textOf(item.Get("summary"))))
		return
	}
	r.write(textOf(content))
	each(content, func(part gjson.Result) { r.Refusal += part.Get("refusal").Str })
}

func responsesRequest(r *Request) (string, object) {
	input := []object{}
	for _, m := range r.Messages {
		if m.Result != nil {
			input = append(input, object{"type": "function_call_output", "call_id": m.Result.Call.ID, "output": m.Text})
		} else if m.Role != System && m.Text != "" {
			input = append(input, object{"role": m.role(), "content": m.Text})
		}
		input = append(input, lists.Map(m.Calls, r.callItem)...)
	}
	body := object{"model": r.Model, "input": input, "stream": r.Stream}.with("instructions", r.system()).with("max_output_tokens", r.Limit).
		with("previous_response_id", r.Previous).with("conversation", r.Conversation).
		with("tools", lists.Map(r.Tools, func(t Tool) object { return t.define("parameters").with("type", "function") }))
	body.with("tool_choice", r.forcing("required", object{"type": "function", "name": r.Force}))
	if r.Output != nil && r.Output.Schema == "" {
		body["text"] = object{"format": object{"type": "json_object"}}
	} else if r.Output != nil {
		body["text"] = object{"format": r.Output.strict().with("type", "json_schema")}
	}
	return "/responses", body
}

func (r *Request) callItem(c Call) object {
	return object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": c.Args}.with("namespace", r.tool(c.Name).Namespace)
}

func responsesAnswer(r *Request, a *Answer) object {
	output := []object{}
	if a.Reasoning != "" {
		output = append(output, object{"type": "reasoning", "summary": []object{{"type": "summary_text", "text": a.Reasoning}}})
	}
	if a.Refusal != "" {
		output = append(output, object{"type": "message", "role": Assistant, "content": []object{{"type": "refusal", "refusal": a.Refusal}}})
	} else if a.Text != "" || len(a.Calls) == 0 {
		output = append(output, object{"type": "message", "role": Assistant, "content": []object{outputText(a.Text)}})
	}
	output = append(output, lists.Map(a.Calls, r.callItem)...)
	for i, item := range output {
		item["id"], item["status"] = fmt.Sprintf("%s_%s_%d", itemPrefixes[item["type"]], a.ID, i), "completed"
	}
	response := object{
		"id": a.ID, "object": "response", "created_at": time.Now().Unix(), "model": a.Model, "status": "completed", "output": output,
		"error": nil, "incomplete_details": nil, "parallel_tool_calls": true, "tool_choice": "auto", "tools": []object{},
		"usage": object{
			"input_tokens": a.Usage.Input, "output_tokens": a.Usage.Output, "total_tokens": a.Usage.Input + a.Usage.Output,
			"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
		},
	}
	if reason := a.finish("", "", "max_output_tokens", "content_filter"); reason != "" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return response.with("previous_response_id", r.Previous)
}

var itemPrefixes = map[any]string{"reasoning": "rs", "message": "msg", "function_call": "fc"}

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}, "logprobs": []object{}}
}

func responsesEvents(r *Request, a *Answer) (events []event) {
	add := func(kind string, data object) {
		data["sequence_number"] = len(events)
		events = append(events, typed("response."+kind, data))
	}
	response := responsesAnswer(r, a)
	begun := maps.Clone(response)
	begun["status"], begun["output"], begun["usage"], begun["incomplete_details"] = "in_progress", []object{}, nil, nil
	add("created", object{"response": begun})
	add("in_progress", object{"response": begun})
	for i, item := range response["output"].([]object) {
		of := func(data object) object { data["output_index"], data["item_id"] = i, item["id"]; return data }
		opened := maps.Clone(item).with("status", "in_progress")
		switch item["type"] {
		case "function_call":
			opened["arguments"] = ""
			add("output_item.added", object{"output_index": i, "item": opened})
			add("function_call_arguments.delta", of(object{"delta": item["arguments"]}))
			add("function_call_arguments.done", of(object{"name": item["name"], "arguments": item["arguments"]}))
		case "message":
			opened["content"] = []object{}
			add("output_item.added", object{"output_index": i, "item": opened})
			if a.Refusal == "" {
				add("content_part.added", of(object{"content_index": 0, "part": outputText("")}))
				add("output_text.delta", of(object{"content_index": 0, "delta": a.Text, "logprobs": []object{}}))
				add("output_text.done", of(object{"content_index": 0, "text": a.Text, "logprobs": []object{}}))
				add("content_part.done", of(object{"content_index": 0, "part": outputText(a.Text)}))
			}
		default:
			add("output_item.added", object{"output_index": i, "item": opened})
		}
		add("output_item.done", object{"output_index": i, "item": item})
	}
	add(response["status"].(string), object{"response": response})
	return events
}

// responsesFailure writes the error twice: at the top for a stream's event, and in a member for a whole response.
func responsesFailure(f *Failure) event {
	e := typedFailure(f)
	e.data = set(set(set(e.data, "code", f.Code), "message", f.Message), "sequence_number", 0)
	return e
}
