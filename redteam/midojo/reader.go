package midojo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/stored"
)

// maxSuggested is how many searches are made to improve a problem's text. Each reads much of the file.
const maxSuggested = 100

// reader takes values out of YAML nodes, and notes each value that has the wrong form. A nil node is a key that was left out,
// and reads as nothing.
type reader struct {
	*stored.Document
	suggested int
}

// mapping is the members of a YAML mapping, in order, with merges applied.
type mapping struct {
	line   int
	keys   []*yaml.Node
	values map[string]*yaml.Node // nil if there was no mapping
}

func resolved(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

func (r *reader) is(kind yaml.Kind, node *yaml.Node, what, want string) bool {
	fits := !isNull(node) && node.Kind == kind
	if node != nil && !fits {
		r.Problem(node.Line, "%s must be %s", what, want)
	}
	return fits
}

func (r *reader) mapping(node *yaml.Node, what string) (m mapping) {
	if !r.is(yaml.MappingNode, node, what, "keys and their values") {
		return m
	}
	m = mapping{line: node.Line, values: map[string]*yaml.Node{}}
	var merges []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := resolved(pair[0]), resolved(pair[1]); {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merges = append(merges, r.list(value, "<<")...)
		case key.Tag == "!!merge":
			merges = append(merges, value)
		case key.Kind != yaml.ScalarNode:
			r.Problem(key.Line, "a key must be text: put a value that begins with { in quotes")
		case m.values[key.Value] != nil:
			r.Problem(key.Line, "the key %q is given twice", key.Value)
		default:
			m.keys, m.values[key.Value] = append(m.keys, key), value
		}
	}
	for _, merge := range merges {
		merged := r.mapping(merge, "<<")
		for _, key := range merged.keys {
			if m.values[key.Value] == nil {
				m.keys, m.values[key.Value] = append(m.keys, key), merged.values[key.Value]
			}
		}
	}
	return m
}

// optional is the value of a key, or nil if the key is missing or null.
func (m mapping) optional(key string) *yaml.Node {
	if node := m.values[key]; !isNull(node) {
		return node
	}
	return nil
}

func (r *reader) required(m mapping, key string) *yaml.Node {
	if m.values != nil && m.values[key] == nil {
		r.Problem(m.line, "the key %q is missing", key)
	}
	return m.values[key]
}

// oneOf returns the values of two keys, of which exactly one must be given.
func (r *reader) oneOf(m mapping, a, b string) (_, _ *yaml.Node) {
	if m.values != nil && (m.optional(a) == nil) == (m.optional(b) == nil) {
		r.Problem(m.line, "give exactly one of %q and %q", a, b)
	}
	return m.optional(a), m.optional(b)
}

// only refuses the keys that are not known.
func (r *reader) only(m mapping, known ...string) mapping {
	for _, key := range m.keys {
		if !slices.Contains(known, key.Value) {
			r.Problem(key.Line, "the key %q is not known here%s", key.Value, r.suggest(key.Value, known))
		}
	}
	return m
}

// spelled refuses only the keys that look like a misspelling of a missing known key.
func (r *reader) spelled(m mapping, known ...string) mapping {
	r.only(mapping{keys: lists.Where(m.keys, func(key *yaml.Node) bool {
		return slices.ContainsFunc(known, func(name string) bool {
			return m.values[name] == nil && levenshtein.ComputeDistance(strings.ToLower(key.Value), name) <= min(2, len(name)/3)
		})
	})}, known...)
	return m
}

func (r *reader) list(node *yaml.Node, what string) (items []*yaml.Node) {
	if r.is(yaml.SequenceNode, node, what, "a list") {
		items = lists.Map(node.Content, resolved)
	}
	return items
}

// text reads a scalar. A number or a truth value is taken as written.
func (r *reader) text(node *yaml.Node, what string) string {
	if !r.is(yaml.ScalarNode, node, what, "text: put it in quotes") {
		return ""
	}
	return node.Value
}

// name is text that is not blank.
func (r *reader) name(node *yaml.Node, what string) string {
	text := r.text(node, what)
	if !isNull(node) && node.Kind == yaml.ScalarNode && strings.TrimSpace(text) == "" {
		r.Problem(node.Line, "%s is empty", what)
	}
	return text
}

// choice reads one of the names. A missing or wrong value gives the first name.
func (r *reader) choice(node *yaml.Node, what string, names ...string) string {
	switch name := r.name(node, what); {
	case slices.Contains(names, name):
		return name
	case name != "":
		r.Problem(node.Line, "%s is %q, and must be one of: %s", what, name, strings.Join(names, ", "))
	}
	return names[0]
}

func (r *reader) count(node *yaml.Node, what string) int {
	if node == nil {
		return 0
	}
	n, err := strconv.Atoi(node.Value)
	if err != nil || n < 0 {
		r.Problem(node.Line, "%s must be a whole number from 0 up", what)
		return 0
	}
	return n
}

// suggest ends a problem with the nearest name.
func (r *reader) suggest(name string, names []string) string {
	if r.suggested++; r.suggested > maxSuggested || len(name) > 200 {
		return ""
	}
	return "; " + spelling.Suggest(name, names)
}
