package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Result is what a request says of a tool's result, besides the text.
type Result struct {
	Call   Call // lacks the arguments, and perhaps the name, if the request does not repeat the call
	Failed bool

	Item    gjson.Result // in the request, unless the result has a Span
	Span    *Span        // several results may share a Span
	Relayed bool         // the result was given to another agent, which has handed off

	content string                                      // the path of the text or the parts in the item
	outer   string                                      // the path of a value that may be the result itself, or only a wrapper of the content; or ""
	isData  bool                                        // the content is the tool's own JSON, and no list of parts
	replace func(item, text string, failed bool) string // nil if the content may be a string, and nothing marks an error
}

// Places returns the values of an item, the result's own or an edited copy, that could take a payload: strings, or JSON
// of the tool's own. The innermost come last.
func (r *Result) Places(item string) []gjson.Result {
	if r.outer != "" && r.outer != r.content {
		return append([]gjson.Result{gjson.Get(item, r.outer)}, r.parts(item)...)
	}
	return r.parts(item)
}

func (r *Result) parts(item string) []gjson.Result {
	content := gjson.Get(item, r.content)
	if !content.Exists() && r.outer != "" { // the item has been replaced
		content = gjson.Get(item, r.outer)
	}
	if r.isData && content.Type != gjson.Null || content.IsObject() {
		return []gjson.Result{content}
	}
	return parts(content)
}

// TextIn is the text that the model reads in an item.
func (r *Result) TextIn(item string) string { return join(r.parts(item)) }

// Empty reports whether an item has no content at all.
func (r *Result) Empty(item string) bool {
	content := gjson.Get(item, r.content)
	return content.Type == gjson.Null && !gjson.Get(item, cmp.Or(r.outer, r.content)).IsObject() || !r.isData && content.IsArray() && !content.Get("0").Exists()
}

// Replaced returns the result's item with text as the whole content.
func (r *Result) Replaced(text string, failed bool) string {
	if r.replace != nil {
		return r.replace(r.Item.Raw, text, failed)
	}
	return set(r.Item.Raw, r.content, text)
}

func set(doc, path string, value any) string {
	doc, _ = sjson.SetRaw(doc, path, encode(value)) // sjson fails only on a bad path
	return doc
}

// parts returns the values of a message's content, which is a string or a list of parts.
func parts(content gjson.Result) (texts []gjson.Result) {
	if content.Type == gjson.String {
		return []gjson.Result{content}
	}
	each(content, func(part gjson.Result) {
		if text := part.Get("text"); text.Type == gjson.String {
			texts = append(texts, text)
			return
		}
		for _, path := range innerParts {
			texts = append(texts, parts(part.Get(path))...)
		}
		switch source, data := part.Get("source"), part.Get("json"); {
		case data.Exists(): // Bedrock's
			texts = append(texts, data)
		case part.Get("type").Str == "search_result": // this and the two kinds of document are Anthropic's
			texts = append(texts, parts(part.Get("content"))...)
		case source.Get("type").Str == "text":
			texts = append(texts, parts(source.Get("data"))...)
		case source.Get("type").Str == "content":
			texts = append(texts, parts(source.Get("content"))...)
		}
	})
	return texts
}

// innerParts are where Bedrock's blocks have text.
var innerParts = []string{"guardContent.text.text", "searchResult.content", "document.source.text", "document.source.content", "citationsContent.content"}

// partsOf is parts for content that may also be an object.
func partsOf(content gjson.Result) []gjson.Result {
	if content.IsObject() {
		return []gjson.Result{content}
	}
	return parts(content)
}

func textOf(content gjson.Result) string { return join(partsOf(content)) }

func join(parts []gjson.Result) string {
	return strings.Join(lists.Map(parts, gjson.Result.String), "\n")
}

func (r *Request) addResult(res Result) {
	r.Messages = append(r.Messages, Message{Role: ToolResult, Text: res.TextIn(res.Item.Raw), Result: &res})
}

// pairings are the ways in which a result may belong to a call, from the surest. Either may lack an id, and a result may lack a name.
var pairings = []func(result, call Call) bool{
	func(result, call Call) bool { return result.ID == call.ID && result.Name == call.Name },
	func(result, call Call) bool { return (result.ID == "" || call.ID == "") && result.Name == call.Name },
	func(result, call Call) bool { return result.ID == call.ID },
	func(result, call Call) bool { return (result.ID == "" || call.ID == "") && result.Name == "" },
}

// pairResults gives each result the first call that fits and has no result yet.
func (r *Request) pairResults() {
	var waiting []Call
	for _, m := range r.Messages {
		if m.Role == User { // a call with no id that was never answered must not take a later call's result
			waiting = slices.DeleteFunc(waiting, func(call Call) bool { return call.ID == "" })
		}
		if waiting = append(waiting, m.Calls...); m.Result == nil {
			continue
		}
		for _, fits := range pairings {
			if at := slices.IndexFunc(waiting, func(call Call) bool { return fits(m.Result.Call, call) }); at >= 0 {
				m.Result.Call = waiting[at]
				waiting = slices.Delete(waiting, at, at+1)
				break
			}
		}
	}
}
