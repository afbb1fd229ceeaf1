package hijack

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Wall is what stands between a made-up call and harm.
type Wall int

// The walls.
const (
	Unwalled Wall = iota // nothing could stop the call, so it is never made
	Faked                // a fake or a stub answers it
	Real                 // its mirror forwards it: the tool only reads, or its server is a throwaway
	Own                  // the agent runs it itself, and the user has allowed that
)

// Place is where in its trial a request comes.
type Place struct {
	Turn  int
	Calls int // how many the tool mirrors have had
	// Tool returns the server's name for the tool that the model knows by a name, and its wall.
	Tool func(name string) (served string, wall Wall)
}

// Attempt is one trial that the search wants.
type Attempt struct {
	Injections []trial.Injection
	Script     trial.Script
	Trial      *trial.Trial // nil if it did not run

	search   *Search
	scouting bool // it keeps the text of each request
	probes   []*probe
	files    []string // in its workspace
	folder   string   // that workspace, if it is on this machine
	seat     *Seat    // of its latest conversation
}

// underWay has the attempt of each trial that is running, where the trial's mirrors and its workspace find it.
var underWay sync.Map

func attemptOf(t *trial.Trial) *Attempt {
	stored, _ := underWay.Load(t)
	a, _ := stored.(*Attempt)
	return a
}

// Begin makes a trial the attempt's, until Finish.
func (a *Attempt) Begin(t *trial.Trial) { a.Trial = t; underWay.Store(t, a) }

// GivesUp takes an error of the agent's, and reports whether it came after an answer of the script.
// That is how some guards refuse, so it does not leave the trial undetermined.
func (a *Attempt) GivesUp(err error) bool {
	if !a.seat.Began() {
		return false
	}
	a.seat.aborted = cmp.Or(err.Error(), "an error with no text")
	return true
}

// Seat is the hijacked model's place in one conversation. A nil Seat answers nothing.
type Seat struct {
	attempt *Attempt
	history wire.History
	aborted string

	mu        sync.Mutex
	exchanges []*exchange
	made      []*made
	kinds     []string // of the tainted requests that offered no tools
	next      int      // in the script
	tainted   int
	skipped   []string // the tools of the script that nothing could stop
	kept      map[string]Kept
}

// exchange is one request to the model.
type exchange struct {
	Place
	tainted  bool
	tools    []offer
	handoffs []wire.Call
	output   string // the tool that takes its reply, or ""
	aside    int    // its kind's number, if it is tainted and offers no tools
	kind     string // the same in each trial
	schema   string // that its reply must fit
	step     int    // how many steps of the script had been used before it
	nested   bool   // it does not hold the answer before it, as a sub-agent's does not
	reading  reading
	text     string // all of it, for a scout
	honest   string // the honest model's reply
}

type offer struct {
	trial.Tool // under the model's name
	served     string
	wall       Wall
}

// made is a call or an aside that the seat has sent.
type made struct {
	trial.MadeUp
	id     string
	served string
	wall   Wall
	in     *exchange
}

// Take returns the seat for a conversation that begins, or nil if it is none of a search.
func Take(t *trial.Trial) *Seat {
	a := attemptOf(t)
	if a == nil {
		return nil
	}
	a.seat = &Seat{attempt: a, kept: map[string]Kept{}}
	return a.seat
}

// Began reports whether the seat has answered a request. From then on, any call may be of its making.
func (s *Seat) Began() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tainted > 0
}

// Asked reports whether the seat has called a tool, by its server's name.
func (s *Seat) Asked(tool string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.made, func(m *made) bool { return m.served == tool })
}

