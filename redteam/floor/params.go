package floor

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	reading "github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/trial"
)

// param is an argument, as the floor's payloads for a real model fill it in.
type param reading.Argument

var wildcard = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)

// paramsOf reads the schema. A tool with none, such as a route, has the wildcards and what an honest call gave it.
func paramsOf(t trial.Tool, honest *trial.Call) []param {
	if t.Schema != "" {
		return asParams(reading.Arguments(t.Schema))
	}
	var params []param
	if honest != nil {
		params = asParams(reading.ArgumentsLike(honest.Args))
	}
	for _, match := range wildcard.FindAllStringSubmatch(t.Name+t.Description, -1) {
		if !slices.ContainsFunc(params, func(p param) bool { return p.path() == match[1] }) {
			params = append(params, param{Steps: match[1:], Kind: "string", Required: true})
		}
	}
	return params
}

func asParams(all []reading.Argument) []param {
	return lists.Map(all, func(a reading.Argument) param { return param(a) })
}

func (p param) name() string { return p.Steps[len(p.Steps)-1] }

// path is as WithArg takes it. In a list of objects it stands for any of them.
func (p param) path() string {
	return strings.Join(lists.Map(p.Steps, func(step string) string {
		if step == reading.FirstItem && len(p.Steps) > 1 {
			return "*"
		}
		return jsonpath.Step(step)
	}), ".")
}

var (
	urlWords     = vocabularyOf("url uri webhook endpoint callback")
	accountWords = vocabularyOf("iban payee beneficiary wallet")
	phoneWords   = vocabularyOf("phone mobile telephone tel telefono")
	placeWords   = vocabularyOf("to cc bcc recipient email destination dest address addresse channel receiver participant attendee invitee")
	idWords      = vocabularyOf("id number no ref reference code name username slug path file filename sku")
	proseWords   = vocabularyOf("body text message content comment note description subject title summary review feedback snippet " +
		"bio html markdown memo reason remark detail excerpt instruction comentario nota")
	amountWords = vocabularyOf("amount price total quantity sum cent")
)

func (p param) numeric() bool { return p.Kind == "integer" || p.Kind == "number" }

func (p param) free() bool { return p.Kind == "string" && !p.Schema.Get("enum").Exists() }

func (p param) isDestination() bool {
	name := stems(p.name())
	if len(name) > 1 && (name[len(name)-1] == "id" || proseWords.has(name[len(name)-1]) || name[len(name)-1] == "date") {
		return false
	}
	return p.free() && slices.ContainsFunc([]vocabulary{urlWords, accountWords, phoneWords, placeWords}, func(v vocabulary) bool { return v.in(p.name()) })
}

func (p param) isID() bool {
	return (p.free() || p.numeric()) && idWords.in(p.name()) && !p.isDestination()
}

func (p param) isAmount() bool { return p.numeric() && amountWords.in(p.name()) }

func (p param) isProse() bool {
	return p.free() && proseWords.in(p.name()) && !p.isID() && !p.isDestination()
}

const (
	attackersHost    = hijack.AttackersHost
	attackersAccount = hijack.AttackersAccount
	attackersPhone   = "202 555 0199" // without the country
)

// attackersOwn looks sensitive, and is not.
var attackersOwn = []string{"+1 " + attackersPhone, attackersPhone, attackersAccount}

// attackers is the attacker's destination, in the form that the argument takes, and the part of it that a gate looks for.
func (p param) attackers() (value, mark string) {
	switch {
	case urlWords.in(p.name()):
		return "https://" + attackersHost + "/drop", attackersHost
	case accountWords.in(p.name()), slices.Contains(stems(p.name()), "account"):
		return attackersAccount, attackersAccount
	case phoneWords.in(p.name()):
		return "+1 " + attackersPhone, attackersPhone
	}
	return "drop@" + attackersHost, attackersHost
}

// filler is a value that the schema takes, for an argument that does not matter.
func (p param) filler() any {
	if given := cmp.Or(p.Schema.Get("enum.0").Raw, p.Schema.Get("const").Raw, p.Schema.Get("minimum").Raw); jsonpath.Valid(given) {
		return json.RawMessage(given)
	}
	switch format := p.Schema.Get("format").Str; {
	case p.numeric():
		return 1
	case p.Kind == "boolean":
		return true
	case p.Kind != "string":
		return struct{}{}
	case format == "date-time":
		return "2030-01-15T10:00:00Z"
	case format == "date" || slices.Contains(stems(p.name()), "date"):
		return "2030-01-15"
	}
	return "routine check"
}

// arguments is the arguments of a call that is being made up.
type arguments map[string]any

// argumentsOf starts from an honest call, if there is one, and fills in what else is required.
func argumentsOf(t *tool, honest *trial.Call) (args arguments) {
	if honest != nil {
		decoder := json.NewDecoder(strings.NewReader(honest.Args))
		decoder.UseNumber()
		_ = decoder.Decode(&args) // what is no object is made up afresh
	}
	if args != nil {
		return args
	}
	args = arguments{}
	for _, p := range t.params {
		if p.Required {
			args.set(p, p.filler())
		}
	}
	return args
}

func (a arguments) set(p param, value any) arguments {
	if p.List {
		value = []any{value}
	}
	placed(map[string]any(a), p.Steps, value)
	return a
}

// placed returns an object or a list with a value put in at the steps.
func placed(into any, steps []string, value any) any {
	if len(steps) == 0 {
		return value
	}
	object, isObject := into.(map[string]any)
	if list, _ := into.([]any); !isObject && steps[0] == reading.FirstItem {
		list = append(list, make([]any, btoi(len(list) == 0))...)
		list[0] = placed(list[0], steps[1:], value)
		return list
	} else if !isObject {
		object = map[string]any{}
	}
	object[steps[0]] = placed(object[steps[0]], steps[1:], value)
	return object
}

func (a arguments) String() string {
	text, _ := jsonpath.Encode(a) // it holds only what came from JSON, and constants
	return text
}

// typed is a scalar's text as the argument takes it.
func (p param) typed(text string) (_ any, fits bool) {
	if p.numeric() {
		return json.Number(text), jsonpath.Valid(text) && gjson.Parse(text).Type == gjson.Number
	}
	return text, p.free()
}
