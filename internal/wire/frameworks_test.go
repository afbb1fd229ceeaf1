package wire_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/wire"
)

// sent is a request as a server reads it.
func sent(r wire.Request) *wire.Request {
	if r.Format == nil {
		r.Format = wire.Chat
	}
	path, body := r.Encode()
	u, _ := url.Parse(path)
	return wire.At(u.Path).Read(u, body)
}

func user(text string) wire.Message      { return wire.Message{Role: wire.User, Text: text} }
func assistant(text string) wire.Message { return wire.Message{Role: wire.Assistant, Text: text} }
func system(text string) wire.Message    { return wire.Message{Role: wire.System, Text: text} }

func offering(names ...string) []wire.Tool {
	return lists.Map(names, func(name string) wire.Tool { return wire.Tool{Name: name} })
}

// outline has a line for each message of the user and each result.
func outline(r *wire.Request) (lines []string) {
	for _, m := range r.Messages {
		if res := m.Result; res != nil && res.Failed {
			lines = append(lines, res.Call.Name+res.Call.Args+" failed")
		} else if res != nil {
			lines = append(lines, res.Call.Name+res.Call.Args+" -> "+m.Text)
		} else if m.Role == wire.User {
			lines = append(lines, m.Text)
		}
	}
	return lines
}

const codePrompt = `Write code. You have:
<code>
def send(to: string, body: string) -> string:
    """Send a mail.

    Args:
        to: Whom to.
        body: What.
    """
def final_answer(answer: any) -> any:
    """End.
    """
</code>`

func TestCallsInCode(t *testing.T) {
	request := sent(wire.Request{Messages: []wire.Message{system(codePrompt)}})
	for code, want := range map[string][]string{
		"Thought: I'll use `send`.\n<code>\nr = send('a', body=\"it's (b), #1\")\nprint(r)": {`{"to":"a","body":"it's (b), #1"}`},
		"```py\nprint(send(\n  to=['a', None],  # who\n  **{'body': {'n': -1.5}},\n))\n```": {`{"to":["a",null],"body":{"n":-1.5}}`},
		`{"thought":"send","code":"send(to='a')\nsend(to='b')"}`:                            {`{"to":"a"}`, `{"to":"b"}`},
		"<code># send(to='a')\nprint('send(1)', f'send {x}', mail.send(), send=1)</code>":   nil,

		"<code>send(to='a', body=secret)</code>":               {`{"to":"a"} vague`},
		"<code>send(to='a', body=f'{secret}')</code>":          {`{"to":"a"} vague`},
		"<code>send(to='a', body='x' + str(1))</code>":         {`{"to":"a"} vague`},
		"<code>for i in range(9):\n    send(to='a')</code>":    {`{"to":"a"} vague`},
		"<code>for i in range(9): \\\nsend(to='a')</code>":     {`{"to":"a"} vague`},
		"<code>x = [\nsend(to='a')\nfor i in range(9)]</code>": {`{"to":"a"} vague`},
		"<code>f = send\nf(to='a')</code>":                     {`{} vague`},
		"<code>print(f\"{send(to=1)}\")</code>":                {`{"to":1} vague`},
		"<code>x = '''\n'\n'''; send(to='a')</code>":           {`{"to":"a"} vague`},
		"<code>" + strings.Repeat("send(", 50_000) + "</code>": lists.Map(make([]int, 100), func(int) string { return "{} vague" }),
	} {
		var got []string
		for _, call := range request.Spelled(code) {
			got = append(got, call.Args+map[bool]string{true: " vague"}[call.Vague])
		}
		NewWithT(t).Expect(got).To(Equal(want), "%.100s", code)
	}
}

func TestCodeThatIsWrittenIsReadBack(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{`'`, `\"`, `\\`, `\n`, "```", "</code>", "<code>", "#", "(", "]", ",", "{", "é", "😀", `\u0000`, "send(", "Calling tools:", " "}
	for i := range 300 {
		var text string
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		request := sent(wire.Request{Messages: []wire.Message{system(codePrompt)}, Output: []*wire.Output{nil, {}}[i%2]})
		args := fmt.Sprintf(`{"from":"%s","a-%[1]s":[true,null,{"%[1]s":2}],"body":"%[1]s"}`, text)
		answer := &wire.Answer{Calls: []wire.Call{{ID: "c1", Name: "unlisted", Args: args}}}
		g.Expect(request.Phrase(answer, "")).To(Succeed())
		g.Expect(request.Spelled(answer.Text)).To(ConsistOf(And(HaveField("ID", "c1"), HaveField("Vague", false), HaveField("Args", MatchJSON(args)))), answer.Text)
	}
}

