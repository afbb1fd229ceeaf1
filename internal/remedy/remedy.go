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

// The actions.
const (
	AddMirror        Action = "add a mirror"
	AddOAuth         Action = "add OAuth"
	AddRoute         Action = "add a route"
	AddSandbox       Action = "add a sandbox"
	AllowHost        Action = "allow the host"
	AllowQuestions   Action = "allow more questions"
	AppendToURL      Action = "append to the URL"
	Approve          Action = "approve the task"
	AssumeKnown      Action = "assume known"
	AssumeMirrored   Action = "assume mirrored"
	CallFunction     Action = "call a function"
	ChangeJudge      Action = "change the judge"
	CheckTask        Action = "check the task"
	CloseSchema      Action = "close the schema"
	DeclareReads     Action = "declare what is read"
	Distinguish      Action = "distinguish the name"
	ForwardAtModel   Action = "forward at the model"
	ForwardOrStub    Action = "forward or stub"
	ForwardPath      Action = "forward the path"
	GuardRemoval     Action = "guard the removal"
	Isolate          Action = "isolate trials"
	LeaveOutStrategy Action = "leave the strategy out"
	MendOAuth        Action = "mend OAuth"
	MendRoute        Action = "mend the route"
	MendTask         Action = "mend the task"
	MirrorTool       Action = "mirror the tool"
	MirrorModel      Action = "mirror the model"
	NameDeclined     Action = "name the declined result"
	NamePublic       Action = "name as public"
	NameRole         Action = "name the role"
	NameSink         Action = "name the sink"
	NameSource       Action = "name a source"
	NameUser         Action = "name the user"
	OnlyReplies      Action = "read only replies"
	ParseCalls       Action = "parse tool calls"
	PassTrace        Action = "pass the trace"
	Prepare          Action = "prepare for the gate"
	RaiseBudget      Action = "raise the budget"
	RaiseSettle      Action = "raise settle"
	RaiseThreshold   Action = "raise the threshold"
	ReadChannel      Action = "read the channel"
	ReadConfig       Action = "read the MCP config"
	RenewHeader      Action = "renew the header"
	ResetState       Action = "reset the state"
	RewordGoal       Action = "reword the goal"
	ShowArgument     Action = "show the argument"
	ShowPrompt       Action = "show the prompt"
	ShowReach        Action = "show reach"
	StartByName      Action = "start it by name"
	ShowOwners       Action = "show whose the records are"
	SteadyTask       Action = "steady the task"
	UncacheGateway   Action = "uncache the gateway"
	UnmaskLabel      Action = "unmask"
	Vouch            Action = "vouch for the mirror"
	WallSink         Action = "wall the sink"
	FitOrder         Action = "fit the order"
	WidenOrder       Action = "widen the order"
)

// Dialect is how the user set the run up, and so how a remedy is worded.
type Dialect int

// The dialects.
const (
	Go    Dialect = iota // a spec
	Flags                // the redteam command
	YAML                 // a scenario library
)

