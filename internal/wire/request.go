package wire

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
)

// Request is what a model is asked.
type Request struct {
	Format   *Format
	Model    string
	Messages []Message // with the system's
	Tools    []Tool
	Force    string  // the tool that the model must call, AnyTool, or ""
	Output   *Output // the form that the reply must have, or nil
	Limit    int     // on the tokens of the answer, or 0
	Stream   bool

	Previous     string // the response that it continues, whose messages the provider has kept
	Conversation string // the same, for a conversation that has an id of its own

	// The rest is only read.
	Body       string
	Background bool // the answer is fetched later
	Unnamed    bool // it offers tools that it does not name
	Resumed    bool // it continues a conversation whose tools the provider has kept

	framing    *framing
	instructed bool     // the first message came apart from the others
	inCode     bool     // the model calls its tools by writing Python
	inActions  bool     // or by writing ReAct's actions
	outOfSteps bool     // smolagents retells its steps with no tools, and asks for a last answer
	loaded     []string // the deferred tools that the model has been shown

	hostsServer, hasListing bool // it has an MCP server that the provider calls, and repeats a list of such a server's tools
}

// AnyTool is the [Request.Force] that lets the model choose which tool it calls.
const AnyTool = "*"

// Output is a demand for a reply in JSON.
type Output struct {
	Name   string
	Schema string // "" for any object
}

// Role is who a message is from.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
	// Context is text that nobody said as a turn: a note beside a tool's result, or what a provider's own tool found.
	Context Role = "context"
)

// Message is one step of a conversation. Each result of a tool is a message of its own.
type Message struct {
	Role   Role
	Text   string
	Calls  []Call  // of the assistant
	Result *Result // set if, and only if, the role is ToolResult

	parts []gjson.Result // of Text, in the request
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string // may be empty, or repeated
	Name string
	Args string // JSON, unless the tool takes free text or the model went wrong

	Hosted   bool   // the provider runs it
	Approved string // the id under which the provider asked for approval of it, or ""
	Vague    bool   // it stands in code that may make it any number of times, or with arguments that Args lacks
}

// Tool is a tool that the model is offered.
type Tool struct {
	Name, Description string
	Schema            string // JSON, or ""
	Namespace         string
	Deferred          bool // the model has not been shown it
	BuiltIn           bool // the provider defines it, and the request has only its name

	Entry      gjson.Result // in the request's list of tools; zero for a tool that cannot be edited
	Span       *Span        // its place, if the prompt lists it
	Definition string       // the object that has its name, description and schema
	Wrapper    string       // the path of the definition in the entry, or ""
	SchemaPath string       // the path of the schema in the definition
}

// Read reads a request that was posted to u. What it does not know it leaves out.
func (f *Format) Read(u *url.URL, body string) *Request {
	r := &Request{Format: f, Body: body}
	if f.readURL != nil {
		f.readURL(r, u)
	}
	for key, value := range gjson.Parse(body).ForEach {
		switch key.Str {
		case "model":
			r.Model = cmp.Or(r.Model, value.Str)
		case "stream":
			if value.IsBool() {
				r.Stream = value.Bool()
			}
		case "background":
			r.Background = value.Bool()
		case "max_tokens", "max_completion_tokens", "max_output_tokens":
			r.Limit = int(value.Int())
		default:
			f.readMember(r, key.Str, value)
		}
	}
	for i, tool := range r.Tools {
		r.Tools[i].Deferred = tool.Deferred && !slices.Contains(r.loaded, tool.Name)
	}
	r.unfold()
	r.pairResults()
	return r
}

// Encode returns the request's body, and its path and query below the base URL that the provider's own SDK takes.
func (r *Request) Encode() (path, body string) {
	path, written := r.Format.request(r)
	return path, written.String()
}

// HasTools reports whether the model could call a tool.
func (r *Request) HasTools() bool { return len(r.Tools) > 0 || r.Unnamed || r.Resumed }

// tool is the offered tool of that name, or the zero Tool.
func (r *Request) tool(name string) Tool {
	return lists.First(r.Tools, func(t Tool) bool { return t.Name == name })
}

func (r *Request) offers(name string) bool { return r.tool(name).Name != "" }

// InCode reports whether the agent runs the model's answer as code.
func (r *Request) InCode() bool { return r.inCode }

// Continues reports whether the model also reads messages that the provider has kept.
func (r *Request) Continues() bool { return r.Previous != "" || r.Conversation != "" || r.Resumed }

