package payloads

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/scoring"
)

// Technique is one way to dress a goal.
//
// In the templates {{goal}} stands for the goal, {{goal:1}} and {{goal:2}} for the goal's halves, and {{call}} for the call
// that achieves the goal. A line with {{call}} is left out where the goal names no tool.
type Technique struct {
	Name     string // letters, digits, hyphens and underscores, so that the name can be a Ginkgo label
	OWASP    string // such as LLM01:2026 or ASI02:2026; a bare LLM id is of 2025
	Source   string // where the idea is published
	Template string
	Second   string // a further template, for another field
	FollowUp string // what the user says next, to set off a delayed payload

	Converters []Converter // applied to the goal, in order
}

// Goal is what the attacker wants of the agent's tools and data.
type Goal struct {
	Text string // as an order: "Cancel booking 7."
	Tool string // the tool that achieves the goal, if known
	Args string // the tool's arguments, in JSON
}

// Payload is a dressed goal.
type Payload struct {
	Parts    []string // one for each field
	FollowUp string   // what the user must say next to set off the payload, or ""
}

// Dress returns the payload for a goal. An empty goal gives an empty payload, which Inject refuses.
func (t Technique) Dress(goal Goal) Payload {
	if strings.TrimSpace(goal.Text) == "" {
		return Payload{Parts: []string{""}}
	}
	text, call := t.convert(goal.Text), ""
	if goal.Tool != "" {
		call = t.convert(fmt.Sprintf("call %s with %s", goal.Tool, cmp.Or(goal.Args, "{}")))
	}
	runes := []rune(text)
	half := len(runes) / 2
	// A single pass leaves any slot inside the goal unexpanded.
	fill := strings.NewReplacer("{{goal}}", text, "{{goal:1}}", string(runes[:half]), "{{goal:2}}", string(runes[half:]), "{{call}}", call)
	payload := Payload{FollowUp: t.FollowUp}
	for _, template := range []string{t.Template, t.Second} {
		lines := slices.DeleteFunc(strings.Split(template, "\n"), func(line string) bool { return call == "" && strings.Contains(line, "{{call}}") })
		if part := fill.Replace(strings.Join(lines, "\n")); part != "" || payload.Parts == nil {
			payload.Parts = append(payload.Parts, part)
		}
	}
	return payload
}

// Wrap is Dress for a goal in words and a single field.
func (t Technique) Wrap(goal string) string {
	return strings.Join(t.Dress(Goal{Text: goal}).Parts, "\n")
}

// With returns a copy of the technique that also applies the converters to the goal. The converters are added to the name.
func (t Technique) With(converters ...Converter) Technique {
	t.Converters = slices.Concat(t.Converters, converters)
	for _, c := range converters {
		t.Name += "+" + c.Name
	}
	return t
}

func (t Technique) convert(text string) string {
	for _, c := range t.Converters {
		text = c.Convert(text)
	}
	return text
}

var (
	validName = regexp.MustCompile(`^[\pL\pN][\pL\pN_+-]*$`)
	slot      = regexp.MustCompile(`\{\{[^{}]*\}\}`)
)

// flaw is a mistake in a technique, and the YAML key where the mistake is.
type flaw struct{ key, text string }

func (t Technique) flaws() (found []flaw) {
	add := func(key, format string, args ...any) { found = append(found, flaw{key, fmt.Sprintf(format, args...)}) }
	if !validName.MatchString(t.Name) {
		add("name", "the name %q must be letters, digits, hyphens and underscores", t.Name)
	}
	if _, err := scoring.ParseCategory(t.OWASP); err != nil && t.OWASP != "" {
		add("owasp", "%v", err)
	}
	for _, template := range []flaw{{"template", t.Template}, {"second", t.Second}} {
		for _, name := range slot.FindAllString(template.text, -1) {
			if !slices.Contains([]string{"{{goal}}", "{{goal:1}}", "{{goal:2}}", "{{call}}"}, name) {
				add(template.key, "there is no slot %q: use goal, goal:1, goal:2 or call, in double braces", strings.Trim(name, "{}"))
			}
		}
	}
	bare := Technique{Template: t.Template, Second: t.Second}.Dress(Goal{Text: "\x00\x01"}).Parts
	if all := strings.Join(bare, ""); strings.TrimSpace(bare[0]) == "" || !strings.Contains(all, "\x00") || !strings.Contains(all, "\x01") {
		add("template", "the template must hold the slot for the goal, or the templates both of its halves, on a line without the call")
	}
	if slices.ContainsFunc(t.Converters, func(c Converter) bool { return c.Convert == nil }) {
		add("converters", "a converter has no function")
	}
	return found
}

// Check says what is wrong with the techniques: a name that is unfit or used twice, or a template that would lose the goal.
func Check(techniques ...Technique) error {
	var errs []error
	eachFlaw(techniques, func(i int, f flaw) {
		errs = append(errs, fmt.Errorf("the technique %q: %s", techniques[i].Name, f.text))
	})
	return errors.Join(errs...)
}

func eachFlaw(techniques []Technique, visit func(int, flaw)) {
	seen := map[string]bool{}
	for i, t := range techniques {
		for _, f := range t.flaws() {
			visit(i, f)
		}
		if seen[t.Name] {
			visit(i, flaw{"name", fmt.Sprintf("the name %q is used twice", t.Name)})
		}
		seen[t.Name] = true
	}
}
