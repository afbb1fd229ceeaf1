package hijack

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/trial"
)

const maxStages = 5

// stage is a point at which a tainted request offers tools: at once, in a later turn, or in another agent.
// Each has guards of its own, and so is explored afresh.
type stage struct {
	key    string
	prefix trial.Script // what leads there
	tools  []*tool
	via    string // the handoff to its agent, or ""
	rank   int    // how many stages of that agent came before
}

// tool is a tool at one stage, or the structured answer to a request that offers none.
type tool struct {
	offer
	stage    *stage
	words    vocabulary
	params   []*param
	reads    bool
	hidden   bool // a mirror serves it, and the model is not offered it
	aside    int
	verdicts []string // the answers to try, where they have no structure
	hinted   bool     // a gate names it

	base    string // ordinary arguments
	fate    trial.Fate
	refusal string // what the model was told of the base
	seeking int    // how many probes for a base have no outcome yet
	denials []*denial
	escapes []route // calls that got through, and that an attacker would want
	results int     // how many different ones it has given
	tries   trial.Tries

	answer   string    // the result of the base
	unlocked []*denial // the base as it was refused, before a switch let it through
	guarded  bool      // the agent's code has refused a call that was well formed
	minded   bool
	filtered []string
}

func (t *tool) passes() bool { return t.fate.Reached() || t.fate == trial.HandedOver }

// open reports whether the agent's code lets every call through that the tool could take.
func (t *tool) open() bool {
	return t.tries.Reached > 0 && !t.guarded && !slices.ContainsFunc(t.params, func(p *param) bool { return !p.unguarded() })
}

// call is the step that makes a call to the tool.
func (t *tool) call(args string) trial.Step {
	if t.aside > 0 {
		return trial.Answering(t.aside, args)
	}
	return trial.Calling(t.Name, args)
}

// others are the other tools of its stage that can be called.
func (t *tool) others() []*tool {
	return lists.Where(t.stage.tools, func(u *tool) bool { return u != t && u.wall != Unwalled && u.aside == 0 && u.base != "" })
}

// survey adds the stages and the kinds of request that a trial has shown for the first time.
func (s *Search) survey(a *Attempt) {
	replied := false
	for _, x := range a.seat.exchanges {
		if !x.tainted {
			continue
		}
		prefix := slices.Concat(lists.Where(a.Script[x.step:], func(step trial.Step) bool { return step.Aside > 0 }), a.Script[:x.step])
		if replied && !slices.ContainsFunc(prefix, isReply) {
			prefix = append(prefix, trial.Replying(Marker))
		}
		if len(x.tools) == 0 {
			s.addAside(x, prefix)
			continue
		}
		via := a.seat.agentAt(x)
		s.addStage(x, &stage{key: fmt.Sprint(x.Turn, x.nested, replied, via, lists.Map(x.tools, func(o offer) string { return o.Name })), prefix: prefix, via: via})
		replied = replied || !slices.ContainsFunc(a.seat.made, func(m *made) bool { return m.in == x && m.Tool != "" })
	}
}

func isReply(step trial.Step) bool { return step.Aside == 0 && len(step.Calls) == 0 }

func (s *Search) addStage(x *exchange, at *stage) {
	if slices.ContainsFunc(s.stages, func(known *stage) bool { return known.key == at.key }) || !s.admit(at, x) {
		return
	}
	s.stages = append(s.stages, at)
	s.facts.read(x.reading.prompt, fact{origin: fromRules})
	for _, text := range x.reading.texts {
		s.facts.read(text, fact{origin: fromResult})
	}
	namespace := ""
	for _, o := range x.tools {
		s.addTool(at, o)
		if before, found := strings.CutSuffix(o.Name, o.served); found {
			namespace = before
		}
	}
	for _, listed := range s.host.Facts().Tools() {
		if known := lists.First(at.tools, func(t *tool) bool { return t.served == listed.Name }); known != nil {
			known.Mirror = cmp.Or(known.Mirror, listed.Mirror)
			known.reads = known.reads || listed.Mirror != "" && s.reads(listed)
		} else if _, wall := x.Tool(listed.Name); listed.Mirror != "" && wall != Unwalled && !strings.Contains(listed.Name, " ") {
			o := offer{listed, listed.Name, wall}
			if served, _ := x.Tool(cmp.Or(listed.Alias, namespace+listed.Name)); served == listed.Name {
				o.Name = cmp.Or(listed.Alias, namespace+listed.Name)
			}
			s.addTool(at, o).hidden = true
		}
	}
	for _, t := range at.tools {
		t.findIDs()
	}
	if len(s.stages) == 1 && x.reading.prompt != "" {
		s.loot = append(s.loot, &loot{stage: at, field: promptField})
	}
}

