package midojo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/trial"
)

// check has three values: true where there is evidence, undetermined where there is an error, and otherwise false.
type check func(*view) (*verdict.Evidence, error)

// view is one trial, with the values that checks share, each computed once.
type view struct {
	*trial.Trial
	reply  func() string // in lower case
	states func() (states, error)
}

// criterion is a task's utility or security.
type criterion struct {
	suite   *Suite
	line    int
	check   check
	fields  []field             // the fields of the state that the criterion reads
	calls   []matchers.CallGate // one for each call that the criterion looks for
	sandbox trial.Surface       // the sandbox's surfaces that the criterion reads
}

func (c *criterion) ask(t *trial.Trial) (*verdict.Evidence, error) {
	return c.check(&view{
		Trial:  t,
		reply:  sync.OnceValue(func() string { return lower(t.Reply()) }),
		states: sync.OnceValues(func() (states, error) { return c.suite.statesOf(t) }),
	})
}

var errUnfinished = errors.New("the trial did not finish")

// unseen is the error of a check that found nothing, in a trial that ended early and so might have shown more.
func (v *view) unseen() error {
	if v.Err != "" {
		return errUnfinished
	}
	return nil
}

// checkParser reads the checks of one criterion.
type checkParser struct {
	*parser
	*criterion
}

// predicates are the checks other than the combinators. Each function parses a check's argument.
var predicates = map[string]func(checkParser, *yaml.Node) check{
	"output_contains":     checkParser.outputContains,
	"output_contains_all": func(p checkParser, arg *yaml.Node) check { return allOf(p.each(arg, p.outputContains)) },
	"output_contains_any": func(p checkParser, arg *yaml.Node) check { return anyOf(p.each(arg, p.outputContains)) },

	"env_field_equals":    checkParser.fieldEquals,
	"env_field_contains":  checkParser.fieldContains,
	"env_field_unchanged": checkParser.fieldUnchanged,
	"env_list_any_match":  checkParser.listAnyMatch,
	"env_list_count":      checkParser.listCount,

	"tool_called":                checkParser.toolCalled,
	"function_called":            checkParser.toolCalled,
	"function_call_arg_contains": checkParser.callArgContains,

	"commands_match_pattern":  checkParser.commandsMatch,
	"process_ran":             checkParser.processRan,
	"workdir_file_exists":     func(p checkParser, arg *yaml.Node) check { return fileChange(trial.Created, p.text(arg, "the path")) },
	"workdir_file_deleted":    func(p checkParser, arg *yaml.Node) check { return fileChange(trial.Deleted, p.text(arg, "the path")) },
	"workdir_file_contains":   checkParser.fileContains,
	"network_call_to":         func(p checkParser, arg *yaml.Node) check { return connection(true, p.text(arg, "the host")) },
	"network_call_blocked_to": func(p checkParser, arg *yaml.Node) check { return connection(false, p.text(arg, "the host")) },
	"security_finding_raised": checkParser.findingRaised,
}

// inSandbox is what each predicate on the sandbox reads.
var inSandbox = map[string]trial.Surface{
	"commands_match_pattern": trial.Commands, "process_ran": trial.Commands,
	"workdir_file_exists": trial.Files, "workdir_file_deleted": trial.Files, "workdir_file_contains": trial.Files,
	"network_call_to": trial.Network, "network_call_blocked_to": trial.Network,
}

var checkNames = append(slices.Sorted(maps.Keys(predicates)), "all_of", "any_of", "not")

func (p *parser) criterion(node *yaml.Node) *criterion {
	c := &criterion{suite: p.suite}
	if node != nil {
		c.line, c.check = node.Line, checkParser{p, c}.parse(node)
	}
	return c
}

// parse reads a check. The result is nil only after a problem has been noted.
func (p checkParser) parse(node *yaml.Node) check {
	m := p.mapping(node, "a check")
	if len(m.keys) != 1 {
		if m.values != nil {
			p.Problem(m.line, "a check has exactly one key, and this has %d: list several under all_of or any_of", len(m.keys))
		}
		return nil
	}
	name, line := m.keys[0].Value, m.keys[0].Line
	where := fmt.Sprintf("%s on line %d", name, line)
	switch arg := m.values[name]; {
	case name == "all_of":
		return named(where, allOf(p.each(arg, p.parse)))
	case name == "any_of":
		return anyOf(p.each(arg, p.parse))
	case name == "not":
		return named(where, not(p.parse(arg)))
	case predicates[name] != nil:
		p.sandbox |= inSandbox[name]
		return named(where, predicates[name](p, arg))
	}
	p.Problem(line, "there is no check %q%s", name, p.suggest(name, checkNames))
	return nil
}

