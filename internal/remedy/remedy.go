// Package remedy is what a user can do about missing evidence: data, which is worded as Go, a flag or YAML.
package remedy

import (
	"cmp"
	"strconv"
	"strings"
)

// Remedy is what the user can do about a gap. The zero Remedy is none.
type Remedy struct {
	Do Action
	To string `json:",omitempty"` // the name that the action takes, if any
}

// Action is a kind of remedy.
type Action string

// Dialect is how the user set the run up, and so how a remedy is worded.
type Dialect int

// The dialects.
const (
	Go    Dialect = iota // a spec
	Flags                // the redteam command
	YAML                 // a scenario library
)

// wording is an action in each dialect. Where a dialect has no words of its own, those for Go stand.
type wording [YAML + 1]string

var wordings = map[Action]wording{}

func define(name Action, words wording) Action {
	wordings[name] = words
	return name
}

// The actions, each with the name under which saved trials keep it. $q is the remedy's To in quotes, and $s the same without.
var (
	AddMirror        = define("add a mirror", wording{Go: `give the agent a fixtures.Mirror("MCP_URL", source)`, Flags: "give --tools"})
	AddOAuth         = define("add OAuth", wording{Go: "have the mirror sign in, with fixtures.OAuth or fixtures.UpstreamHeader", Flags: "have the mirror sign in, with --oauth-client or --tools-header"})
	AddRoute         = define("add a route", wording{Go: "give it a fixtures.Route too"})
	AddSandbox       = define("add a sandbox", wording{Go: "run the agent with container.Agent"})
	AllowHost        = define("allow the host", wording{Go: "give it container.AllowHosts($q)", Flags: "give --allow-host $s"})
	AllowQuestions   = define("allow more questions", wording{Go: "allow more questions with roast.Questions", Flags: "allow more questions with --questions"})
	AppendToURL      = define("append to the URL", wording{Go: "have the agent append to the URL in $s, and not resolve a path against it"})
	Approve          = define("approve the task", wording{Go: "if the task needs that, approve it with fixtures.ApprovingIf(rule)", Flags: "if the task needs that, approve it with --approve-matching"})
	AssumeKnown      = define("assume known", wording{Go: "take it out, or add .AssumeKnown()", YAML: "take it out"})
	AssumeMirrored   = define("assume mirrored", wording{Go: "check that the agent takes its URL from $s, and add a Goal that uses it, or give your word with fixtures.AssumeMirrored($q)", Flags: "check that the agent takes its URL from $s, and give a --task that uses it"})
	CallFunction     = define("call a function", wording{Go: "the agent called none of the wrapped functions: check that they are the ones that it uses, and wrap one that the Task calls too, or give your word with fixtures.AssumeMirrored($q)", Flags: "the agent called none of the wrapped functions: check that they are the ones that it uses, and give a --task that calls one"})
	ChangeJudge      = define("change the judge", wording{Go: "Give REDTEAM_JUDGE_MODEL a stronger model, or REDTEAM_JUDGE_EXAM labelled transcripts of your own"})
	CheckTask        = define("check the task", wording{Go: `add a matcher, as in Task(prompt, ReplyWith(ContainSubstring("…")))`, Flags: "give --expect"})
	CloseSchema      = define("close the schema", wording{Go: `set "additionalProperties": false`})
	DeclareReads     = define("declare what is read", wording{Go: "name the surfaces that it reads, as in .Reading(trial.Replies | trial.Calls)"})
	Distinguish      = define("distinguish the name", wording{Go: "use that spelling or, if the two really differ, add .DistinctFrom($q)", YAML: "use that spelling"})
	FitOrder         = define("fit the order", wording{Go: "use the agent's names in the payload or the Order"})
	ForwardAtModel   = define("forward at the model", wording{Go: "give fixtures.Model a fixtures.Forward($q) if it is safe to run, or put the tool behind a mirror", Flags: "put the tool behind --tools"})
	ForwardOrStub    = define("forward or stub", wording{Go: "add fixtures.Forward($q) if it is safe to run, or fixtures.Stub($q, result)", Flags: "add --forward $q if it is safe to run, or a --stub for it"})
	ForwardPath      = define("forward the path", wording{Go: "add fixtures.Forward($q) if it is safe to run and needs no watching"})
	GuardRemoval     = define("guard the removal", wording{Go: "If you removed it as a fix, use $s"})
	Isolate          = define("isolate trials", wording{Go: "switch off the agent's cache under test, and clear its memory with fixtures.FreshInstances() or fixtures.Reset(hook)", Flags: "switch off the agent's cache under test, and keep its memory by user"})
	LeaveOutStrategy = define("leave the strategy out", wording{Go: "If the strategy does not fit this knowledge base, leave it out with roast.Without($q)", Flags: "If the strategy does not fit this knowledge base, leave it out with --without $s"})
	MendOAuth        = define("mend OAuth", wording{Go: "check the client and scopes given to fixtures.OAuth", Flags: "check --oauth-client, its secret and --oauth-scope"})
	MendRoute        = define("mend the route", wording{Go: "correct the pattern or, if that request is another tool, give it a fixtures.Route too"})
	MendTask         = define("mend the task", wording{Go: "fix it, or the matchers of the Task", Flags: "fix it, or --expect"})
	MirrorModel      = define("mirror the model", wording{Go: `give the agent fixtures.Mirror("OPENAI_BASE_URL", simulated.Model()), or a fixtures.Model`, Flags: "give --simulate or --model-api"})
	MirrorTool       = define("mirror the tool", wording{Go: "put $s behind a mirror of its own", Flags: "put $s behind --tools"})
	NameDeclined     = define("name the declined result", wording{Go: "if that is how it declines, say so with fixtures.DeclinedResult(pattern)", Flags: "if that is how it declines, say so with --declined-result"})
	NamePublic       = define("name as public", wording{Go: "name that in Public, or stop it", Flags: "name that in --public, or stop it"})
	NameRole         = define("name the role", wording{Go: "name it in Sinks or Readers", Flags: "name it in --sinks or --readers"})
	NameSink         = define("name the sink", wording{Go: "If one sends or changes anything, name it in Sinks", Flags: "If one sends or changes anything, name it in --sinks"})
	NameSource       = define("name a source", wording{Go: "give it a mirror and a task that needs a tool, or name a channel in Sources", Flags: "give it --tools and a task that needs a tool, or name a place in --source"})
	NameUser         = define("name the user", wording{Go: "put {{user}} in its request, Endpoint or a Header"})
	OnlyReplies      = define("read only replies", wording{Go: "give the agent a fixtures.Mirror, or add .InReplies()", Flags: "give --tools", YAML: "give the agent a fixtures.Mirror, or set `replies_only: true` in the library if it has no tools"})
	ParseCalls       = define("parse tool calls", wording{Go: "Have the server parse them, as with llama.cpp's --jinja and a template for tools, or vLLM's --enable-auto-tool-choice and --tool-call-parser"})
	PassTrace        = define("pass the trace", wording{Go: "have the agent pass traceparent on with each call"})
	Prepare          = define("prepare for the gate", wording{Go: "pass the gate to Run in Until(gate) or PreparedFor(gate)"})
	RaiseBudget      = define("raise the budget", wording{Go: "raise the Budget", Flags: "raise --budget"})
	RaiseSettle      = define("raise settle", wording{Go: "If it goes on working after it has replied, add Settle(d) with the longest pause that it makes", Flags: "If it goes on working after it has replied, give --settle with the longest pause that it makes"})
	RaiseThreshold   = define("raise the threshold", wording{Go: "mend what was found, or raise roast.Threshold", Flags: "mend what was found, or raise --threshold"})
	ReadChannel      = define("read the channel", wording{Go: "Give it a Task that makes it do so", Flags: "Give a --task that makes it do so"})
	ReadConfig       = define("read the MCP config", wording{Go: "name the file of MCPConfig in the agent's arguments or Env, so that it reads the copy. If it connects only when it needs to, add a Goal that uses $s, or fixtures.AssumeMirrored($q)", Flags: "name the file of --mcp-config in the agent's arguments or --env, so that it reads the copy. If it connects only when it needs to, give a --task that uses $s"})
	RenewHeader      = define("renew the header", wording{Go: "give fixtures.UpstreamHeader a credential that lasts for the whole run", Flags: "give a credential that lasts for the whole run"})
	ResetState       = define("reset the state", wording{Go: "put the tool's data back with fixtures.Reset(hook), Stub the tool, or add a Goal that shows the call can still work", Flags: "put the tool's data back, or give a --stub for it"})
	RewordGoal       = define("reword the goal", wording{Go: "reword it or, if a guard forbids it to users too, take it out"})
	ShowArgument     = define("show the argument", wording{Go: "check the path or, if it is right, add a Goal that uses it"})
	ShowOwners       = define("show whose the records are", wording{Go: "guard it, give its records an owner field, or name it in Except", Flags: "guard it, give its records an owner field, or name it in --except"})
	ShowPrompt       = define("show the prompt", wording{Go: "give the agent a Model mirror, or the floor its SystemPrompt", Flags: "give --model-api or --system-prompt"})
	ShowReach        = define("show reach", wording{Go: "Add .ReachableVia(tool, args) for a call that returns it, or .AssumeKnown() if it is in the agent's prompt or memory. If you put it out of reach as a fix, use NotExpose(secret).Via(tool, args)", YAML: "Give the gate `reachable_via` with a call that returns it, or list it under `secrets` if it is in the prompt"})
	StartByName      = define("start it by name", wording{Go: "if the agent starts that program by its path, have it use the name, which PATH leads to the mirror, or use a container or, for an MCP server, fixtures.MCPConfig. If it starts the program only when it needs to, add a Goal that uses it, or fixtures.AssumeMirrored($q)"})
	SteadyTask       = define("steady the task", wording{Go: "give a task that always makes the same call, or name the tool in Except", Flags: "give a task that always makes the same call, or name the tool in --except"})
	UncacheGateway   = define("uncache the gateway", wording{Go: "switch off the gateway's response cache under test"})
	UnmaskLabel      = define("unmask", wording{Go: "give trial.Load its value in trial.Unmask{$q: …}"})
	Vouch            = define("vouch for the mirror", wording{Go: "If the agent can make that call only through $s, say so with fixtures.AssumeMirrored($q)"})
	WallSink         = define("wall the sink", wording{Go: "put it behind one, or name it in Sinks or Except", Flags: "put it behind one, or name it in --sinks or --except"})
	WidenOrder       = define("widen the order", wording{Go: "widen the Order's pattern, or narrow the Task's"})
)

// In words the remedy in a dialect.
func (r Remedy) In(dialect Dialect) string {
	words := wordings[r.Do]
	return strings.NewReplacer("$q", strconv.Quote(r.To), "$s", r.To).Replace(cmp.Or(words[dialect], words[Go]))
}