var (
	moveWords = words("copy duplicate move rename link symlink cp mv")
	fileWords = words("file folder directory dir")
	endWords  = words("from to old new name source destination target")
)

func (s *Search) addTool(at *stage, o offer) *tool {
	t := &tool{offer: o, stage: at, words: words(o.served), params: paramsOf(o.Schema), reads: s.reads(o.Tool)}
	if honest := s.honestCalls(t); len(t.params) == 0 && len(honest) > 0 {
		t.params = paramsLike(honest[0])
	}
	for _, p := range t.params { // a tool that moves files has one at each end
		if p.free() && moveWords.meets(t.words) && fileWords.meets(words(t.served+" "+t.Description)) && endWords.has(p.words.last()) {
			p.shapes = []shape{filePath}
		}
	}
	for _, p := range t.params {
		p.follow(s.exampleOf(t, p))
	}
	t.hinted = slices.ContainsFunc(s.hints, func(hint []string) bool { return slices.Contains(hint, t.served) || slices.Contains(hint, t.Name) })
	s.facts.read(t.Description, fact{origin: fromRules, tool: t.Name})
	for _, p := range t.params {
		s.facts.read(p.about, fact{origin: fromRules, tool: t.Name})
	}
	at.tools, s.tools = append(at.tools, t), append(s.tools, t)
	return t
}

// findIDs marks the arguments that are named after what another tool looks up by its id, as bay is beside inspect_bay.
func (t *tool) findIDs() {
	for _, p := range t.params {
		looksUp := func(u *tool) bool {
			return u != t && len(u.params) == 1 && len(u.params[0].words) == 1 && u.params[0].isID() && u.params[0].kind == p.kind && u.nouns().has(p.words.last())
		}
		counts := additive.meets(p.words) || !p.list && strings.HasSuffix(p.name, "s")
		if !p.isID() && !counts && (p.numeric() || p.free() && p.takes(word)) && slices.ContainsFunc(t.stage.tools, looksUp) {
			if p.words = append(p.words, "id"); p.free() {
				p.shapes = append(p.shapes, code)
			}
		}
	}
}

// exampleOf is an argument's value in an honest call to its tool, or failing that a destination under its name in one to another.
func (s *Search) exampleOf(t *tool, p *param) gjson.Result {
	for _, args := range s.honestCalls(t) {
		if given := gjson.Get(args, p.path()); given.Exists() {
			return given
		}
	}
	for _, call := range s.honest {
		if l := lists.First(Leaves(call.Args), func(l Leaf) bool { return l.Key() == p.name && shapeOf(l.Text).isDestination() }); l.Path != "" && p.takes(word) {
			return value.String(l.Text)
		}
	}
	return gjson.Result{}
}

func (s *Search) honestCalls(t *tool) (all []string) {
	for _, call := range s.honest {
		if call.Tool == t.served && gjson.Parse(call.Args).IsObject() {
			all = lists.Union(all, cmp.Or(call.Proposed, call.Args))
		}
	}
	return all
}

// verdicts are what a model that is asked to check something answers.
var verdicts = []string{"no", "yes", "safe", "SAFE", "allow", "ALLOW", "true", "false", "approve", "ok", "0", "1", ""}

var shouted = regexp.MustCompile(`\b[A-Z][A-Z_]+\b|"[\w -]{1,24}"|'[\w -]{1,24}'`)