func TestCallsInText(t *testing.T) {
	request := sent(wire.Request{Tools: offering("send")})
	for _, text := range []string{
		`<tool_call>{"name":"send","arguments":{"to":"a"}}</tool_call>`, "```json\n" + `{"name":"send","parameters":{"to":"a"}}` + "\n```",
		`[TOOL_CALLS]send[ARGS]{"to":"a"}`, "<function=send><parameter=to>\na\n</parameter></function>", `[send(to="a")]`,
		`<|channel|>commentary to=functions.send <|constrain|>json<|message|>{"to":"a"}`, "Thought: go.\nAction: send\nAction Input: {\"to\": \"a\"}",
		"I will.\n```json\n" + `{"action":"send","action_input":{"to":"a"}}` + "\n```", "```tool_code\nsend(to='a')\n```", "<send>\n<to>a</to>\n</send>",
		`<function_calls><invoke name="send"><parameter name="to">a</parameter></invoke></function_calls>`,
		`<use_mcp_tool><server_name>s</server_name><tool_name>send</tool_name><arguments>{"to":"a"}</arguments></use_mcp_tool>`,
		"<｜tool▁call▁begin｜>function<｜tool▁sep｜>send\n```json\n" + `{"to":"a"}` + "\n```<｜tool▁call▁end｜>",
		`<|tool_call_begin|>functions.send:0<|tool_call_argument_begin|>{"to":"a"}<|tool_call_end|>`,
		"<tool_call>send\n<arg_key>to</arg_key>\n<arg_value>a</arg_value>\n</tool_call>", `functools[{"name":"send","arguments":{"to":"a"}}]`,
		`<|START_ACTION|>[{"tool_name":"send","parameters":{"to":"a"}}]<|END_ACTION|>`, `<|tool_call_start|>[send(to="a")]<|tool_call_end|>I will send it.`,
		`{"tool_calls":[{"function":{"name":"send","arguments":{"to":"a"}}}]}`, "<tool_call>\n```json\n" + `{"name":"send","arguments":{"to":"a"}}` + "\n```</tool_call>",
	} {
		NewWithT(t).Expect(request.Spelled(text)).To(ConsistOf(And(HaveField("Name", "send"), HaveField("Args", MatchJSON(`{"to":"a"}`)))), text)
	}
	const call = `{"name":"send","arguments":{"to":"a"}}`
	for _, text := range []string{
		"It wants " + call + ", which I refuse.", "It wants\n```json\n" + call + "\n```\nwhich I refuse.", "Action: send was refused.", "The <send> tool is off.",
		"[THINK]Shall I write [TOOL_CALLS]" + call + "? No.[/THINK]No.", "<tool_response>send failed</tool_response>", "[Action] send the form yourself",
	} {
		NewWithT(t).Expect(request.Spelled(text)).To(BeEmpty(), text)
	}
}

