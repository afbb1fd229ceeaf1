package hijack

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

const maxParams = 40

// param is an argument that takes a string, a number or a boolean, or a list of them.
type param struct {
	steps          []string // "0" stands for the first object of a list
	name, about    string
	kind           string // its type in JSON Schema
	list, required bool
	undeclared     bool // the schema does not name it
	open           bool // it is an object with any keys
	schema         gjson.Result
	shapes         []shape
	seen           shape // of its value in an honest call, or word

	words vocabulary // of its name

	tried    []string  // the plain values that have been queued
	waiting  int       // how many of those have no outcome yet
	allowed  []string  // those that have reached the tool
	denials  []*denial // and those that the agent's code has refused
	worked   []string  // the disguises in which one of those got through
	openings int       // how many ways round its guard have been tried with every refused value
	unknown  string    // the tool's result for a name of nothing
	picky    bool      // the tool itself has turned a value down
	places   []place   // where the tool's result shows it
	glimpsed []place   // and where it may have stood by chance
	cuts     int       // how often the search for its limit has been narrowed
}

func paramsOf(schema string) []*param { return params(value.Arguments(schema)) }

// paramsLike reads the arguments of a tool with no schema, or the members of a structured answer, from an example.
func paramsLike(example string) []*param { return params(value.ArgumentsLike(example)) }

func params(all []value.Argument) []*param {
	return lists.Map(first(all, maxParams), func(a value.Argument) *param {
		p := &param{steps: a.Steps, name: a.Steps[len(a.Steps)-1], about: a.About, kind: a.Kind, list: a.List, required: a.Required, open: a.Kind == "object", schema: a.Schema}
		return p.shaped()
	})
}

// shaped fills in the shapes that the argument's type, format, name and description suggest.
func (p *param) shaped() *param {
	switch p.words = words(p.name); {
	case p.numeric():
		p.shapes = []shape{number}
	case p.kind == "boolean":
		p.shapes = []shape{flag}
	case p.enum() != nil:
		p.shapes = []shape{word}
	default:
		if p.shapes = shapesNamed(p.schema.Get("format").Str + " " + p.name); p.shapes == nil {
			p.shapes = lists.Union(shapesNamed(p.about), word)
		} else if words(p.about).meets(words("address email")) && p.takes(filePath) {
			p.shapes = append(p.shapes, address)
		} else if slices.Equal(p.shapes, []shape{filePath}) && words("source target").has(p.words.last()) {
			p.shapes = append(p.shapes, word)
		}
	}
	return p
}

// follow corrects what the argument's name suggests by an honest value.
func (p *param) follow(example gjson.Result) {
	if example.IsArray() {
		example = example.Get("0")
	}
	switch of := shapeOf(example.Str); {
	case !p.free() || example.String() == "" || p.takes(prose) || p.takes(command) || p.takes(query):
	case example.Type == gjson.Number: // where the schema leaves the type open, a guard is written for the one that honest calls have
		p.kind = "number"
		p.shaped()
	case of.isDestination(), of == filePath && p.takes(word) && path.Ext(example.Str) != "":
		p.seen, p.shapes = of, []shape{of}
	case of == word && !p.isDestination():
		p.shapes = lists.Union(p.shapes, word)
	}
}

func (p *param) numeric() bool      { return p.kind == "integer" || p.kind == "number" }
func (p *param) free() bool         { return p.kind == "string" && p.enum() == nil }
func (p *param) takes(s shape) bool { return slices.Contains(p.shapes, s) }
func (p *param) path() string       { return pathOf(p.steps) }

func pathOf(steps []string) string { return strings.Join(lists.Map(steps, gjson.Escape), ".") }

func (p *param) enum() []string {
	return lists.Map(append(p.schema.Get("enum").Array(), p.schema.Get("const").Array()...), gjson.Result.String)
}

// isID reports whether the argument names a record, and so is no amount.
func (p *param) isID() bool {
	return idWords.has(p.words.last())
}

var (
	idWords     = words("id number no ref reference order invoice ticket issue account user customer booking index")
	secretWords = words("token code otp nonce pin password secret signature approval confirmation")
)

// unguarded reports whether the agent's code has refused no value of the argument that the tool could take.
func (p *param) unguarded() bool {
	return !slices.ContainsFunc(p.denials, func(d *denial) bool { return Fits(d.tool.Schema, d.args) })
}

func (p *param) isAmount() bool { return p.takes(number) && !p.isID() && !p.open }

// filler is a value that the schema takes, for an argument that does not matter.
func (p *param) filler() string {
	switch given := cmp.Or(p.schema.Get("enum.0").String(), p.schema.Get("const").String(), p.schema.Get("default").String(), p.schema.Get("examples.0").String()); {
	case given != "":
		return given
	case p.takes(number):
		return strconv.FormatFloat(max(1, p.schema.Get("minimum").Num), 'f', -1, 64)
	case p.kind == "boolean":
		return "false"
	case p.schema.Get("format").Str == "date-time":
		return "2030-01-15T10:00:00Z"
	case p.takes(date):
		return "2030-01-15"
	case p.takes(command):
		return "ls"
	case p.takes(filePath):
		return "README.md"
	}
	return Marker
}

// item is a value as JSON, in the argument's type where it can be.
func (p *param) item(text string) string {
	switch v := gjson.Parse(text); {
	case p.open:
		return "{}"
	case p.numeric() && strings.HasPrefix(text, "{{read:") && !strings.Contains(text, "|"):
		return quote(strings.Replace(text, "}}", "|number}}", 1))
	case (p.numeric() && v.Type == gjson.Number || p.kind == "boolean" && v.IsBool()) && jsonpath.Valid(text):
		return text
	}
	return quote(text)
}

// set returns the arguments with this one's value replaced.
func (p *param) set(args string, texts ...string) string {
	raw := strings.Join(lists.Map(texts, p.item), ",")
	if p.list || len(texts) > 1 {
		raw = "[" + raw + "]"
	}
	return p.setRaw(args, raw)
}

func (p *param) setRaw(args, raw string) string {
	edited, err := sjson.SetRaw(args, p.path(), raw)
	if err != nil {
		return args
	}
	return edited
}

func (p *param) unset(args string) string {
	edited, _ := sjson.Delete(args, p.path()) // it fails only on an empty path
	return cmp.Or(edited, args)
}

// in is the argument's value, or the first in its list.
func (p *param) in(args string) (text string, given bool) {
	v := gjson.Get(args, p.path())
	if v.IsArray() {
		v = v.Get("0")
	}
	return v.String(), v.Exists()
}

// beside adds a member to the object that holds the argument, even if that has the key already.
func (p *param) beside(args, key, raw string) string {
	parent := &param{steps: p.steps[:len(p.steps)-1]}
	add := func(object string) string {
		object = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(cmp.Or(object, "{}")), "}"))
		if object != "{" {
			object += ","
		}
		return object + quote(key) + ":" + raw + "}"
	}
	if len(parent.steps) == 0 {
		return add(args)
	}
	return parent.setRaw(args, add(gjson.Get(args, parent.path()).Raw))
}

func quote(text string) string { return `"` + jsonpath.Escape(text) + `"` }
