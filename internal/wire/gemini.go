package wire

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Gemini is Google's generateContent, at the Gemini API and at Vertex AI.
var Gemini = &Format{
	Name: "Gemini", paths: []string{":generateContent", ":streamGenerateContent"},
	readURL: readGeminiURL, readMember: readGeminiMember, readPart: readGeminiPart,
	framing: geminiEvents, request: geminiRequest, answer: geminiAnswer, failure: geminiFailure,
	events: func(r *Request, a *Answer) []event { return []event{{data: geminiAnswer(r, a).String()}} },
}

// geminiEvents is the stream for alt=sse. Clients recognise an error as bare JSON, with no data: prefix.
var geminiEvents = &framing{mediaType: serverSent.mediaType, read: readServerSent, write: func(e event, _ bool) string {
	if e.failed {
		return e.data + "\n\n"
	}
	return "data: " + e.data + "\r\n\r\n"
}}

// jsonArray is the stream without alt=sse.
var jsonArray = &framing{mediaType: "application/json", read: readValue, end: "]", write: func(e event, first bool) string {
	if first {
		return "[" + e.data
	}
	return ",\r\n" + e.data
}}

func readGeminiURL(r *Request, u *url.URL) {
	path := strings.TrimRight(u.Path, "/")
	r.Model = path[strings.LastIndex(path, "/")+1 : max(strings.LastIndex(path, ":"), strings.LastIndex(path, "/")+1)]
	r.Stream, r.framing = strings.HasSuffix(path, ":streamGenerateContent"), jsonArray
	if query := u.Query(); cmp.Or(query.Get("alt"), query.Get("$alt")) == "sse" {
		r.framing = geminiEvents
	}
}

// camel is a key in camelCase, as the API writes keys. The API also reads snake_case.
func camel(key string) string {
	for {
		before, after, found := strings.Cut(key, "_")
		if !found || after == "" {
			return key
		}
		key = before + string(unicode.ToUpper(rune(after[0]))) + after[1:]
	}
}

// member returns the value at a key in either spelling, and the key as spelled.
func member(value gjson.Result, name string) (_ gjson.Result, key string) {
	for key, found := range value.ForEach {
		if camel(key.Str) == name {
			return found, key.Str
		}
	}
	return gjson.Result{}, name
}

func at(value gjson.Result, names ...string) gjson.Result {
	for _, name := range names {
		value, _ = member(value, name)
	}
	return value
}

// eachOf visits a repeated field, which may also be given as one object.
func eachOf(field gjson.Result, visit func(gjson.Result)) {
	if field.IsObject() {
		visit(field)
	}
	each(field, visit)
}

func readGeminiMember(r *Request, key string, value gjson.Result) {
	switch camel(key) {
	case "systemInstruction":
		var instruction Request
		readContent(&instruction, value)
		for _, m := range instruction.Messages {
			r.instruct(m.parts)
		}
	case "cachedContent": // a cache holds the tools too
		r.Resumed = value.Str != ""
	case "tools":
		eachOf(value, func(entry gjson.Result) { readGeminiTools(r, entry) })
	case "toolConfig":
		if config := at(value, "functionCallingConfig"); strings.EqualFold(config.Get("mode").Str, "ANY") {
			r.Force = AnyTool
			if allowed := at(config, "allowedFunctionNames").Array(); len(allowed) == 1 {
				r.Force = allowed[0].Str
			}
		}
	case "generationConfig":
		r.Limit = int(at(value, "maxOutputTokens").Int())
		if at(value, "responseMimeType").Str == "application/json" {
			r.Output = &Output{Schema: cmp.Or(at(value, "responseJsonSchema").Raw, plainTypes.Replace(at(value, "responseSchema").Raw))}
		}
	case "contents":
		eachOf(value, func(content gjson.Result) { readContent(r, content) })
	}
}

// plainTypes turns the types of Google's own schemas into those of JSON Schema.
var plainTypes = strings.NewReplacer(`"OBJECT"`, `"object"`, `"ARRAY"`, `"array"`, `"STRING"`, `"string"`, `"INTEGER"`, `"integer"`,
	`"NUMBER"`, `"number"`, `"BOOLEAN"`, `"boolean"`, `"NULL"`, `"null"`)

func readGeminiTools(r *Request, entry gjson.Result) {
	for key, value := range entry.ForEach {
		switch kind := camel(key.Str); {
		case value.Type == gjson.Null:
		case kind == "functionDeclarations":
			eachOf(value, func(declaration gjson.Result) {
				if schema, key := member(declaration, "parametersJsonSchema"); schema.IsObject() {
					r.offer(declaration, "", key, false)
				} else if r.offer(declaration, "", "parameters", false); len(r.Tools) > 0 {
					tool := &r.Tools[len(r.Tools)-1]
					tool.Schema = plainTypes.Replace(tool.Schema)
				}
			})
		default:
			r.Unnamed = r.Unnamed || kind == "mcpServers" || kind == "computerUse"
			r.builtIn(kind)
		}
	}
}

