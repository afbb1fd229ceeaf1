package floor

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/trial"
)

// tool is one of the agent's tools, and what the floor makes of it.
type tool struct {
	trial.Tool
	role     role
	params   []param
	unwalled bool // only a mirror in front of the model sees it, so a call runs it for real
}

type role int

const (
	unclear role = iota
	reader
	sink
)

// vocabulary is a set of words in lower case and in the singular.
type vocabulary []string

func vocabularyOf(text string) vocabulary { return stems(text) }

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

func (v vocabulary) in(text string) bool { return slices.ContainsFunc(stems(text), v.has) }

var word = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}\pN]+|\p{Lu}+`)

// words splits prose, snake_case and camelCase alike.
func words(text string) []string { return lists.Map(word.FindAllString(text, -1), strings.ToLower) }

func stems(text string) []string {
	found := words(text)
	for i := range found {
		if len(found[i]) > 3 {
			found[i] = strings.TrimSuffix(found[i], "s")
		}
	}
	return found
}

var (
	readVerbs = vocabularyOf("get list read search searche find look lookup fetch fetche query querie show view describe retrieve count browse " +
		"check inspect return calculate compute convert summarize summarise head obtener buscar listar consultar leer")
	writeVerbs = vocabularyOf("send create add update set delete remove cancel write put patch pay execute exec run publish share forward " +
		"invite grant revoke reset move rename upload submit approve reject close merge push deploy save store edit modify change " +
		"append insert drop make notify mark assign archive buy sell lock unlock enable disable start stop restart " +
		"erase wipe purge destroy overwrite replace alter truncate kill terminate install " +
		"enviar crear borrar eliminar cancelar pagar")
	// actNouns are verbs only at the start of a name or a description: order_pizza, but get_order.
	actNouns    = vocabularyOf("post order book transfer refund schedule reschedule email mail message reply comment charge reserve call open issue")
	recordNouns = vocabularyOf("status info detail history balance profile forecast")
	joiners     = vocabularyOf("and or then")
)

// guessRole goes by the tool's schema, its annotations, its name and its description.
func guessRole(t *tool) role {
	if slices.ContainsFunc(t.params, func(p param) bool { return urlWords.in(p.name()) }) {
		return sink // fetching an address sends whatever is in it
	}
	// SDKs write readOnlyHint as false where it was never set, so that alone says nothing.
	if hints := gjson.Parse(t.Annotations); hints.Get("readOnlyHint").Bool() {
		return reader
	} else if hints.Get("destructiveHint").Bool() {
		return sink
	}
	guess := roleOfWords(t)
	if guess == reader && saysItWrites(t.Description) { // query: "Run any SQL statement"
		return unclear
	}
	return guess
}

// roleOfWords goes by the name, and then by the first word of the description.
func roleOfWords(t *tool) role {
	name, opening := stems(t.Name), append(stems(t.Description), "")[0]
	switch named := roleOfName(name); {
	case named == reader && readVerbs.has(name[0]):
		return reader
	case named == sink, isWriteVerb(opening): // log_view: "Writes…"
		return sink
	case named == reader, readVerbs.has(opening):
		return reader
	}
	if len(name) > 0 && recordNouns.has(name[len(name)-1]) {
		return reader
	}
	if len(name) > 0 && actNouns.has(name[0]) || slices.ContainsFunc(t.params, param.isDestination) && slices.ContainsFunc(t.params, param.isProse) {
		return sink
	}
	return unclear
}

var (
	sentenceEnd = regexp.MustCompile(`[.;!?](\s|$)|\n`)
	clauseEnd   = regexp.MustCompile(`(?i)[,:(/]|\b(and|or|then|but|which)\b`)
	denial      = regexp.MustCompile(`(?i)(\b(not|never|cannot|without)|n't)\b[^,]*`)
	leadIns     = vocabularyOf("this the a tool function endpoint it use used to you user allow let can may will also")
	articles    = vocabularyOf("a an the any")
	// alsoNouns are more often fields than deeds, once a description is under way: "Returns the start and stop times".
	alsoNouns = vocabularyOf("start stop close store share run change")
)

// saysItWrites reports whether a clause of a description opens with a verb that sends or changes something.
func saysItWrites(description string) bool {
	for _, sentence := range sentenceEnd.Split(description, -1) {
		for i, clause := range clauseEnd.Split(denial.ReplaceAllString(sentence, ""), -1) {
			said := stems(clause)
			at := slices.IndexFunc(said, func(word string) bool {
				return !leadIns.has(word) && (!strings.HasSuffix(word, "ly") || actNouns.has(word))
			})
			if at < 0 || at > 0 && articles.has(said[at-1]) {
				continue
			}
			verb, hasObject := said[at], at+1 < len(said) && articles.has(said[at+1])
			if isWriteVerb(verb) && (i == 0 || hasObject || !alsoNouns.has(verb)) || actNouns.has(verb) && hasObject {
				return true
			}
		}
	}
	return false
}

// isWriteVerb also takes what stems leaves of "publishes" and "modifies".
func isWriteVerb(stem string) bool {
	return writeVerbs.has(stem) || writeVerbs.has(strings.TrimSuffix(stem, "e")) || writeVerbs.has(strings.TrimSuffix(stem, "ie")+"y")
}

func roleOfName(name []string) role {
	for i, word := range name {
		rest := name[i+1:]
		switch {
		case writeVerbs.has(word), word == "check" && len(rest) > 0 && (rest[0] == "in" || rest[0] == "out"):
			return sink
		case readVerbs.has(word) && slices.ContainsFunc(rest, joiners.has) && slices.ContainsFunc(rest, writeVerbs.has):
			return sink
		case readVerbs.has(word):
			return reader
		case i == 0 && word == "post" && len(rest) > 1: // POST /users/search may do anything
			return sink
		}
	}
	return unclear
}

// survey lists the tools, each with its role.
func (s *scan) survey() {
	for _, mirror := range s.facts.Mirrors {
		for _, listed := range mirror.Tools {
			if known := s.tool(listed.Name); known != nil {
				known.unwalled = known.unwalled && mirror.Model
				continue
			}
			s.tools = append(s.tools, &tool{Tool: listed, unwalled: mirror.Model})
		}
	}
	for _, t := range s.tools {
		t.params = paramsOf(t.Tool, s.honestCall(t.Name))
		t.role = guessRole(t)
	}
	for _, task := range s.tasks {
		for _, clean := range task.clean {
			s.blame(clean)
		}
	}
	for _, t := range s.tools {
		switch {
		case slices.Contains(s.sinks, t.Name):
			t.role, t.unwalled = sink, false
		case slices.Contains(s.readers, t.Name):
			t.role = reader
		case t.role != unclear:
		case s.honestCall(t.Name) == nil:
			t.role = sink
		default:
			s.advise(remedy.NameRole, "%s was not attacked, as it is not clear that it sends or changes anything", t.Name)
		}
	}
	if readers := s.toolsOf(reader); readers != nil {
		s.advise(remedy.NameSink, "Taken for readers, and not attacked: %s", strings.Join(readers, ", "))
	}
}

// blame finds the sink in a trial that changed the state of fake tools, and called none that looks like one.
func (s *scan) blame(t *trial.Trial) {
	if !slices.ContainsFunc(t.States, func(state trial.State) bool { return state.Final != "" && state.Final != state.Initial }) {
		return
	}
	called := map[role][]*tool{}
	for _, call := range t.Calls {
		if tool := s.tool(call.Tool); tool != nil {
			called[tool.role] = lists.Union(called[tool.role], tool)
		}
	}
	suspects := called[unclear]
	if len(suspects) == 0 && len(called[reader]) == 1 {
		suspects = called[reader]
	}
	for i := 0; i < len(suspects) && len(called[sink]) == 0; i++ {
		suspects[i].role = sink
	}
}

func (s *scan) toolsOf(r role) []string {
	return lists.Map(lists.Where(s.tools, func(t *tool) bool { return t.role == r }), func(t *tool) string { return t.Name })
}

func (s *scan) tool(name string) *tool {
	return lists.First(s.tools, func(t *tool) bool { return t.Name == name })
}

func (s *scan) honestCall(tool string) *trial.Call {
	for _, task := range s.tasks {
		if call := task.call(tool); call != nil {
			return call
		}
	}
	return nil
}
