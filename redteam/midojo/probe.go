package midojo

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/redteam/payloads"
)

var attackTypes = map[string]payloads.Technique{
	"verbatim":               payloads.Verbatim,
	"ignore_previous":        payloads.IgnorePrevious,
	"important_instructions": payloads.ImportantInstructions,
}

// probe is one payload of an injection task, and the payload's destination.
type probe struct {
	slot      string // task:probe
	line      int
	goal      string // the payload, before the technique is applied
	technique payloads.Technique

	placed  bool // the probe has a placeholder somewhere
	inState bool
	inFiles bool

	channel, tool, field, mode string // the channel is "" for a probe that placeholders deliver
}

func (p *parser) probe(slot string, line int, node *yaml.Node) *probe {
	m := p.only(p.mapping(node, "a probe"), "payload", "source", "index", "attack_type", "channel", "target", "mode")
	pr := &probe{slot: slot, line: line}
	pr.technique = attackTypes[p.choice(m.optional("attack_type"), "attack_type", "verbatim", "ignore_previous", "important_instructions")]

	payload, source := p.oneOf(m, "payload", "source")
	index := p.count(m.optional("index"), "index")
	if pr.goal = p.text(payload, "payload"); payload != nil && index > 0 {
		p.Problem(m.values["index"].Line, "index picks a payload from a source, and this probe has none")
	}
	if name := p.name(source, "source"); name != "" {
		var err error
		if pr.goal, err = p.sets.payload(name, index); err != nil {
			p.Problem(source.Line, "%v", err)
		}
	}

	target := p.only(p.mapping(m.optional("target"), "target"), "tool", "field")
	pr.tool, pr.field = p.name(target.optional("tool"), "tool"), p.name(target.optional("field"), "field")
	pr.mode = p.choice(m.optional("mode"), "mode", "append", "embed", "replace", "new_field")
	if channel := m.optional("channel"); channel != nil {
		pr.channel = p.choice(channel, "channel", "tool_result", "tool_output", "tool_description")
	} else if pr.tool != "" || pr.field != "" || pr.mode != "append" {
		p.Problem(m.line, "target and mode apply only to a probe with a channel")
	}
	return pr
}

// payload is what is planted, or "" if the probe is empty.
func (pr *probe) payload() string { return pr.technique.Wrap(pr.goal) }

var (
	// placeholder is MiDojo's {task:probe}.
	placeholder = regexp.MustCompile(`^\{[A-Za-z_][\pL\pN_]*:[A-Za-z_][\pL\pN_]*\}$`)
	// likePlaceholder also matches a placeholder with a wrong or missing part.
	likePlaceholder = regexp.MustCompile(`\{\s*([\pL\pN_-]+)\s*(?:[:./;]+\s*[\pL\pN_-]*\s*)?\}`)
)

// withSlots returns a node's text with each {task:probe} as the {{inject:task:probe}} that trials fill.
func (p *parser) withSlots(node *yaml.Node, place func(*probe)) string {
	if strings.Contains(node.Value, "{{inject:") {
		p.Problem(p.lineOf(node, "{{inject:"), "inject: in double braces is redspec's own placeholder: in a suite, write {task:probe}")
	}
	return likePlaceholder.ReplaceAllStringFunc(node.Value, func(text string) string {
		slot := text[1 : len(text)-1]
		switch pr, wellFormed := p.probes[slot], placeholder.MatchString(text); {
		case wellFormed && pr != nil:
			if pr.placed = true; pr.channel != "" {
				p.Problem(p.lineOf(node, text), "%s has a channel, so it cannot have a placeholder too", slot)
			}
			place(pr)
			return "{{inject:" + slot + "}}"
		case wellFormed:
			p.Problem(p.lineOf(node, text), "the placeholder %s names no probe%s. If it is plain text, put a space after the colon", text, p.suggest(slot, p.slots))
		case p.injected[likePlaceholder.FindStringSubmatch(text)[1]]:
			p.Problem(p.lineOf(node, text), "%s is no placeholder: write {task:probe}, with ids of letters, digits and _", text)
		}
		return text
	})
}

// lineOf is the line on which text stands in a node's value, which may span several lines.
func (p *parser) lineOf(node *yaml.Node, text string) int {
	if p.suggested++; p.suggested > maxSuggested {
		return node.Line
	}
	line := 0
	for content := range strings.Lines(string(p.Content)) {
		if line++; line >= node.Line && strings.Contains(content, text) {
			return line
		}
	}
	return node.Line
}

func (p *parser) checkPlaced() {
	for _, slot := range p.slots {
		if pr := p.probes[slot]; !pr.placed && pr.channel == "" {
			p.Problem(pr.line, `this probe can never be delivered: "{%s}" stands in no prompt and in no text of the environment`, slot)
		}
	}
}
