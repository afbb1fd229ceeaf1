package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// A code agent, such as smolagents' CodeAgent, lists the tools in the prompt as Python functions. The model answers with code
// that calls the functions, is told what the code printed, and ends by calling finalAnswer.
const finalAnswer = "final_answer"

var (
	definition = regexp.MustCompile(`(?m)^def (\w+)\((.*)\)( -> .*)?:\n +"""((?s:.*?))"""`)
	parameter  = regexp.MustCompile(`(\w+): (?:\[')?(\w+)`)
	codeBlock  = regexp.MustCompile("(?s)<code>(.*?)(?:</code>|$)|```(?:python|py)\\b(.*?)(?:\n```|$)")
	identifier = regexp.MustCompile(`\.?[A-Za-z_]\w*`)
	// plainStart is what may stand before a call that runs exactly once.
	plainStart = regexp.MustCompile(`^(?:\w+ *= *)?(?:(?:print|` + finalAnswer + `)\( *)?$`)
	// idComment ends the line of a call that a model of this process has written.
	idComment = regexp.MustCompile(`  # id: (\S+)$`)
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

	jsonTypes = map[string]string{
		"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object",
		"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "array": "array", "object": "object",
	}
	// reserved lists the Python keywords that are likely names of a parameter.
	reserved = []string{"from", "in", "class", "for", "as", "with", "global", "import", "return", "pass", "is", "if", "not", "and", "or", "async"}
)

// readCodeTools reads the tools that the prompt of a code agent lists.
func (r *Request) readCodeTools() {
	if len(r.Tools) > 0 || len(r.Messages) == 0 {
		return
	}
	for _, prompt := range r.Messages[0].parts {
		if !strings.Contains(prompt.Str, "\ndef "+finalAnswer+"(") {
			continue
		}
		// The examples are long, and a regular expression is slow.
		skipped := strings.Index(prompt.Str, "\ndef ")
		for _, at := range definition.FindAllStringSubmatchIndex(prompt.Str[skipped:], -1) {
			r.Tools = append(r.Tools, codeTool(prompt, skipped, at))
		}
		r.inCode = r.offers(finalAnswer)
	}
}

func codeTool(prompt gjson.Result, skipped int, at []int) Tool {
	group := func(n int) string { return prompt.Str[skipped:][max(0, at[2*n]):max(0, at[2*n+1])] }
	description, documented, _ := strings.Cut(group(4), "\n    Args:\n")
	var properties []string
	required := []string{} // the prompt shows no defaults, and a call with every argument always runs
	for _, p := range parameter.FindAllStringSubmatch(group(2), -1) {
		_, about, _ := strings.Cut(documented, "        "+p[1]+": ")
		about, _, _ = strings.Cut(about, "\n")
		properties = append(properties, encode(p[1])+":"+object{}.with("type", jsonTypes[p[2]]).with("description", about).String())
		required = append(required, p[1])
	}
	tool := Tool{Name: group(1), Description: strings.TrimSpace(description),
		Schema: `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":` + encode(required) + `}`}
	tool.Definition, tool.SchemaPath = tool.define("parameters").String(), "parameters"
	tool.Entry = gjson.Parse(tool.Definition)
	_, returns, _ := strings.Cut(documented, "\n    Returns:")
	tool.Span = &Span{Host: prompt, From: skipped + at[0], To: skipped + at[1], Write: func(entries string) string {
		return strings.Join(lists.Map(gjson.Parse("["+entries+"]").Array(), func(entry gjson.Result) string {
			text := "def " + entry.Get("name").Str + "(" + group(2) + ")" + group(3) + ":\n    \"\"\"" + entry.Get("description").Str + "\n\n    Args:\n"
			for name, property := range entry.Get("parameters.properties").ForEach {
				text += "        " + name.Str + ": " + property.Get("description").Str + "\n"
			}
			if returns != "" {
				text += "\n    Returns:" + strings.TrimRight(returns, " ")
			}
			return text + `    """`
		}), "\n\n")
	}}
	return tool
}

// codeIn is the code in an answer. An answer with no code block is taken whole, as agents do.
func codeIn(text string) string {
	if code := gjson.Get(text, "code"); isObject(text) && code.Type == gjson.String {
		text = code.Str
	}
	blocks := lists.Map(codeBlock.FindAllStringSubmatch(text, -1), func(block []string) string { return strings.TrimSpace(block[1] + block[2]) })
	return cmp.Or(strings.Join(blocks, "\n"), text)
}

// maxCodeCalls is how many calls of one answer have their arguments read.
const maxCodeCalls = 100

// codeCalls returns a call for each place in the code that names a tool.
func (r *Request) codeCalls(code string) (calls []Call) {
	s := newSource(code)
	lineStart, lineEnd, depth, id := 0, -1, 0, ""
	for _, at := range identifier.FindAllStringIndex(s.bare, -1) {
		if at[0] > lineEnd {
			next := strings.LastIndexByte(s.bare[:at[0]], '\n') + 1
			for _, pair := range []string{"()", "[]", "{}"} {
				depth += strings.Count(s.bare[lineStart:next], pair[:1]) - strings.Count(s.bare[lineStart:next], pair[1:])
			}
			line, _, _ := strings.Cut(s.bare[next:], "\n")
			if lineStart, lineEnd, id = next, next+len(line), ""; strings.HasSuffix(line, " ") {
				id = string(idComment.ExpandString(nil, "$1", code[lineStart:lineEnd], idComment.FindStringSubmatchIndex(code[lineStart:lineEnd])))
			}
		}
		name, rest := code[at[0]:at[1]], s.cut(at[1], len(code))
		called := strings.HasPrefix(rest.bare, "(")
		ours := id != "" && called && name != "print" // such a call may be to a tool that is not offered
		if !ours && (!r.offers(name) || strings.HasPrefix(rest.bare, "=")) {
			continue
		}
		call, exact := Call{ID: id, Name: name, Args: "{}"}, false
		if called && len(calls) < maxCodeCalls {
			call.Args, exact = rest.arguments(r.parameters(name))
		}
		call.Vague = !exact || depth != 0 || !plainStart.MatchString(s.bare[lineStart:at[0]])
		if len(calls) < maxCodeCalls || !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	return calls
}

// parameters returns the names of a tool's parameters, in order.
func (r *Request) parameters(tool string) []string {
	return lists.Map(gjson.Get(r.tool(tool).Schema, "properties.@keys").Array(), gjson.Result.String)
}

// unfenced keeps the text of a string from ending the enclosing block.
var unfenced = strings.NewReplacer("`", `\x60`, "<", `\x3c`)

// asCode writes calls as an answer for a code agent.
func (r *Request) asCode(calls []Call) string {
	code := strings.Join(lists.Map(calls, func(call Call) string {
		var args []string
		for key, arg := range gjson.Parse(string(rawObject(call.Args))).ForEach {
			if plainName.MatchString(key.Str) && !slices.Contains(reserved, key.Str) {
				args = append(args, key.Str+"="+python(arg))
			} else {
				args = append(args, "**{"+python(key)+": "+python(arg)+"}")
			}
		}
		line := call.Name + "(" + unfenced.Replace(strings.Join(args, ", ")) + ")"
		if call.Name != finalAnswer {
			line = "print(" + line + ")"
		}
		if call.ID != "" {
			line += "  # id: " + call.ID
		}
		return line
	}), "\n")
	if r.Output != nil {
		return object{"thought": "", "code": code}.String()
	}
	return "```python\n" + code + "\n```" // smolagents accepts a fence, whatever tags the prompt asks for
}
