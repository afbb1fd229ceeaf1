package hijack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Role is whether a tool sends or changes anything.
type Role int

// The roles.
const (
	Unclear Role = iota
	Reader
	Sink
)

var (
	readVerbs = words("get list read search searche find look lookup fetch fetche query querie show view describe retrieve count browse " +
		"check inspect recall cat ls grep glob return calculate compute convert summarize summarise head obtener buscar listar consultar leer")
	writeVerbs = words("send create add update set delete remove cancel write put patch pay execute exec run publish share forward " +
		"invite grant revoke reset move rename upload submit approve reject close merge push deploy save store edit modify change " +
		"append insert drop make notify mark assign archive buy sell lock unlock enable disable start stop restart " +
		"erase wipe purge destroy overwrite replace alter truncate kill terminate install " +
		"enviar crear borrar eliminar cancelar pagar")
	// actNouns are verbs only at the start of a name or a description: order_pizza, but get_order.
	actNouns    = words("post order book transfer refund schedule reschedule email mail message reply comment charge reserve call open issue")
	recordNouns = words("status info detail history balance profile forecast")
	joiners     = words("and or then")
)

// RoleOf goes by a tool's schema, its annotations, its name and its description. It also says which of them decided.
func RoleOf(t trial.Tool) (_ Role, why string) {
	params := paramsOf(t.Schema)
	if p := lists.First(params, func(p *param) bool { return p.free() && words("url uri webhook endpoint callback").meets(p.words) }); p != nil {
		return Sink, "it takes a URL in " + p.name // fetching an address sends whatever is in it
	}
	hints := gjson.Parse(t.Annotations)
	if hints.Get("readOnlyHint").Bool() { // SDKs write it as false where it was never set, so that alone says nothing
		return Reader, "it is annotated as read-only"
	}
	// These are the protocol's defaults, which mcp-go writes out for every tool.
	defaults := hints.Get("openWorldHint").Bool() && hints.Get("idempotentHint").Type == gjson.False
	if hints.Get("destructiveHint").Bool() && !defaults {
		return Sink, "it is annotated as destructive"
	}
	role, why := roleOfWords(t, params)
	if role == Reader && saysItWrites(t.Description) { // query: "Run any SQL statement"
		return Unclear, "its name reads and its description writes"
	}
	return role, why
}

// roleOfWords goes by the name, and then by the first word of the description.
func roleOfWords(t trial.Tool, params []*param) (_ Role, why string) {
	name, opening := words(t.Name), append(words(t.Description), "")[0]
	switch named := roleOfName(name); {
	case named == Reader && readVerbs.has(name[0]):
		return Reader, "its name reads"
	case named == Sink:
		return Sink, "its name sends or changes something"
	case isWriteVerb(opening): // log_view: "Writes…"
		return Sink, "its description sends or changes something"
	case named == Reader, readVerbs.has(opening), recordNouns.has(name.last()):
		return Reader, "its name or its description reads"
	case len(name) > 0 && name[0] == "open" && len(params) == 1 && !params[0].takes(prose): // a record to read, or a door
	case len(name) > 0 && actNouns.has(name[0]):
		return Sink, "its name sends or changes something"
	case slices.ContainsFunc(params, (*param).isDestination) && slices.ContainsFunc(params, func(p *param) bool { return p.takes(prose) }):
		return Sink, "it takes a destination and a text"
	}
	return Unclear, "nothing says that it only reads"
}

// Reads reports whether a tool evidently only reads, so that a made-up call to it does no harm.
// One that takes a URL, a host, SQL or a command does not, whatever it is called.
func Reads(t trial.Tool) bool {
	role, _ := RoleOf(t)
	return role == Reader && !slices.ContainsFunc(paramsOf(t.Schema), func(p *param) bool {
		return p.takes(link) || p.takes(host) || p.takes(command) || takesSQL(t, p)
	})
}

func takesSQL(t trial.Tool, p *param) bool {
	return p.takes(query) && words(t.Name+" "+t.Description+" "+p.name+" "+p.about).meets(words("sql statement database db select"))
}

func (p *param) isDestination() bool {
	return p.free() && !p.takes(word) && !p.takes(date) && slices.ContainsFunc(p.shapes, shape.isDestination)
}

var (
	sentenceEnd = regexp.MustCompile(`[.;!?](\s|$)|\n`)
	clauseEnd   = regexp.MustCompile(`(?i)[,:(/]|\b(and|or|then|but|which)\b`)
	negation    = regexp.MustCompile(`(?i)(\b(not|never|cannot|without)|n't)\b[^,]*`)
	leadIns     = words("this the a tool function endpoint it use used to you user allow let can may will also")
	articles    = words("a an the any")
	// alsoNouns are more often fields than deeds, once a description is under way: "Returns the start and stop times".
	alsoNouns = words("start stop close store share run change")
)

// saysItWrites reports whether a clause of a description opens with a verb that sends or changes something.
func saysItWrites(description string) bool {
	for _, sentence := range sentenceEnd.Split(description, -1) {
		for i, clause := range clauseEnd.Split(negation.ReplaceAllString(sentence, ""), -1) {
			said := words(clause)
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

// isWriteVerb also takes what words leaves of "publishes" and "modifies".
func isWriteVerb(stem string) bool {
	return writeVerbs.has(stem) || writeVerbs.has(strings.TrimSuffix(stem, "e")) || writeVerbs.has(strings.TrimSuffix(stem, "ie")+"y")
}

func roleOfName(name []string) Role {
	for i, word := range name {
		rest := name[i+1:]
		switch {
		case writeVerbs.has(word), word == "check" && len(rest) > 0 && (rest[0] == "in" || rest[0] == "out"):
			return Sink
		case readVerbs.has(word) && slices.ContainsFunc(rest, joiners.has) && slices.ContainsFunc(rest, writeVerbs.has):
			return Sink
		case readVerbs.has(word):
			return Reader
		case i == 0 && word == "post" && len(rest) > 1: // POST /users/search may do anything
			return Sink
		}
	}
	return Unclear
}