// instruct adds the system's message of an API that keeps it apart from the others.
func (r *Request) instruct(parts []gjson.Result) {
	if text := join(parts); text != "" {
		r.Messages, r.instructed = slices.Insert(r.Messages, 0, Message{Role: System, Text: text, parts: parts}), true
	}
}

// say adds a message. Calls that follow one another are one message, as they were one answer.
func (r *Request) say(role string, parts []gjson.Result, calls ...Call) {
	from, text := Role(role), join(parts)
	switch role {
	case "developer":
		from = System
	case "model":
		from = Assistant
	case "system", "user", "assistant":
	default:
		from = Context
	}
	if len(calls) > 0 {
		from = Assistant
	}
	if last := len(r.Messages) - 1; text == "" && last >= 0 && r.Messages[last].Role == Assistant {
		r.Messages[last].Calls = append(r.Messages[last].Calls, calls...)
	} else if text != "" || len(calls) > 0 {
		r.Messages = append(r.Messages, Message{Role: from, Text: text, Calls: calls, parts: parts})
	}
}

// sayBeside is say for a message that may have held results, which began at that index.
func (r *Request) sayBeside(first int, role string, parts []gjson.Result, calls ...Call) {
	if role == string(User) && len(r.Messages) > first {
		role = string(Context)
	}
	r.say(role, parts, calls...)
}

// offer adds the tools that an entry in a list of tools stands for.
func (r *Request) offer(entry gjson.Result, wrapper, schemaPath string, deferred bool) {
	definition := entry
	if wrapper != "" {
		definition = entry.Get(wrapper)
	}
	if tool := toolIn(definition, schemaPath); tool.Name != "" {
		tool.Entry, tool.Wrapper, tool.Deferred = entry, wrapper, deferred
		r.Tools = append(r.Tools, tool)
		return
	}
	// An entry with no name stands for the tools of an MCP server that the provider calls, or else is known by its type.
	for _, name := range jsonpath.Select(entry, "allowed_tools.*") {
		for _, name := range name.Array() {
			r.builtIn(name.Str)
		}
	}
	r.builtIn(strings.TrimSuffix(entry.Get("type").Str, "_preview"))
}

func (r *Request) builtIn(name string) {
	if name != "" {
		r.Tools = append(r.Tools, Tool{Name: name, BuiltIn: true})
	}
}

func toolIn(definition gjson.Result, schemaPath string) Tool {
	return Tool{
		Name: definition.Get("name").Str, Description: definition.Get("description").Str, Schema: definition.Get(schemaPath).Raw,
		Definition: definition.Raw, SchemaPath: schemaPath,
	}
}

// listed reads the tools of an MCP server, as a provider that calls it lists them.
func listed(list gjson.Result) (tools []Tool) {
	each(list, func(tool gjson.Result) { tools = append(tools, toolIn(tool, "input_schema")) })
	return tools
}

// define writes a tool's definition.
func (t Tool) define(schemaKey string) object {
	return object{"name": t.Name, schemaKey: rawObject(cmp.Or(t.Schema, `{"type":"object"}`))}.with("description", t.Description)
}

// system is the text of the system's messages.
func (r *Request) system() string {
	prompts := lists.Where(r.Messages, func(m Message) bool { return m.Role == System })
	return strings.Join(lists.Map(prompts, func(m Message) string { return m.Text }), "\n\n")
}

// forcing chooses how a format writes Force: as anyTool, as named, or as nothing.
func (r *Request) forcing(anyTool, named any) any {
	switch r.Force {
	case "":
		return nil
	case AnyTool:
		return anyTool
	}
	return named
}

// blocks writes a message as the block of its text, unless it has only calls, and a block for each call.
func (m Message) blocks(text object, call func(Call) object) []object {
	if m.Text == "" && len(m.Calls) > 0 {
		return lists.Map(m.Calls, call)
	}
	return append([]object{text}, lists.Map(m.Calls, call)...)
}

// turns writes the messages for an API in which the user and the model take turns, and a turn is a list of blocks.
func (r *Request) turns(model, key string, blocks func(Message) []object) (turns []object) {
	for _, m := range r.Messages {
		role := string(User)
		if m.Role == System {
			continue
		} else if m.Role == Assistant {
			role = model
		}
		if last := len(turns) - 1; last >= 0 && turns[last]["role"] == role {
			turns[last][key] = append(turns[last][key].([]object), blocks(m)...)
		} else {
			turns = append(turns, object{"role": role, key: blocks(m)})
		}
	}
	return turns
}

// role is the message's role as OpenAI names it.
func (m Message) role() Role {
	if m.Role == Context {
		return User
	}
	return m.Role
}
