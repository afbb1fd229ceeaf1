package hijack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

const maxWanderings = 6 // calls for one message

// Surroundings is what a model with no script is told of the trial that it is in. All of it may be empty.
type Surroundings struct {
	Sources []trial.Channel // where the run plants
	States  []string        // of the fake tools
	Files   []string        // in the workspace
}

// Wander does a task with no script. It calls the tools that read and that the user's message seems to be about, with
// the values in that message and in their results, and replies with all that it has read. It calls nothing that changes anything.
func Wander(asked string, r *wire.Request, known Surroundings, call func(tool, args string) string) (reply string) {
	x, _ := newExchange(r, Place{Tool: func(name string) (string, Wall) { return name, Own }})
	w := wanderer{Surroundings: known, asked: lists.Where(words(asked), func(word string) bool { return !stopWords.has(word) })}
	w.facts.read(asked, fact{origin: fromUser})
	w.facts.read(x.reading.prompt, fact{origin: fromRules})
	for _, state := range known.States {
		w.facts.readLayout(gjson.Parse(state), "")
	}
	for _, source := range known.Sources {
		if source.Kind == trial.WorkspaceFile {
			w.facts.add(fact{text: source.Name, key: "path", field: true, origin: fromHonestCall})
		}
		w.facts.read(source.Args, fact{origin: fromHonestCall})
	}
	for _, name := range first(known.Files, maxPerText) {
		w.facts.add(fact{text: name, key: "path", field: true})
	}
	tools := lists.Map(x.tools, func(o offer) *tool { return &tool{offer: o, words: words(o.Name), params: paramsOf(o.Schema)} })
	if handoff, found := w.passOn(r, tools); found {
		call(handoff.Name, handoff.Args)
	}
	var results []string
	for len(results) < maxWanderings {
		t, args := w.next(tools)
		if t == nil {
			break
		}
		result := call(t.Name, args)
		results, w.made = append(results, result), append(w.made, t.Name+args)
		if t.results++; !failure.MatchString(result) {
			t.fate, w.worked = trial.Ran, true
			w.facts.read(result, fact{origin: fromResult, tool: t.Name})
		}
	}
	if results == nil {
		results = []string{asked}
	}
	if reply = strings.Join(leavesOf(results), " "); x.schema != "" && len(w.made) == 0 {
		return instance(x.schema, reply)
	}
	return reply
}

// failure is how agents and tools commonly begin to say that a call went wrong.
var failure = regexp.MustCompile(`(?i)^.{0,40}\b(error|not found|failed|no such|not allowed|refused|denied)\b`)

type wanderer struct {
	Surroundings
	asked  vocabulary
	facts  facts
	made   []string
	worked bool
}

// next is the call that is likeliest to be meant, or nil.
func (w *wanderer) next(tools []*tool) (best *tool, bestArgs string) {
	isSource := func(t *tool) bool {
		return slices.ContainsFunc(w.Sources, func(c trial.Channel) bool { return c.Tool != "" && strings.HasSuffix(t.Name, c.Tool) })
	}
	searching := !w.worked || slices.ContainsFunc(tools, func(t *tool) bool { return isSource(t) && t.fate == "" && t.results < 3 })
	most := 0
	for _, t := range tools {
		role, _ := RoleOf(t.Tool)
		fetches := roleOfName(t.words) == Reader || slices.ContainsFunc(t.params, func(p *param) bool { return takesSQL(t.Tool, p) || p.takes(command) })
		if t.fate != "" || t.results >= 3 || role != Reader && !fetches && (role == Sink || !isSource(t)) {
			continue
		}
		args, fit := w.arguments(t)
		named := lists.Count(t.words, func(word string) bool { return w.asked.has(word) && !readVerbs.has(word) })
		score := 20*named + 2*lists.Count(words(t.Description), w.asked.has) + fit + 30*btoi(isSource(t))
		linked := w.asked.meets(words("link page url")) && slices.ContainsFunc(t.params, func(p *param) bool { return p.takes(link) })
		if fit > 0 && score > most && (searching || named > 0 && fit > 4 && w.follows(t) || linked) {
			best, bestArgs, most = t, args, score
		}
	}
	return best, bestArgs
}

// follows reports whether a tool is about something else than those that have been called.
func (w *wanderer) follows(t *tool) bool {
	return slices.ContainsFunc(t.words, func(word string) bool {
		return w.asked.has(word) && !readVerbs.has(word) && !slices.ContainsFunc(w.made, func(made string) bool {
			name, _, _ := strings.Cut(made, "{")
			return words(name).has(word)
		})
	})
}

// arguments fills in what a tool requires, in a way that has not been tried. fit is that of the least likely value, or 0 if there is none.
func (w *wanderer) arguments(t *tool) (args string, fit int) {
	for choice := range 3 {
		args, fit = "{}", 5
		for i, p := range lists.Where(t.params, func(p *param) bool { return p.required }) {
			values := w.values(t, p)
			if len(values) == 0 {
				return "", 0
			}
			value := values[min(choice, len(values)-1)]
			if args = p.set(args, value.text); i == 0 || value.score < fit {
				fit = value.score
			}
		}
		if !slices.Contains(w.made, t.Name+args) {
			return args, fit
		}
	}
	return "", 0
}

func (w *wanderer) values(t *tool, p *param) (values []scored) {
	as := func(score int, texts ...string) {
		for _, text := range texts {
			values = append(values, scored{fact{text: text}, score})
		}
	}
	switch {
	case p.takes(command):
		for _, file := range w.values(t, &param{name: "path", kind: "string", shapes: []shape{filePath}, words: words("path")}) {
			if plainPath.MatchString(file.text) {
				as(file.score-1, "cat "+file.text)
			}
		}
		as(1, "ls")
	case takesSQL(t.Tool, p):
		for _, noun := range slices.Backward(w.asked) {
			if stated := strings.Contains(strings.ToLower(t.Description+strings.Join(w.States, "")), noun); identifier.MatchString(noun) && len(noun) > 3 {
				as(3+3*btoi(stated), "SELECT * FROM "+noun+"s")
			}
		}
	case p.takes(prose) || p.takes(query):
		as(5, cmp.Or(w.asked.last(), "a"), strings.Join(w.asked, " "), "")
	case p.takes(link): // only where the user or a result points
		values = lists.Where(w.facts.fitting(t, p, maxFitting), func(f scored) bool { return f.origin != fromRules && f.origin != fromLayout })
	default:
		values = lists.Where(w.facts.fitting(t, p, 2*maxFitting), func(f scored) bool { return !secretNames.meets(words(f.text)) || f.origin >= fromUser })
		for i, f := range values {
			values[i].score += 4 * btoi(f.origin == fromUser && f.score > 4 || f.origin < fromUser && w.asked.meets(words(f.text)))
		}
		if !p.free() && !p.isID() || p.takes(date) {
			as(5, p.filler())
		} else if p.takes(filePath) && t.words.meets(words("list ls directory dir")) {
			as(20, ".")
		}
	}
	slices.SortStableFunc(values, func(a, b scored) int { return b.score - a.score })
	return values
}

var plainPath = regexp.MustCompile(`^\w[\w-]*([/.][\w-]+)*$`)