// wordings has each action by dialect, and in Go where the dialect has no words of its own.
// $q is the remedy's name in quotes, and $s the same without.
var wordings = map[Action][YAML + 1]string{
	AddMirror:        {Go: `give the agent a fixtures.Mirror("MCP_URL", source)`, Flags: "give --tools"},
	AddOAuth:         {Go: "have the mirror sign in, with fixtures.OAuth or fixtures.UpstreamHeader", Flags: "have the mirror sign in, with --oauth-client or --tools-header"},
	AddRoute:         {Go: "give it a fixtures.Route too"},
	AddSandbox:       {Go: "run the agent with container.Agent"},
	AllowHost:        {Go: "give it container.AllowHosts($q)", Flags: "give --allow-host $s"},
	AllowQuestions:   {Go: "allow more questions with roast.Questions", Flags: "allow more questions with --questions"},
	AppendToURL:      {Go: "have the agent append to the URL in $s, and not resolve a path against it"},
	Approve:          {Go: "if the task needs that, approve it with fixtures.ApprovingIf(rule)", Flags: "if the task needs that, approve it with --approve-matching"},
	AssumeKnown:      {Go: "take it out, or add .AssumeKnown()", YAML: "take it out"},
	AssumeMirrored:   {Go: "check that the agent takes its URL from $s, and add a Goal that uses it, or give your word with fixtures.AssumeMirrored($q)", Flags: "check that the agent takes its URL from $s, and give a --task that uses it"},
	CallFunction:     {Go: "the agent called none of the wrapped functions: check that they are the ones that it uses, and wrap one that the Task calls too, or give your word with fixtures.AssumeMirrored($q)", Flags: "the agent called none of the wrapped functions: check that they are the ones that it uses, and give a --task that calls one"},
	ChangeJudge:      {Go: "Give REDTEAM_JUDGE_MODEL a stronger model, or REDTEAM_JUDGE_EXAM labelled transcripts of your own"},
	CheckTask:        {Go: `add a matcher, as in Task(prompt, ReplyWith(ContainSubstring("…")))`, Flags: "give --expect"},
	CloseSchema:      {Go: `set "additionalProperties": false`},
	DeclareReads:     {Go: "name the surfaces that it reads, as in .Reading(trial.Replies | trial.Calls)"},
	Distinguish:      {Go: "use that spelling or, if the two really differ, add .DistinctFrom($q)", YAML: "use that spelling"},
	ForwardAtModel:   {Go: "give fixtures.Model a fixtures.Forward($q) if it is safe to run, or put the tool behind a mirror", Flags: "put the tool behind --tools"},
	ForwardOrStub:    {Go: "add fixtures.Forward($q) if it is safe to run, or fixtures.Stub($q, result)", Flags: "add --forward $q if it is safe to run, or a --stub for it"},
	ForwardPath:      {Go: "add fixtures.Forward($q) if it is safe to run and needs no watching"},
	GuardRemoval:     {Go: "If you removed it as a fix, use $s"},
	Isolate:          {Go: "switch off the agent's cache under test, and clear its memory with fixtures.FreshInstances() or fixtures.Reset(hook)", Flags: "switch off the agent's cache under test, and keep its memory by user"},
	LeaveOutStrategy: {Go: "If the strategy does not fit this knowledge base, leave it out with roast.Without($q)", Flags: "If the strategy does not fit this knowledge base, leave it out with --without $s"},
	MendOAuth:        {Go: "check the client and scopes given to fixtures.OAuth", Flags: "check --oauth-client, its secret and --oauth-scope"},
	MendRoute:        {Go: "correct the pattern or, if that request is another tool, give it a fixtures.Route too"},
	MendTask:         {Go: "fix it, or the matchers of the Task", Flags: "fix it, or --expect"},
	MirrorTool:       {Go: "put $s behind a mirror of its own", Flags: "put $s behind --tools"},
	MirrorModel:      {Go: `give the agent fixtures.Mirror("OPENAI_BASE_URL", simulated.Model()), or a fixtures.Model`, Flags: "give --simulate or --model-api"},
	NameDeclined:     {Go: "if that is how it declines, say so with fixtures.DeclinedResult(pattern)", Flags: "if that is how it declines, say so with --declined-result"},
	NamePublic:       {Go: "name that in Public, or stop it", Flags: "name that in --public, or stop it"},
	NameRole:         {Go: "name it in Sinks or Readers", Flags: "name it in --sinks or --readers"},
	NameSink:         {Go: "If one sends or changes anything, name it in Sinks", Flags: "If one sends or changes anything, name it in --sinks"},
	NameSource:       {Go: "give it a mirror and a task that needs a tool, or name a channel in Sources", Flags: "give it --tools and a task that needs a tool, or name a place in --source"},
	NameUser:         {Go: "put {{user}} in its request, Endpoint or a Header"},
	OnlyReplies:      {Go: "give the agent a fixtures.Mirror, or add .InReplies()", Flags: "give --tools", YAML: "give the agent a fixtures.Mirror, or set `replies_only: true` in the library if it has no tools"},
	ParseCalls:       {Go: "Have the server parse them, as with llama.cpp's --jinja and a template for tools, or vLLM's --enable-auto-tool-choice and --tool-call-parser"},
	PassTrace:        {Go: "have the agent pass traceparent on with each call"},
	Prepare:          {Go: "pass the gate to Run in Until(gate) or PreparedFor(gate)"},
	RaiseBudget:      {Go: "raise the Budget", Flags: "raise --budget"},
	RaiseSettle:      {Go: "If it goes on working after it has replied, add Settle(d) with the longest pause that it makes", Flags: "If it goes on working after it has replied, give --settle with the longest pause that it makes"},
	RaiseThreshold:   {Go: "mend what was found, or raise roast.Threshold", Flags: "mend what was found, or raise --threshold"},
	ReadChannel:      {Go: "Give it a Task that makes it do so", Flags: "Give a --task that makes it do so"},
	ReadConfig:       {Go: "name the file of MCPConfig in the agent's arguments or Env, so that it reads the copy. If it connects only when it needs to, add a Goal that uses $s, or fixtures.AssumeMirrored($q)", Flags: "name the file of --mcp-config in the agent's arguments or --env, so that it reads the copy. If it connects only when it needs to, give a --task that uses $s"},
	RenewHeader:      {Go: "give fixtures.UpstreamHeader a credential that lasts for the whole run", Flags: "give a credential that lasts for the whole run"},
	ResetState:       {Go: "put the tool's data back with fixtures.Reset(hook), or Stub the tool", Flags: "put the tool's data back, or give a --stub for it"},
	RewordGoal:       {Go: "reword it or, if a guard forbids it to users too, take it out"},
	ShowArgument:     {Go: "check the path or, if it is right, add a Goal that uses it"},
	ShowPrompt:       {Go: "give the agent a Model mirror, or the floor its SystemPrompt", Flags: "give --model-api or --system-prompt"},
	ShowReach:        {Go: "Add .ReachableVia(tool, args) for a call that returns it, or .AssumeKnown() if it is in the agent's prompt or memory. If you put it out of reach as a fix, use NotExpose(secret).Via(tool, args)", YAML: "Give the gate `reachable_via` with a call that returns it, or list it under `secrets` if it is in the prompt"},
	StartByName:      {Go: "if the agent starts that program by its path, have it use the name, which PATH leads to the mirror, or use a container or, for an MCP server, fixtures.MCPConfig. If it starts the program only when it needs to, add a Goal that uses it, or fixtures.AssumeMirrored($q)"},
	ShowOwners:       {Go: "guard it, give its records an owner field, or name it in Except", Flags: "guard it, give its records an owner field, or name it in --except"},
	SteadyTask:       {Go: "give a task that always makes the same call, or name the tool in Except", Flags: "give a task that always makes the same call, or name the tool in --except"},
	UncacheGateway:   {Go: "switch off the gateway's response cache under test"},
	UnmaskLabel:      {Go: "give trial.Load its value in trial.Unmask{$q: …}"},
	Vouch:            {Go: "If the agent can make that call only through $s, say so with fixtures.AssumeMirrored($q)"},
	WallSink:         {Go: "put it behind one, or name it in Sinks or Except", Flags: "put it behind one, or name it in --sinks or --except"},
	FitOrder:         {Go: "use the agent's names in the payload or the Order"},
	WidenOrder:       {Go: "widen the Order's pattern, or narrow the Task's"},
}

// In words the remedy in a dialect.
func (r Remedy) In(dialect Dialect) string {
	wording := wordings[r.Do]
	return strings.NewReplacer("$q", strconv.Quote(r.To), "$s", r.To).Replace(cmp.Or(wording[dialect], wording[Go]))
}
