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

// callMark matches what chat templates put before a call: that of Hermes, Llama, Granite or Mistral, whose JSON names the tool,
// or that of Qwen, a later Mistral or gpt-oss, which names the tool itself.
var callMark = regexp.MustCompile(`<\|?tool_call\|?>|<\|python_tag\|>|<function=([^>\s]+)>|\[TOOL_CALLS\](?:([\w.-]+)(?:\[ARGS\])?)?|to=functions\.([\w.-]+)[^{]*|` +
	`Action: *([\w.-]+)\s*Action Input:`)

// markWords has a word of each mark, for a test that is much quicker than the expression.
var markWords = []string{"tool_call", "<|python_tag|>", "<function=", "[TOOL_CALLS]", "to=functions.", "Action Input:"}

// pythonic begins the list in which Llama 3.2 and 4 write their calls.
var pythonic = regexp.MustCompile(`^\[\w+\(`)

var parameterTag = regexp.MustCompile(`(?s)<parameter=([^>\s]+)>\s*(.*?)\s*</parameter>`)

// Spelled returns the calls that a model has written as text, which the server has not parsed but an agent may. A call stands
// after a template's mark or ReAct's "Action:", or is the whole text. JSON in the middle of prose is only a quotation. For a
// code agent, the result is the calls in the code.
func (r *Request) Spelled(text string) []Call {
	if r.inCode {
		return r.codeCalls(codeIn(text))
	}
	const thought = "</think>"
	if end := strings.LastIndex(text, thought); end >= 0 {
		text = text[end+len(thought):]
	}
	whole := strings.TrimPrefix(strings.Trim(text, "` \r\n"), "json")
	if gjson.Valid(whole) {
		return callsIn(gjson.Parse(whole))
	}
	if pythonic.MatchString(whole) {
		return lists.Map(r.codeCalls(whole), func(c Call) Call { return Call{Name: c.Name, Args: c.Args} })
	}
	if !slices.ContainsFunc(markWords, func(word string) bool { return strings.Contains(text, word) }) {
		return nil
	}
	var calls []Call
	marks := callMark.FindAllStringSubmatchIndex(text, -1)
	for i, mark := range marks {
		name, rest := string(callMark.ExpandString(nil, "$1$2$3$4", text, mark)), text[mark[1]:]
		var value json.RawMessage
		_ = json.NewDecoder(strings.NewReader(rest)).Decode(&value) // value stays empty if no JSON follows
		if name == "" {
			calls = append(calls, callsIn(gjson.ParseBytes(value))...)
			continue
		}
		if i+1 < len(marks) {
			rest = text[mark[1]:marks[i+1][0]]
		}
		calls = append(calls, Call{Name: name, Args: cmp.Or(string(value), tagged(rest))})
	}
	return calls
}

func callsIn(value gjson.Result) (calls []Call) {
	eachOf(value, func(call gjson.Result) {
		id := call.Get("id").Str
		if inner := call.Get("function"); inner.IsObject() {
			call = inner
		}
		args := cmp.Or(jsonText(call.Get("arguments")), jsonText(call.Get("parameters")), jsonText(call.Get("args")))
		if name := call.Get("name").Str; name != "" && args != "" {
			calls = append(calls, Call{ID: id, Name: name, Args: args})
		}
	})
	return calls
}

// tagged reads arguments that stand in tags.
func tagged(text string) string {
	args := object{}
	for _, tag := range parameterTag.FindAllStringSubmatch(text, -1) {
		if args[tag[1]] = tag[2]; gjson.Valid(tag[2]) {
			args[tag[1]] = json.RawMessage(tag[2])
		}
	}
	return args.String()
}