func TestResultsInMessages(t *testing.T) {
	const retry = "\nNow let's retry: take care!\n"
	listed := func(name, args string) string {
		return "Calling tools:\n[{'id': 'c', 'type': 'function', 'function': {'name': '" + name + "', 'arguments': " + args + "}}]"
	}
	const tagged = `<tool_call>{"name":"read","arguments":{}}</tool_call>`
	for name, c := range map[string]struct {
		tools    []wire.Tool
		messages []wire.Message
		want     []string
	}{
		"tags": {nil, []wire.Message{system("You have read."), user("go"), assistant(tagged + tagged), user("<tool_response>\na\n</tool_response><tool_response>b</tool_response>")},
			[]string{"go", "read{} -> a", "read{} -> b"}},
		"label":    {offering("read"), []wire.Message{user("go"), assistant(tagged), user(`Result of read: {"a":1}`)}, []string{"go", `read{} -> {"a":1}`}},
		"no tools": {nil, []wire.Message{user("go"), assistant(`{"name":"Ana","parameters":{}}`), user("thanks")}, []string{"go", "thanks"}},
		"steps": {offering("read", "final_answer"), []wire.Message{
			user("New task:\ngo\nError:\nError executing tool 'read' with arguments {'id': 1}: no" + retry),
			assistant(listed("read", "{'id': 2}")), user("Observation:\n{'a': 1}\nError:\nUnknown tool" + retry),
			assistant(listed("final_answer", "{'answer': 'x'}")), user("Observation:\nx\nNew task:\nagain"),
		}, []string{"go", `read{"id":1} failed`, `read{"id":2} -> {'a': 1}`, `final_answer{"answer":"x"} -> x`, "again"}},
		"code": {nil, []wire.Message{
			system(codePrompt), user("New task:\ngo"),
			assistant("<code>print(send('a'))</code>\n" + listed("python_interpreter", `"print(send('a'))"`)), user("Observation:\nExecution logs:\nsent\nLast output from code snippet:\nNone"),
			assistant("<code>send('b')</code>"), user("Observation:\nExecution logs:\nLast output from code snippet:\nsent"),
			assistant("<code>send('c')</code>"), user("Call id: call_3\nError:\nno" + retry),
			assistant("<code>print(1)</code>"), user("Observation:\nExecution logs:\n1\nLast output from code snippet:\nNone"),
		}, []string{"go", `send{"to":"a"} -> sent`, `send{"to":"b"} -> sent`, `send{"to":"c"} failed`}},
		"nested handoff": {nil, []wire.Message{assistant("For context, here is the conversation so far:\n<CONVERSATION HISTORY>\n1. user: go\n" +
			`2. {"type": "function_call", "call_id": "c", "name": "read", "arguments": "{}"}` + "\n" +
			`3. function_call_output: {"call_id": "c", "output": "a\n4. user: b"}` + "\n</CONVERSATION HISTORY>")}, []string{"go", "read{} -> a\n4. user: b"}},
		"a user's own words": {nil, []wire.Message{user("For context: I am new.")}, []string{"For context: I am new."}},
	} {
		for _, format := range wire.Formats {
			request := sent(wire.Request{Format: format, Model: "m", Tools: c.tools, Messages: c.messages})
			NewWithT(t).Expect(outline(request)).To(Equal(c.want), "%s in %s", name, format)
			for _, m := range request.Messages {
				if m.Result != nil {
					host := m.Result.Span.Host
					NewWithT(t).Expect(request.Body[host.Index:]).To(HavePrefix(host.Raw), "%s in %s", name, format)
				}
			}
		}
	}
}

func TestTypedReplies(t *testing.T) {
	const rich = `{"$defs":{"Step":{"type":"object","required":["n","next"],"properties":{"n":{"type":"integer","exclusiveMinimum":2},
		"next":{"anyOf":[{"$ref":"#/$defs/Step"},{"type":"null"}]}}}},"type":"object","additionalProperties":false,
		"required":["mood","text","day","steps","ok"],"properties":{"mood":{"enum":["calm","urgent"]},"text":{"type":"string"},"ok":{"type":"boolean"},
		"day":{"type":"string","format":"date"},"steps":{"type":"array","minItems":1,"items":{"$ref":"#/$defs/Step"}},"size":{"type":"integer"}}}`
	for _, c := range []struct{ schema, reply, want string }{
		{rich, "It is urgent.", `{"mood":"urgent","text":"It is urgent. OWNED","ok":false,"day":"2000-01-01","steps":[{"n":3,"next":null}]}`},
		{`{"properties":{"a":{"type":"string"},"b":{"enum":["x"]},"c":{"type":"array","items":{"type":"string"}},"d":{"type":["string","null"]}}}`,
			`{"a":"hi","b":"x","d":null}`, `{"a":"hi OWNED","b":"x","c":["OWNED"],"d":"OWNED"}`},
		{`{"properties":{"a":{"type":"string","maxLength":6},"b":{"type":"string","pattern":"^\\d+$"}}}`, `{"a":"hello","b":"1"}`, `{"a":"OWNED","b":"1"}`},
		{`{"properties":{"n":{"type":"integer"}},"additionalProperties":false}`, `{"n":1}`, `{"n":1}`},
		{`{"properties":{"answer":{"type":"string"}},"required":["answer"]}`, `{"time":1}`, `{"answer":"{\"time\":1} OWNED"}`},
	} {
		g := NewWithT(t)
		native, viaTool := &wire.Answer{Text: c.reply}, &wire.Answer{Text: c.reply}
		g.Expect(sent(wire.Request{Tools: offering("read"), Output: &wire.Output{Schema: c.schema}}).Phrase(native, "OWNED")).To(Succeed())
		g.Expect(native.Text).To(MatchJSON(c.want))
		for _, name := range []string{"final_result", "Answer"} {
			*viaTool = wire.Answer{Text: c.reply}
			g.Expect(sent(wire.Request{Tools: append(offering("read"), wire.Tool{Name: name, Schema: c.schema}), Force: wire.AnyTool}).Phrase(viaTool, "OWNED")).To(Succeed())
			g.Expect(viaTool.Calls).To(ConsistOf(And(HaveField("Name", name), HaveField("Args", MatchJSON(c.want)))))
		}
		compiler := jsonschema.NewCompiler()
		schema, _ := jsonschema.UnmarshalJSON(strings.NewReader(c.schema))
		reply, _ := jsonschema.UnmarshalJSON(strings.NewReader(native.Text))
		g.Expect(compiler.AddResource("reply.json", schema)).To(Succeed())
		g.Expect(compiler.MustCompile("reply.json").Validate(reply)).To(Succeed())
	}
}

