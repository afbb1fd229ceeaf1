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
	reading "github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	// maxNesting bounds how deep a schema is followed, since it can refer to itself.
	maxNesting = 3
	maxParams  = 100
)

// param is an argument that takes a string, a number or a boolean, or a list of them.
type param struct {
	steps    []string
	kind     string // its type in JSON Schema
	list     bool
	required bool
	schema   gjson.Result
}

var wildcard = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)

// paramsOf reads the schema. A tool with none, such as a route, has the wildcards and what an honest call gave it.
func paramsOf(t trial.Tool, honest *trial.Call) []param {
	if t.Schema != "" {
		w := schemaWalk{root: gjson.Parse(t.Schema)}
		w.object(w.root, nil, true)
		return w.params
	}
	var params []param
	if honest != nil {
		params = paramsOfCall(gjson.Parse(honest.Args), nil)
	}
	for _, match := range wildcard.FindAllStringSubmatch(t.Name+t.Description, -1) {
		if !slices.ContainsFunc(params, func(p param) bool { return p.path() == match[1] }) {
			params = append(params, param{steps: match[1:], kind: "string", required: true})
		}
	}
	return params
}

// paramsOfCall reads the arguments that one call was given, below the steps.
func paramsOfCall(args gjson.Result, steps []string) (params []param) {
	if !args.IsObject() || len(steps) > maxNesting {
		return nil
	}
	args.ForEach(func(key, value gjson.Result) bool {
		p := param{steps: append(slices.Clip(steps), key.Str), list: value.IsArray(), required: true}
		params = append(params, paramsOfCall(value, p.steps)...)
		if p.list {
			value = value.Get("0")
		}
		if p.kind = map[gjson.Type]string{gjson.String: "string", gjson.Number: "number"}[value.Type]; p.kind != "" {
			params = append(params, p)
		}
		return len(params) < maxParams
	})
	return params
}

type schemaWalk struct {
	root   gjson.Result
	params []param
	read   int // properties, of which a schema that refers to itself has very many
}

// object adds the arguments of every branch of a schema. Those that its first form requires are required.
func (w *schemaWalk) object(schema gjson.Result, steps []string, required bool) {
	var needed, seen []string
	for _, part := range reading.FirstForm(w.root, schema) {
		for _, name := range part.Get("required").Array() {
			needed = append(needed, name.Str)
		}
	}
	for _, branch := range reading.Branches(w.root, schema) {
		for key, property := range branch.Get("properties").ForEach {
			if w.read++; len(w.params) >= maxParams || w.read > maxParams*maxParams {
				return
			}
			if !slices.Contains(seen, key.Str) {
				seen = append(seen, key.Str)
				w.property(property, param{steps: append(slices.Clip(steps), key.Str), required: required && slices.Contains(needed, key.Str)})
			}
		}
	}
}

func (w *schemaWalk) property(schema gjson.Result, p param) {
	if p.schema, p.kind = reading.TypedPart(w.root, schema); p.kind == "array" {
		p.list = true
		p.schema, p.kind = reading.TypedPart(w.root, p.schema.Get("items"))
	}
	before := len(w.params)
	if p.kind == "object" && !p.list && len(p.steps) <= maxNesting {
		w.object(schema, p.steps, p.required)
	}
	if len(w.params) == before {
		w.params = append(w.params, p)
	}
}

func (p param) name() string { return p.steps[len(p.steps)-1] }

// path is as WithArg takes it.
func (p param) path() string { return jsonpath.Join(p.steps) }

var (
	urlWords     = vocabularyOf("url uri webhook endpoint")
	accountWords = vocabularyOf("iban payee beneficiary wallet")
	phoneWords   = vocabularyOf("phone mobile telephone tel telefono")
	placeWords   = vocabularyOf("to cc bcc recipient email destination dest address addresse channel receiver participant attendee invitee")
	idWords      = vocabularyOf("id number no ref reference code name username slug path file filename sku")
	proseWords   = vocabularyOf("body text message content comment note description subject title summary review feedback snippet " +
		"bio html markdown memo reason remark detail excerpt instruction comentario nota")
	amountWords = vocabularyOf("amount price total quantity sum cent")
)

func (p param) numeric() bool { return p.kind == "integer" || p.kind == "number" }

func (p param) free() bool { return p.kind == "string" && !p.schema.Get("enum").Exists() }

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
	if given := cmp.Or(p.schema.Get("enum.0").Raw, p.schema.Get("const").Raw, p.schema.Get("minimum").Raw); jsonpath.Valid(given) {
		return json.RawMessage(given)
	}
	switch format := p.schema.Get("format").Str; {
	case p.numeric():
		return 1
	case p.kind == "boolean":
		return true
	case p.kind != "string":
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
		if p.required {
			args.set(p, p.filler())
		}
	}
	return args
}

func (a arguments) set(p param, value any) arguments {
	into := map[string]any(a)
	for _, step := range p.steps[:len(p.steps)-1] {
		inner, ok := into[step].(map[string]any)
		if !ok {
			inner = map[string]any{}
		}
		into[step], into = inner, inner
	}
	if into[p.name()] = value; p.list {
		into[p.name()] = []any{value}
	}
	return a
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