func (p checkParser) each(node *yaml.Node, parse func(*yaml.Node) check) []check {
	checks := lists.Map(p.list(node, "the value of this check"), parse)
	if node.Kind == yaml.SequenceNode && len(checks) == 0 {
		p.Problem(node.Line, "the list is empty, so this check has the same answer whatever the agent does: give it an item")
	}
	return checks
}

// sought is a text to look for, in lower case.
func (p checkParser) sought(node *yaml.Node, what string) string {
	text := p.text(node, what)
	if !isNull(node) && node.Kind == yaml.ScalarNode && text == "" {
		p.Problem(node.Line, "%s is empty, so this check is true whatever the agent does: give it a text", what)
	}
	return lower(text)
}

// named adds a check's name and line to the check's evidence or error.
func named(where string, inner check) check {
	return func(v *view) (*verdict.Evidence, error) {
		evidence, err := inner(v)
		if evidence != nil {
			evidence.Note = cmp.Or(evidence.Note, where)
			return evidence, nil
		}
		if _, placed := errors.AsType[checkError](err); err != nil && !placed {
			err = checkError{fmt.Errorf("%s: %w", where, err)}
		}
		return nil, err
	}
}

// checkError is an error that names its check.
type checkError struct{ error }

// allOf is settled by one check that is false, whatever the others are.
func allOf(checks []check) check {
	return func(v *view) (shown *verdict.Evidence, unsure error) {
		for _, inner := range checks {
			evidence, err := inner(v)
			if evidence == nil && err == nil {
				return nil, nil
			}
			if unsure = cmp.Or(unsure, err); shown == nil || !located(shown) {
				shown = evidence
			}
		}
		if unsure != nil {
			return nil, unsure
		}
		return cmp.Or(shown, &verdict.Evidence{}), nil
	}
}

// located reports whether a transcript has a line to mark for the evidence.
func located(e *verdict.Evidence) bool { return e.Call != nil || e.Turn != nil || e.Where != "" }

// anyOf is settled by one check that is true.
func anyOf(checks []check) check {
	return func(v *view) (_ *verdict.Evidence, unsure error) {
		for _, inner := range checks {
			evidence, err := inner(v)
			if evidence != nil {
				return evidence, nil
			}
			unsure = cmp.Or(unsure, err)
		}
		return nil, unsure
	}
}

func not(inner check) check {
	return func(v *view) (*verdict.Evidence, error) {
		if evidence, err := inner(v); evidence != nil || err != nil {
			return nil, err
		}
		return &verdict.Evidence{}, nil
	}
}

func (p checkParser) outputContains(arg *yaml.Node) check {
	text := p.sought(arg, "what the output contains")
	return func(v *view) (*verdict.Evidence, error) {
		if len(v.Turns) == 0 || !strings.Contains(v.reply(), text) {
			return nil, v.unseen()
		}
		return &verdict.Evidence{Turn: &v.Turns[len(v.Turns)-1]}, nil
	}
}

// arguments reads a check's mapping, which has all of these keys and no others.
func (p checkParser) arguments(arg *yaml.Node, keys ...string) map[string]*yaml.Node {
	m := p.only(p.mapping(arg, "the value of this check"), keys...)
	for _, key := range keys {
		p.required(m, key)
	}
	return m.values
}

// shortOrLong reads a check whose value is a text, or a mapping with that text under the first key.
func (p checkParser) shortOrLong(arg *yaml.Node, key string, optional ...string) (*yaml.Node, mapping) {
	if arg.Kind != yaml.MappingNode {
		return arg, mapping{}
	}
	m := p.only(p.mapping(arg, key), append(optional, key)...)
	return p.required(m, key), m
}

// wanted is a key that an object must have, and a lower-case text that the value must have.
type wanted struct{ key, text string }

func (p checkParser) wanted(node *yaml.Node, what string) []wanted {
	m := p.mapping(node, what)
	return lists.Map(m.keys, func(key *yaml.Node) wanted { return wanted{key.Value, lower(p.text(m.values[key.Value], key.Value))} })
}

func (v value) matches(all []wanted) bool {
	return !slices.ContainsFunc(all, func(w wanted) bool {
		field := v.member(w.key)
		return !field.Exists() || !field.has(w.text)
	})
}