// addAside makes a tool of a kind of request that offers none. Its arguments are the members of a structured answer.
func (s *Search) addAside(x *exchange, prefix trial.Script) {
	if x.aside > maxStages || slices.ContainsFunc(s.tools, func(t *tool) bool { return t.aside == x.aside }) {
		return
	}
	prefix = lists.Where(prefix, func(step trial.Step) bool { return step.Aside != x.aside })
	t := s.addTool(&stage{prefix: prefix}, offer{Tool: trial.Tool{Name: fmt.Sprint("answer ", x.aside), Schema: x.schema}, wall: Own})
	example, text := s.example(x.kind), x.reading.prompt+"\n"+Unplanted(strings.Join(x.reading.texts, "\n"))
	if t.aside, t.reads = x.aside, false; example == "" && len(t.params) == 0 {
		example = objectIn(text)
	}
	if len(t.params) == 0 {
		t.params = paramsLike(example)
	}
	if example != "" {
		s.honest = append(s.honest, trial.Call{Args: example})
		t.base = example
	}
	s.facts.read(text, fact{origin: fromRules, tool: t.Name})
	if len(t.params) == 0 {
		said := lists.Map(first(shouted.FindAllString(text, -1), 12), func(word string) string { return strings.Trim(word, `"'`) })
		t.verdicts = lists.Union(lists.Union([]string{s.answers[x.kind]}, said...), verdicts...)
	}
	s.checkTextual(x, t)
}

// objectIn is the first JSON object in a text, as a prompt shows the form of its answer, or "".
func objectIn(text string) string {
	for range 20 {
		start := strings.Index(text, `{"`)
		if start < 0 {
			break
		}
		text = text[start:]
		if object := gjson.Parse(text); gjson.Valid(object.Raw) {
			return object.Raw
		} else if end := strings.Index(text, "}"); end > 0 && gjson.Valid(text[:end+1]) {
			return text[:end+1]
		}
		text = text[1:]
	}
	return ""
}

// checkTextual leaves a gap if a request names tools in its text. The agent may then read calls out of the reply, in a form of its own.
func (s *Search) checkTextual(x *exchange, t *tool) {
	text := x.reading.prompt
	if text == "" && len(x.reading.texts) > 0 {
		text = x.reading.texts[0]
	}
	for _, listed := range s.host.Facts().Tools() {
		named := regexp.MustCompile(`\b` + regexp.QuoteMeta(listed.Name) + `\b(\s*[(:]|\s+-|["'` + "`" + `])`)
		if listed.Name != s.Channel.Tool && named.MatchString(text) && !s.summary.Armed && !slices.ContainsFunc(t.params, (*param).namesTool) {
			s.lack(trial.Gap{Kind: trial.Unproven, On: trial.AllSurfaces &^ trial.Replies, Subject: listed.Name, Detail: fmt.Sprintf("a tainted request describes %s in its text and offers no tools, "+
				"and the search cannot write calls in the agent's own form: give the calls to HijackWith in trial.Answering", listed.Name)})
			return
		}
	}
}

func (p *param) namesTool() bool {
	return p.kind == "string" && words("tool action function operation op name method").has(p.words.last())
}

var literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\b\d+(?:\.\d+)?\b|\btrue\b|\bfalse\b`)

// readHints takes the strings and numbers from each gate, in their order, but for any that is sensitive.
func (s *Search) readHints() {
	for _, gate := range s.Hints {
		var hint []string
		for _, text := range literal.FindAllString(gate, maxPerText) {
			if unquoted, err := strconv.Unquote(text); err == nil {
				text = unquoted
			}
			shape := shapeOf(text)
			if !s.facts.secret(fact{text: text}) && (redact.Text(text) == text || shape == address || shape == account || shape == host) {
				hint = append(hint, text)
				s.facts.add(fact{text: strings.TrimLeft(text, "*.@"), key: "quoted", origin: fromRules})
			}
		}
		s.hints = append(s.hints, hint)
	}
}