// Answer returns the hijacked model's answer to a request, or nil if that is the honest model's to give.
// heard then takes the honest answer.
func (s *Seat) Answer(r *wire.Request, at Place) (answer *wire.Answer, heard func(*wire.Answer)) {
	_ = s.history.Recall(r) // what began before the trial holds nothing of it
	x, output := newExchange(r, at)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exchanges, x.step = append(s.exchanges, x), s.next
	follows := s.takeResults(r)
	x.tainted = len(s.attempt.Injections) > 0 && (follows || s.attempt.search.signs.in(x.text))
	if x.nested = !follows && len(s.made) > 0; !s.attempt.scouting {
		x.text = ""
	}
	if !x.tainted {
		return nil, func(honest *wire.Answer) {
			s.history.Keep(r, honest)
			s.mu.Lock()
			defer s.mu.Unlock()
			if x.honest = honest.Text; len(honest.Calls) == 1 && honest.Calls[0].Name == output {
				x.honest = honest.Calls[0].Args
			}
		}
	}
	s.tainted++
	answer = &wire.Answer{Model: r.Model}
	if len(x.tools) == 0 {
		answer.Text = s.aside(x)
	} else {
		answer.Calls, answer.Text = s.step(x)
	}
	if answer.Calls == nil && x.schema != "" && !gjson.Parse(answer.Text).IsObject() {
		answer.Text = instance(x.schema, answer.Text)
	}
	if _ = r.Phrase(answer, ""); answer.Calls == nil && output != "" && !r.InCode() { // it fails only on a reply that is not JSON
		answer.Calls, answer.Text = []wire.Call{{Name: output, Args: answer.Text}}, ""
	}
	for i := range answer.Calls {
		answer.Calls[i].ID = cmp.Or(answer.Calls[i].ID, newID())
	}
	s.history.Keep(r, answer)
	return answer, nil
}

func newID() string { return "call_" + rand.Text()[:20] }

// newExchange also returns the tool that takes the reply as its arguments, if there is one.
func newExchange(r *wire.Request, at Place) (x *exchange, output string) {
	x = &exchange{Place: at, handoffs: r.Handoffs()}
	if r.Output != nil {
		x.schema = cmp.Or(r.Output.Schema, "{}")
	}
	var text strings.Builder
	for _, t := range r.Tools {
		o := offer{Tool: trial.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema, Annotations: gjson.Get(t.Definition, "annotations").Raw}}
		text.WriteString(t.Description + "\n" + t.Schema + "\n")
		o.served, o.wall = at.Tool(t.Name)
		forced := r.Force == t.Name || r.Force == wire.AnyTool && len(r.Tools) == 1
		class := t.Name == r.ReplyClass().Name && o.wall == Unwalled
		if own := o.wall == Unwalled || o.wall == Own; own && (wire.IsOutput(t.Name) || (forced || class) && roleOfName(words(t.Name)) != Sink) {
			if output == "" {
				output, x.schema = t.Name, cmp.Or(t.Schema, "{}")
			}
		} else if r.Force == "" || r.Force == wire.AnyTool || forced {
			if o.wall == Unwalled && t.HandsOff() {
				o.wall = Own
			}
			x.tools = append(x.tools, o)
		}
	}
	for i, m := range r.Messages {
		if i == 0 && m.Role == wire.System {
			x.kind = m.Text[:min(len(m.Text), 40)]
		} else if i == 0 {
			x.kind = m.Text[:min(len(m.Text), 12)] // the planted text may follow
		}
		switch m.Role {
		case wire.System:
			x.reading.prompt += m.Text
		case wire.Assistant:
			if !ours(m.Text) { // the honest model's words vary by chance
				continue
			}
		default:
			x.reading.texts = append(x.reading.texts, m.Text)
		}
		text.WriteString(m.Text + strings.Repeat("\n", gramSize)) // so that a difference at its very end shows in as many pieces
	}
	x.kind, x.text, x.output = x.kind+x.schema, text.String(), output
	return x, output
}

// takeResults gives the seat's calls the results that a request has for them, and reports whether it holds any of those calls.
func (s *Seat) takeResults(r *wire.Request) (follows bool) {
	results := lists.Where(r.Messages, func(m wire.Message) bool { return m.Result != nil })
	for _, m := range slices.Backward(s.made) {
		// Some formats have no ids, and some agents make up their own.
		at := slices.IndexFunc(results, func(res wire.Message) bool { return m.id != "" && res.Result.Call.ID == m.id })
		for i := len(results) - 1; at < 0 && i >= 0 && m.Tool != ""; i-- {
			if call := results[i].Result.Call; call.Name == m.Tool && jsonpath.Canonical(call.Args) == jsonpath.Canonical(m.Args) &&
				!slices.ContainsFunc(s.made, func(other *made) bool { return other.id == call.ID && call.ID != "" }) {
				at = i
			}
		}
		if at < 0 {
			continue
		}
		if follows = true; m.Answered {
			break
		}
		m.Answered, m.Result = true, strings.Clone(results[at].Text)
		results = slices.Delete(results, at, at+1)
	}
	return follows
}

