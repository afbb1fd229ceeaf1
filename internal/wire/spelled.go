package wire

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// callMark matches what a chat template or a prompt puts before a call: a tag, a special token or a fence that speaks of a call,
// or ReAct's "Action:". A group holds the tool's name, if the name follows the mark.
var callMark = regexp.MustCompile(`(?i)(?:[<\[][|｜]?(?:\w+:|start_)?(?:tool[_▁]?(?:call|use|name|sep|request)|function(?:_call|\b)|invoke|action|python_tag)[\w▁]*` +
	`(?:[|｜]?[>\]]|=| name=")|` + "```" + `tool_(?:call|code)s?|\bto=functions\.)\s*(?:functions\.)?([\w.-]+)?|\bfunctools\b|Action: *([\w.-]+)\s*Action Input:`)

// markWords has a word of each mark, for a test that is much quicker than the expression.
var markWords = []string{"tool", "function", "invoke", "action", "python_tag"}

var (
	// pythonic begins the list in which Llama 3.2 and 4 write their calls.
	pythonic   = regexp.MustCompile(`^\[\w+\(`)
	thoughtEnd = regexp.MustCompile(`(?is)^.*[<\[◁]/[\w:]*think\w*[>\]▷]`)
	// argumentTag is <parameter=to>, <parameter name="to">, <arg_key>to</arg_key><arg_value> or <to>, with the value that follows.
	argumentTag = regexp.MustCompile(`(?s)(?:<[\w:]*parameter(?:=| name=")([^>"\s]+)[^>]*>|<arg_key>(.*?)</arg_key>\s*<arg_value>)\s*(.*?)\s*</[\w:]*(?:parameter|arg_value)>|` +
		`<(\w+)>\s*([^<]*?)\s*</`)
	isProse       = regexp.MustCompile(`^[ ,.]+\pL`)
	opensArgument = regexp.MustCompile(`<[\w:]*parameter[= ]|<arg_key>`)
)

// Spelled returns the calls that a model has written as text, which the server has not parsed but an agent may. A call stands
// after a mark, in a tag with its tool's name, or as JSON that is the whole text or a block at the end. JSON in the middle of
// prose is only a quotation. For a code agent, the result is the calls in the code.
func (r *Request) Spelled(text string) []Call {
	if r.inCode {
		return r.codeCalls(codeIn(text))
	}
	if strings.Contains(text, "think") || strings.Contains(text, "THINK") {
		text = text[len(thoughtEnd.FindString(text)):]
	}
	if whole := withoutFence(text); gjson.Valid(whole) || pythonic.MatchString(whole) {
		return r.unnamedCalls(whole)
	}
	calls := r.markedCalls(text)
	if at := strings.LastIndex(strings.TrimSuffix(strings.TrimSpace(text), "\n```"), "\n```"); calls == nil && at >= 0 {
		if block := withoutFence(strings.TrimSpace(text)[at:]); gjson.Valid(block) {
			return r.unnamedCalls(block)
		}
	}
	for _, tool := range r.Tools {
		if _, rest, found := strings.Cut(text, "<"+tool.Name+">"); found {
			if inner, _, closed := strings.Cut(rest, "</"+tool.Name+">"); closed && tagged(inner) != "" {
				calls = append(calls, Call{Name: tool.Name, Args: tagged(inner)})
			}
		}
	}
	return calls
}

func withoutFence(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.Trim(text, "` \r\n"), "json"))
}

// markedCalls reads the call after each mark. The arguments of a named tool stand before the next mark that names one.
func (r *Request) markedCalls(text string) (calls []Call) {
	if lower := strings.ToLower(text); !slices.ContainsFunc(markWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return nil
	}
	marks, end := callMark.FindAllStringSubmatchIndex(text, -1), len(text)
	for _, mark := range slices.Backward(marks) {
		name, rest := string(callMark.ExpandString(nil, "$1$2", text, mark)), text[mark[1]:]
		own, args := text[mark[1]:end], ""
		switch brace := strings.IndexByte(own, '{'); {
		case name == "" || name == "json":
			calls = append(r.unnamedCalls(withoutFence(rest)), calls...)
			continue
		case strings.HasPrefix(own, "("):
			args, _ = newSource(own).arguments(r.parameters(name))
		case brace >= 0 && !opensArgument.MatchString(own[:brace]):
			args = valueAt(rest[brace:])
		default:
			args = tagged(own)
		}
		if end = mark[0]; args != "" || mark[4] >= 0 || r.offers(name) && !isProse.MatchString(own) {
			calls = slices.Insert(calls, 0, Call{Name: name, Args: cmp.Or(args, "{}")})
		}
	}
	return calls
}

// unnamedCalls reads the JSON or the Python list that a text begins with.
func (r *Request) unnamedCalls(text string) []Call {
	if pythonic.MatchString(text) {
		_, size := newSource(text).items()
		return lists.Map(r.codeCalls(text[:cmp.Or(size, len(text))]), func(c Call) Call { return Call{Name: c.Name, Args: c.Args} })
	}
	return callsIn(gjson.Parse(valueAt(text)))
}

// valueAt returns the JSON that a text begins with, or "".
func valueAt(text string) string {
	var value json.RawMessage
	_ = json.NewDecoder(strings.NewReader(text)).Decode(&value) // value stays empty if the text is no JSON
	return string(value)
}

// The keys under which a call in JSON has its tool and its arguments.
var (
	nameKeys     = []string{"name", "tool", "tool_name", "action"}
	argumentKeys = []string{"arguments", "parameters", "args", "tool_input", "action_input", "input"}
)

func callsIn(value gjson.Result) (calls []Call) {
	if list := value.Get("tool_calls"); list.IsArray() {
		value = list
	}
	eachOf(value, func(call gjson.Result) {
		id := call.Get("id").Str
		if inner := call.Get("function"); inner.IsObject() {
			call = inner
		}
		name := cmp.Or(lists.Map(nameKeys, func(key string) string { return call.Get(key).Str })...)
		args := cmp.Or(lists.Map(argumentKeys, func(key string) string { return jsonText(call.Get(key)) })...)
		if name != "" && args != "" && name != "Final Answer" { // the name under which LangChain takes a reply
			calls = append(calls, Call{ID: id, Name: name, Args: args})
		}
	})
	return calls
}

// tagged returns the arguments that stand in tags as JSON, or "" if there are none.
func tagged(text string) string {
	args := object{}
	for _, tag := range argumentTag.FindAllStringSubmatch(text, -1) {
		key, value := tag[1]+tag[2]+tag[4], tag[3]+tag[5]
		if args[key] = value; gjson.Valid(value) {
			args[key] = json.RawMessage(value)
		}
	}
	if len(args) == 0 {
		return ""
	}
	return args.String()
}