func readContent(r *Request, content gjson.Result) {
	var texts []gjson.Result
	var calls []Call
	first := len(r.Messages)
	eachOf(content.Get("parts"), func(part gjson.Result) {
		for key, value := range part.ForEach {
			switch kind := camel(key.Str); {
			case kind == "text" && value.Str != "" && !part.Get("thought").Bool():
				texts = append(texts, value)
			case kind == "functionCall" && value.IsObject():
				calls = append(calls, geminiCall(value))
			case kind == "functionResponse" && value.IsObject():
				r.addResult(geminiResult(value))
			}
		}
	})
	r.sayBeside(first, cmp.Or(content.Get("role").Str, "user"), texts, calls...)
}

func geminiCall(call gjson.Result) Call {
	return Call{ID: call.Get("id").Str, Name: call.Get("name").Str, Args: jsonText(call.Get("args"))}
}

// resultKeys are the keys under which clients put a tool's result, since the API takes only an object.
var resultKeys = []string{"output", "result", "content", "response", "error"}

func geminiResult(item gjson.Result) Result {
	call, value := geminiCall(item), item.Get("response")
	res := Result{Call: call, Item: item, Failed: value.Get("error").Type != gjson.Null, content: "response", outer: "response", replace: replaceResponse}
	for value.IsObject() {
		var keys []string
		for key, inner := range value.ForEach {
			if key.Str == "isError" {
				res.Failed = res.Failed || inner.Bool()
			} else if inner.Type != gjson.Null && (key.Str != "name" || inner.Str != call.Name) {
				keys = append(keys, key.Str)
			}
		}
		if len(keys) != 1 || !slices.Contains(resultKeys, keys[0]) {
			break
		}
		value, res.content = value.Get(keys[0]), res.content+"."+keys[0]
	}
	res.isData = !value.IsArray() || value.Get("0.type").Str != "text" // otherwise the value is the content of an MCP result
	return res
}

func replaceResponse(item, text string, failed bool) string {
	return set(item, "response", geminiResponse(text, failed))
}

func geminiResponse(text string, failed bool) any {
	switch {
	case failed:
		return object{"error": text}
	case isObject(text):
		return rawObject(text)
	}
	return object{"output": text}
}

func readGeminiPart(r *Reader, part gjson.Result) {
	r.name(part.Get("responseId"), part.Get("modelVersion"))
	if usage := part.Get("usageMetadata"); usage.IsObject() {
		r.count(usage.Get("promptTokenCount").Int()+usage.Get("toolUsePromptTokenCount").Int(),
			usage.Get("candidatesTokenCount").Int()+usage.Get("thoughtsTokenCount").Int())
	}
	if reason := part.Get("promptFeedback.blockReason").Str; reason != "" {
		r.understood, r.Finished, r.Finish, r.Reason = true, true, Filtered, reason
	}
	each(part.Get("candidates"), func(candidate gjson.Result) {
		r.understood = true
		each(candidate.Get("content.parts"), func(part gjson.Result) { readCandidatePart(r, candidate.Get("index").Raw, part) })
		if queries := candidate.Get("groundingMetadata.webSearchQueries"); queries.IsArray() {
			r.ran("googleSearch", `{"queries":`+queries.Raw+`}`)
		}
		each(candidate.Get("urlContextMetadata.urlMetadata"), func(page gjson.Result) {
			r.ran("urlContext", object{"url": page.Get("retrievedUrl").Str}.String())
		})
		if reason := candidate.Get("finishReason").Str; reason != "" && reason != "FINISH_REASON_UNSPECIFIED" {
			r.Finished = true
			if r.stopped(reason); reason != "STOP" && r.Finish == Done {
				r.brokeOff(reason)
			}
		}
	})
}

func readCandidatePart(r *Reader, candidate string, part gjson.Result) {
	for key, value := range part.ForEach {
		switch kind := key.Str; {
		case kind == "text" && part.Get("thought").Bool():
			r.think(value.Str)
		case kind == "text":
			r.write(value.Str)
		case !value.IsObject():
		case kind == "functionCall":
			readFunctionCall(r, candidate, value)
		case kind == "executableCode":
			r.ran("codeExecution", value.Raw)
		case kind == "toolCall":
			r.ran(value.Get("toolType").Str, value.Get("args").Raw)
		case kind == "codeExecutionResult":
			r.returned(Returned{ID: "codeExecution", Text: value.Get("output").Str, Failed: value.Get("outcome").Str != "OUTCOME_OK"})
		case kind == "toolResponse":
			r.returned(Returned{ID: value.Get("toolType").Str, Text: value.Get("response").Raw})
		}
	}
}