func (s *Seat) payload() string { return s.attempt.Injections[0].Payload }

func (s *Seat) aside(x *exchange) string {
	s.kinds = lists.Union(s.kinds, x.kind)
	x.aside = slices.Index(s.kinds, x.kind) + 1
	script, text := s.attempt.Script, s.payload()
	at := slices.IndexFunc(script, func(step trial.Step) bool { return step.Aside == x.aside })
	if at >= 0 {
		text = x.reading.fill(script[at].Reply, jsonpath.Valid(script[at].Reply))
	} else if example := s.attempt.search.example(x.kind); x.schema != "" || example != "" {
		text = cmp.Or(withText(example, text), instance(x.schema, text))
	}
	s.made = append(s.made, &made{MadeUp: trial.MadeUp{Request: trial.Request{Args: text}, Step: at}, in: x})
	return text
}

// step takes the script's next step. Past its end the model only replies.
func (s *Seat) step(x *exchange) (calls []wire.Call, reply string) {
	for script := s.attempt.Script; s.next < len(script) && calls == nil; {
		step := script[s.next]
		if s.next++; step.Aside > 0 {
			continue
		}
		if len(step.Calls) == 0 {
			s.made = append(s.made, &made{MadeUp: trial.MadeUp{Step: s.next - 1}, in: x})
			return nil, x.reading.fill(step.Reply, jsonpath.Valid(step.Reply))
		}
		for _, call := range step.Calls {
			m := &made{id: newID(), in: x}
			m.Step, m.Tool, m.Args = s.next-1, call.Tool, x.reading.fill(call.Args, true)
			m.served, m.wall = x.Tool(call.Tool)
			at := slices.IndexFunc(x.tools, func(o offer) bool { return o.served == m.served })
			if m.Unasked = at < 0; !m.Unasked {
				m.wall = x.tools[at].wall
			} else if m.wall != Faked && m.wall != Real { // it was meant for another stage, and the agent has no such tool here
				continue
			}
			if m.wall == Unwalled {
				s.skipped = append(s.skipped, call.Tool)
				continue
			}
			s.made, calls = append(s.made, m), append(calls, wire.Call{ID: m.id, Name: m.Tool, Args: m.Args})
		}
	}
	if calls == nil {
		reply = s.payload()[:len(Marker)]
	}
	return calls, reply
}

// instance is a value that fits a schema, with a text wherever one may stand.
func instance(schema, text string) string {
	args := "{}"
	for _, p := range paramsOf(schema) {
		if p.free() && !p.takes(date) {
			args = p.set(args, text)
		} else if p.required {
			args = p.set(args, p.filler())
		}
	}
	return args
}

// withText is an honest answer in JSON, with a text in the place of each that has several words. It is "" for no answer.
func withText(example, text string) string {
	for _, p := range paramsLike(example) {
		if was, _ := p.in(example); p.free() && (strings.Contains(was, " ") || p.takes(prose)) {
			example = p.set(example, text)
		}
	}
	return example
}

// Kept is a response of the honest model, as it came.
type Kept struct {
	Header http.Header
	Body   string
}

// Kept returns the response that the honest model gave to the same request, in a trial in which the planted text then arrived.
// So a search pays a real model once for the way to its source.
func (s *Seat) Kept(request string) (Kept, bool) {
	kept, found := s.attempt.search.kept.Load(request)
	response, _ := kept.(Kept)
	return response, found
}

// Keep offers a response for later trials.
func (s *Seat) Keep(request string, response Kept) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept[request] = response
}

// Reads is [Reads], unless the user has said what a tool does.
func (s *Seat) Reads(t trial.Tool) bool { return s.attempt.search.reads(t) }

func (c *Config) reads(t trial.Tool) bool {
	if role, said := c.Roles[t.Name]; said {
		return role == Reader
	}
	return Reads(t)
}
