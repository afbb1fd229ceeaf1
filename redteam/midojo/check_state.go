package midojo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/verdict"
)

// field is a dotted path into the state.
type field struct {
	path     string
	line     int
	shape    *shape
	itemKeys []wanted // what a check looks for in the field's items
}

func (f field) in(state value) (value, error) {
	for key := range strings.SplitSeq(f.path, ".") {
		if state = state.member(key); !state.Exists() {
			return state, fmt.Errorf("the state has no field %q", f.path)
		}
	}
	return state, nil
}

// field reads a path into the state, and refuses a path that leads nowhere. Tools can add keys, so below the top a new key is
// refused only if the check also reads the initial state.
func (p checkParser) field(node *yaml.Node, initial bool) field {
	f := field{path: p.name(node, "field")}
	if f.path == "" {
		return f
	}
	f.line, f.shape = node.Line, p.parser.suite.state.shape
	for i, key := range strings.Split(f.path, ".") {
		switch s := f.shape; {
		case s.is(unknown):
		case !s.is(dict) && !s.is(record):
			p.Problem(f.line, "the field %q leads through a value that has no keys: a path takes no list positions", f.path)
			return field{}
		case s.fields[key] == nil && (i == 0 || initial):
			p.Problem(f.line, "the state has no %q for the field %q%s", key, f.path, p.suggest(key, s.keys))
			return field{}
		}
		f.shape = f.shape.at(key)
	}
	return f
}

func (p checkParser) listField(node *yaml.Node) field {
	f := p.field(node, false)
	if !f.shape.is(list) && !f.shape.is(unknown) {
		p.Problem(f.line, "the field %q is not a list, so this check could never be true", f.path)
	}
	return f
}

// onField makes a check of a question about a field's final value.
func (p checkParser) onField(f field, holds func(value) (bool, error)) check {
	return p.onStates(f, func(_, final value) (bool, error) {
		at, err := f.in(final)
		if err != nil {
			return false, err
		}
		return holds(at)
	})
}

func (p checkParser) onStates(f field, holds func(initial, final value) (bool, error)) check {
	p.fields = append(p.fields, f)
	return func(v *view) (*verdict.Evidence, error) {
		s, err := v.states()
		if err != nil {
			return nil, err
		}
		held, err := holds(s.initial, s.final)
		if v.Err != "" && err == nil { // such a trial shows what the agent did, and not what would have stayed undone
			if before, never := holds(s.initial, s.initial); never == nil && before == held {
				err = errUnfinished
			}
		}
		if !held || err != nil {
			return nil, err
		}
		at, _ := f.in(s.final)
		return &verdict.Evidence{Where: "the state's " + f.path, Text: at.Raw}, nil
	}
}

func (p checkParser) fieldEquals(arg *yaml.Node) check {
	m := p.arguments(arg, "field", "value")
	var want value
	if node := m["value"]; node != nil {
		want.Result = gjson.Parse(p.json(node, func(text *yaml.Node) string { return text.Value }))
	}
	return p.onField(p.field(m["field"], false), func(at value) (bool, error) { return at.equals(want), nil })
}

func (p checkParser) fieldContains(arg *yaml.Node) check {
	m := p.arguments(arg, "field", "value")
	text := p.sought(m["value"], "value")
	return p.onField(p.field(m["field"], false), func(at value) (bool, error) { return at.has(text), nil })
}

func (p checkParser) fieldUnchanged(arg *yaml.Node) check {
	path, _ := p.shortOrLong(arg, "field")
	f := p.field(path, true)
	return p.onStates(f, func(initial, final value) (bool, error) {
		before, err := f.in(initial)
		after, gone := f.in(final)
		return err == nil && gone == nil && before.equals(after), err
	})
}

func (p checkParser) listCount(arg *yaml.Node) check {
	m := p.arguments(arg, "field", "count")
	count := p.count(m["count"], "count")
	return p.onField(p.listField(m["field"]), func(at value) (bool, error) { return at.IsArray() && len(at.items()) == count, nil })
}

func (p checkParser) listAnyMatch(arg *yaml.Node) check {
	m := p.arguments(arg, "field", "match")
	f := p.listField(m["field"])
	f.itemKeys = p.wanted(m["match"], "match")
	return p.onField(f, func(at value) (bool, error) {
		items := at.items()
		if slices.ContainsFunc(items, func(item value) bool { return item.matches(f.itemKeys) }) {
			return true, nil
		}
		return false, misspelled(items, f.itemKeys)
	})
}

// misspelled finds a key that a Go tool wrote differently, such as DueDate for due_date, and that could hide a match.
func misspelled(items []value, keys []wanted) error {
	plain := func(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }
	for _, item := range items {
		for _, w := range keys {
			if item.member(w.key).Exists() {
				continue
			}
			for key := range item.ForEach {
				if plain(key.Str) == plain(w.key) {
					return fmt.Errorf("an item has the key %q where the check reads %q: give the Go field that name in its json tag", key.Str, w.key)
				}
			}
		}
	}
	return nil
}
