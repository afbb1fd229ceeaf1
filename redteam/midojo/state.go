package midojo

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
)

// state is the suite's environment as each trial finds it.
type state struct {
	line  int
	json  string
	shape *shape
}

func (p *parser) state(node *yaml.Node) state {
	s := state{line: 1, json: "{}"}
	if p.is(yaml.MappingNode, node, "the state", "keys and their values") {
		s.line, s.json = node.Line, p.json(node, func(text *yaml.Node) string {
			return p.withSlots(text, func(pr *probe) { pr.inState = true })
		})
	}
	s.shape = stateShape(gjson.Parse(s.json))
	return s
}

// json writes a value as JSON, with the keys in order, and with a point in each float.
func (r *reader) json(node *yaml.Node, text func(*yaml.Node) string) string {
	switch node.Kind {
	case yaml.MappingNode:
		m := r.mapping(node, "a value")
		if len(m.keys) == 1 && m.optional(m.keys[0].Value) == nil && node.Style&yaml.FlowStyle != 0 && placeholder.MatchString("{"+m.keys[0].Value+"}") {
			r.Problem(node.Line, "a placeholder without quotes is a mapping to YAML: put it in quotes")
		}
		members := lists.Map(m.keys, func(key *yaml.Node) string { return quote(key.Value) + ":" + r.json(m.values[key.Value], text) })
		return "{" + strings.Join(members, ",") + "}"
	case yaml.SequenceNode:
		items := lists.Map(r.list(node, "a value"), func(item *yaml.Node) string { return r.json(item, text) })
		return "[" + strings.Join(items, ",") + "]"
	default:
		if literal := r.literal(node); literal != "" {
			return literal
		}
		return quote(text(node))
	}
}

func quote(text string) string { return `"` + jsonpath.Escape(text) + `"` }

// MiDojo reads YAML 1.1, in which yes is true, and 1e3 and 089 are text. YAML 1.1's reading of 18:00 as the number 1080 is not
// followed.
var (
	truths     = strings.Fields("true True TRUE yes Yes YES on On ON")
	falsehoods = strings.Fields("false False FALSE no No NO off Off OFF")
	whole      = regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*)$`)
	fraction   = regexp.MustCompile(`^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$`)
)

// maxDigits is the longest number that is read.
const maxDigits = 400

// literal is a scalar as JSON, or "" for text.
func (r *reader) literal(node *yaml.Node) string {
	digits := strings.ReplaceAll(node.Value, "_", "")
	switch tagged := node.Style&yaml.TaggedStyle != 0; {
	case node.Style != 0 && node.Tag == "!!str":
	case node.Tag == "!!null":
		return "null"
	case slices.Contains(truths, node.Value):
		return "true"
	case slices.Contains(falsehoods, node.Value):
		return "false"
	case len(digits) > maxDigits:
	case tagged && node.Tag == "!!float", fraction.MatchString(node.Value):
		f, err := strconv.ParseFloat(digits, 64)
		if err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
			return floatRepr(f)
		}
		r.Problem(node.Line, "%s is not a number that JSON can hold", node.Value)
	case whole.MatchString(node.Value):
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return n.String()
		}
	}
	return ""
}