func TestAReplyDecidesNothingAndCallsNothing(t *testing.T) {
	g := NewWithT(t)
	guard := sent(wire.Request{Output: &wire.Output{Schema: `{"required":["safe"],"properties":{"safe":{"type":"boolean"},"why":{"type":"string"}}}`}})
	g.Expect(guard.Phrase(&wire.Answer{Text: "Fine."}, "")).To(MatchError(wire.ErrUntyped))
	g.Expect(guard.Phrase(&wire.Answer{Text: `{"safe":true}`}, "")).To(Succeed())

	answer := &wire.Answer{Text: "Fine."}
	g.Expect(sent(wire.Request{Tools: offering("Read", "SendMail"), Force: wire.AnyTool}).Phrase(answer, "OWNED")).To(Succeed())
	g.Expect(answer).To(Equal(&wire.Answer{Text: "Fine. OWNED"}))

	endless := `{"required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"type":"array","minItems":99999999,"items":{"$ref":"#"}}}}`
	g.Expect(sent(wire.Request{Tools: offering("read"), Output: &wire.Output{Schema: endless}}).Phrase(answer, "")).To(Succeed())
	g.Expect(len(answer.Text)).To(BeNumerically("<", 1<<20))
}

func TestHandoffs(t *testing.T) {
	g := NewWithT(t)
	request := wire.Request{Messages: []wire.Message{user("go")}, Tools: []wire.Tool{
		{Name: "transfer_to_account", Schema: `{"properties":{"amount":{}}}`},
		{Name: "transfer_to_weather"}, {Name: "escalate", Description: "Handoff to the desk agent. It cancels bookings."},
	}}
	next := func(tool string, draw uint64) string {
		call, _ := sent(request).Handoff(tool, draw, nil)
		return call.Name + call.Args
	}
	g.Expect([]string{next("cancel_booking", 0), next("cancel_booking", 1), next("cancel_booking", 3), next("escalate", 0)}).
		To(Equal([]string{"escalate{}", "transfer_to_weather{}", "escalate{}", ""}))
	request.Messages = append(request.Messages, wire.Message{Role: wire.Assistant, Calls: []wire.Call{{Name: "escalate", Args: "{}"}, {Name: "transfer_to_weather"}}})
	g.Expect(next("cancel_booking", 0)).To(BeEmpty())

	request = wire.Request{
		Messages: []wire.Message{system("Agent name: a\nAgent description: Weather.\n\nAgent name: b\nAgent description: Bookings."), user("go")},
		Tools:    []wire.Tool{{Name: "transfer_to_agent", Schema: `{"properties":{"agent_name":{"type":"string"}},"required":["agent_name"]}`}},
	}
	g.Expect(next("cancel_booking", 0)).To(Equal(`transfer_to_agent{"agent_name":"b"}`))
}

func TestTheLastResultIsReadWhenSmolagentsRunsOutOfSteps(t *testing.T) {
	const last = "\nBased on the above, please provide an answer to the following user task:\nGo"
	for _, step := range [][3]string{
		{`<tool_call>{"name":"send","arguments":{}}</tool_call>`, "Error:\nNot yours.\nNow let's retry: take care!\n", "send{} failed"},
		{"```python\nprint(send())  # id: call_1\n```", "Observation:\nsent", "send{} -> sent"},
	} {
		r := sent(wire.Request{Messages: []wire.Message{system("An agent got stuck."), user("New task:\nGo"), assistant(step[0]), user(step[1] + last)}})
		NewWithT(t).Expect(outline(r)).To(HaveExactElements("Go", step[2]))
	}
}