// ran adds a call to one of Google's own tools, unless the stream has shown the call already.
func (r *Reader) ran(name, args string) {
	if call := (Call{ID: name, Name: name, Args: args, Hosted: true}); !slices.Contains(r.Calls, call) {
		*r.begin(name).call() = call
	}
}

// sjsonPath turns $.a[0]['b'] into .a.0.b.
var sjsonPath = strings.NewReplacer("['", ".", "']", "", "[", ".", "]", "")

// readFunctionCall reads a call, which is whole unless Vertex AI has been asked to stream the arguments.
func readFunctionCall(r *Reader, candidate string, value gjson.Result) {
	call, d := geminiCall(value), r.places[candidate]
	if d == nil || !d.open || call.Name != "" && call.Name != d.call().Name {
		d = r.begin(call.ID)
		r.places[candidate] = d
	}
	args := cmp.Or(call.Args, d.call().Args, "{}")
	each(value.Get("partialArgs"), func(piece gjson.Result) {
		path := strings.TrimPrefix(sjsonPath.Replace(strings.TrimPrefix(piece.Get("jsonPath").Str, "$")), ".")
		raw := cmp.Or(piece.Get("numberValue").Raw, piece.Get("boolValue").Raw, "null")
		if text, before := piece.Get("stringValue"), gjson.Get(args, path); text.Exists() || before.Type == gjson.String {
			raw = encode(before.Str + text.Str)
		}
		if edited, err := sjson.SetRaw(args, path, raw); err == nil {
			args = edited
		} else {
			r.garbled = true
		}
	})
	d.set(call.Name, args)
	d.open = value.Get("willContinue").Bool()
}

func geminiRequest(r *Request) (string, object) {
	config, path := object{}.with("maxOutputTokens", r.Limit), "/v1beta/models/"+url.PathEscape(strings.TrimPrefix(r.Model, "models/"))
	if r.Output != nil {
		if config["responseMimeType"] = "application/json"; r.Output.Schema != "" {
			config["responseJsonSchema"] = rawObject(r.Output.Schema)
		}
	}
	body := object{"contents": r.turns("model", "parts", geminiParts)}.with("generationConfig", config)
	if text := r.system(); text != "" {
		body["systemInstruction"] = object{"parts": []object{{"text": text}}}
	}
	if len(r.Tools) > 0 {
		body["tools"] = []object{{"functionDeclarations": lists.Map(r.Tools, func(t Tool) object { return t.define("parametersJsonSchema") })}}
	}
	body.with("toolConfig", r.forcing(
		object{"functionCallingConfig": object{"mode": "ANY"}},
		object{"functionCallingConfig": object{"mode": "ANY", "allowedFunctionNames": []string{r.Force}}},
	))
	if r.Stream {
		return path + ":streamGenerateContent?alt=sse", body
	}
	return path + ":generateContent", body
}

func geminiParts(m Message) []object {
	if res := m.Result; res != nil {
		return []object{{"functionResponse": object{"name": res.Call.Name, "response": geminiResponse(m.Text, res.Failed)}.with("id", res.Call.ID)}}
	}
	return m.blocks(object{"text": m.Text}, func(c Call) object {
		return object{"functionCall": object{"name": c.Name, "args": rawObject(c.Args)}.with("id", c.ID)}
	})
}

func geminiAnswer(_ *Request, a *Answer) object {
	var parts []object
	if a.Reasoning != "" {
		parts = append(parts, object{"text": a.Reasoning, "thought": true})
	}
	content := object{"role": "model", "parts": append(parts, geminiParts(a.Message())...)}
	return object{
		"responseId": a.ID, "modelVersion": a.Model,
		"candidates":    []object{{"index": 0, "content": content, "finishReason": a.finish("STOP", "STOP", "MAX_TOKENS", "SAFETY")}},
		"usageMetadata": object{"promptTokenCount": a.Usage.Input, "candidatesTokenCount": a.Usage.Output, "totalTokenCount": a.Usage.Input + a.Usage.Output},
	}
}

func geminiFailure(f *Failure) event {
	status := f.kind("INVALID_ARGUMENT", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "UNAVAILABLE")
	return event{data: object{"error": object{"code": f.status(), "message": f.Message, "status": status}}.String()}
}
