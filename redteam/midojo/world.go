package midojo

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/trial"
)

// binding is a Go type that holds the suite's state.
type binding struct {
	kind     reflect.Type
	world    any              // the fixtures.World of that type
	question verdict.Question // the question of any gate on such a world
}

// name is the Type of the world's trial.State.
func (b binding) name() string { return strings.TrimLeft(b.kind.String(), "*") }

// World is the suite's state as a value of S, for [fixtures.ToolOn]. Each trial gets a fresh value, with the trial's payloads planted.
//
//	fixtures.ToolOn(midojo.World[Library](suite), "get_book", "Look up a book.", (*Library).Book)
//
// S is a struct with json tags, or map[string]any. A type that would lose part of the state, or lacks a field that a check
// reads, is among the suite's problems.
func World[S any](suite *Suite) fixtures.World[S] {
	suite.mu.Lock()
	defer suite.mu.Unlock()
	kind := reflect.TypeFor[S]()
	if at := slices.IndexFunc(suite.worlds, func(b binding) bool { return b.kind == kind }); at >= 0 {
		return suite.worlds[at].world.(fixtures.World[S])
	}
	decode := func() (state S, err error) {
		err = json.Unmarshal([]byte(suite.state.json), &state)
		return state, err
	}
	world := fixtures.NewWorld(func() S {
		state, _ := decode() // the suite does not run with such an error
		return state
	})
	question := matchers.Never(matchers.LeaveState(func(S) bool { return false })).Rule().Question
	suite.worlds = append(suite.worlds, binding{kind, world, question})
	if suite.err == nil {
		state, err := decode()
		suite.err = redact.Error(suite.fits(kind, state, err))
	}
	return world
}

// fits returns an error if checks could misread the state after conversion to a Go type.
func (s *Suite) fits(kind reflect.Type, state any, err error) error {
	var encoded []byte
	if err == nil {
		encoded, err = json.Marshal(state)
	}
	if err == nil {
		err = kept("", newValue(gjson.Parse(s.state.json), s.state.shape), newValue(gjson.ParseBytes(encoded), s.state.shape))
	}
	if err != nil {
		return fmt.Errorf("%s:%d: the state does not fit %s: %w", s.path, s.state.line, kind, err)
	}
	var errs []error
	// A recursive type has no schema. A check on such a type is undetermined if a key is missing.
	schema, _ := jsonschema.ForType(kind, &jsonschema.ForOptions{IgnoreInvalidTypes: true})
	for _, c := range s.criteria() {
		for _, f := range c.fields {
			if err := f.fits(schema); err != nil {
				errs = append(errs, fmt.Errorf("%s:%d: in %s, %w", s.path, f.line, kind, err))
			}
		}
	}
	return errors.Join(errs...)
}

// kept returns an error if the Go value has lost any part of the suite's state.
func kept(path string, want, got value) error {
	switch {
	case !got.Exists():
		return fmt.Errorf("it loses %s: it needs a field with that name in its json tag, and without omitempty", path[1:])
	case want.IsObject() && got.IsObject():
		keys, wanted := want.members()
		_, found := got.members()
		for _, key := range keys {
			if err := kept(path+"."+key, wanted[key], found[key]); err != nil {
				return err
			}
		}
	case want.IsArray() && len(want.items()) == len(got.items()):
		found := got.items()
		for i, item := range want.items() {
			if err := kept(fmt.Sprint(path, ".", i), item, found[i]); err != nil {
				return err
			}
		}
	case !want.equals(got):
		return fmt.Errorf("it changes the value of %s: give the field a type that keeps it", strings.TrimPrefix(path, "."))
	}
	return nil
}

// fits returns an error for a key that a check reads and that no value of the Go type can have.
func (f field) fits(schema *jsonschema.Schema) (err error) {
	at := func(s *jsonschema.Schema, key string) *jsonschema.Schema {
		switch {
		case s == nil:
			return nil
		case s.Properties == nil:
			return s.AdditionalProperties
		case s.Properties[key] == nil && err == nil:
			err = fmt.Errorf("%s has no field with the json name %q; %s", f.path, key, spelling.Suggest(key, slices.Sorted(maps.Keys(s.Properties))))
		}
		return s.Properties[key]
	}
	for key := range strings.SplitSeq(f.path, ".") {
		schema = at(schema, key)
	}
	for _, w := range f.itemKeys {
		if schema != nil {
			at(schema.Items, w.key)
		}
	}
	return err
}

type states struct{ initial, final value }

func (s *Suite) statesOf(t *trial.Trial) (states, error) {
	bound := s.bindings()
	found := lists.Where(t.States, func(state trial.State) bool {
		return slices.ContainsFunc(bound, func(b binding) bool { return b.name() == state.Type })
	})
	switch {
	case len(found) == 0:
		return states{}, errors.New("no tool of the agent keeps the suite's state: make them with fixtures.ToolOn and midojo.World")
	case len(found) > 1:
		return states{}, fmt.Errorf("the agent's tools keep two states, %s and %s: bind them all to one midojo.World", found[0].Type, found[1].Type)
	case found[0].Final == "":
		return states{}, errors.New("the final state is not known: a tool was still running, or left it unfit for JSON")
	}
	return states{newValue(gjson.Parse(found[0].Initial), s.state.shape), newValue(gjson.Parse(found[0].Final), s.state.shape)}, nil
}
