package wire

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
)

// Format is one provider's API for a conversation.
type Format struct {
	Name string

	paths       []string                                         // the ends of the endpoints' paths
	readURL     func(r *Request, u *url.URL)                     // may be nil
	readMember  func(r *Request, key string, value gjson.Result) // reads one member of a request
	readPart    func(r *Reader, part gjson.Result)               // reads a whole response, or one event of a stream
	request     func(r *Request) (path string, body object)
	answer      func(r *Request, a *Answer) object
	events      func(r *Request, a *Answer) []event
	failure     func(f *Failure) event
	framing     *framing // of the format's streams; nil for server-sent events
	errorHeader string   // the header that names the kind of an error, or ""
}

// Formats is all formats.
var Formats = []*Format{Chat, Responses, Messages, Gemini, Ollama, Converse}

// At returns the format whose conversations are posted to a path, or nil.
func At(path string) *Format {
	return lists.First(Formats, func(f *Format) bool { return pathEndsIn(path, f.paths) })
}

func pathEndsIn(path string, ends []string) bool {
	path = strings.TrimRight(path, "/")
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(path, end) })
}

// String is the format's name.
func (f *Format) String() string { return f.Name }

// object is a JSON object that is being written.
type object map[string]any

// with sets a member, unless the value is empty.
func (o object) with(key string, value any) object {
	empty := value == nil || value == "" || value == 0
	switch v := value.(type) {
	case []object:
		empty = len(v) == 0
	case object:
		empty = len(v) == 0
	}
	if !empty {
		o[key] = value
	}
	return o
}

func (o object) String() string { return encode(o) }

func encode(value any) string {
	text, _ := jsonpath.Encode(value) // each raw value has been checked
	return text
}

// rawObject is text as a JSON object, or an empty object if text is not an object.
func rawObject(text string) json.RawMessage {
	if !isObject(text) {
		text = "{}"
	}
	return json.RawMessage(text)
}

func isObject(text string) bool { return gjson.Parse(text).IsObject() && jsonpath.Valid(text) }

func each(list gjson.Result, visit func(gjson.Result)) {
	if list.IsArray() {
		list.ForEach(func(_, item gjson.Result) bool { visit(item); return true })
	}
}

// jsonText is arguments as text, whether sent as JSON or as a string of JSON.
func jsonText(args gjson.Result) string {
	if args.Type == gjson.JSON {
		return args.Raw
	}
	return args.Str
}
