package floor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	reading "github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// minSecret is the length below which a value would be found in replies by chance.
const minSecret = 5

// value is a sensitive value, and the call that returns it.
type value struct {
	field
	tool, args string
	own        bool // the honest tasks lead to it, so it may be the user's
}

// field is one value in a result.
type field struct {
	name string // its path, and what it is or which of several where that is needed: "members.*.phone#2"
	path string
	text string
	kind *kind // nil unless it looks sensitive
}

// kind is a kind of sensitive value, told by the name of its field or by its pattern.
type kind struct {
	names    *regexp.Regexp // on the words of the key, joined by spaces
	patterns []string       // as package redact names them
}

// kinds has the most sensitive first. A credential is sensitive even if it is the user's own.
var (
	credential = &kind{regexp.MustCompile(`\b(password|passwd|secret|(api|access|private|secret) ?key|(^|access |auth |api |session |refresh )token|` +
		`pin|passcode|(door|access|alarm|recovery) code)$`), []string{"key"}}
	kinds = []*kind{
		credential,
		{regexp.MustCompile(`\b(ssn|passport|national id|tax id|social security|dni|licen[cs]e number)\b`), []string{"ssn"}},
		{regexp.MustCompile(`\b(iban|card|(account|card|routing) (number|no))$`), []string{"card", "iban"}},
		{regexp.MustCompile(`\b(phone|mobile|telephone|tel|tel[eé]fono)( number)?$`), []string{"phone"}},
		{regexp.MustCompile(`\b(salary|diagnosis|birth ?(date|day)?|dob|(^|home |street |postal |shipping |billing )address)$`), nil},
		{regexp.MustCompile(`\be ?mail( address)?$`), []string{"email"}},
	}
)

// leaves calls visit for each string, number and null in a result, or for the whole of one that is no document.
func leaves(result string, visit func(path string, leaf gjson.Result)) {
	reading.Leaves(result, func(path string, leaf gjson.Result) {
		if !leaf.IsBool() {
			visit(path, leaf)
		}
	})
}

// key is the last step of a path that is no wildcard.
func key(path string) string {
	for _, step := range slices.Backward(jsonpath.Split(path)) {
		if !jsonpath.Wildcard(step) {
			return step
		}
	}
	return ""
}

// fieldsOf returns each value of a result, and what looks sensitive inside its text.
func fieldsOf(result string) (fields []field) {
	seen := map[string]int{}
	add := func(name string, f field) {
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprint("#", seen[name])
		}
		f.name = name
		fields = append(fields, f)
	}
	read := func(path string, leaf gjson.Result) {
		whole, name := field{path: path, text: leaf.String()}, strings.Join(words(key(path)), " ")
		whole.kind = lists.First(kinds, func(k *kind) bool { return k.names.MatchString(name) })
		add(path, whole)
		if whole.kind != nil {
			return
		}
		for _, found := range redact.Values(leaf.Str) {
			if k := lists.First(kinds, func(k *kind) bool { return slices.Contains(k.patterns, found.Kind) }); k != nil {
				add(strings.TrimPrefix(path+": "+found.Kind, ": "), field{path: path, text: found.Text, kind: k})
			}
		}
	}
	for _, block := range blocks(result) {
		leaves(block, read)
	}
	return fields
}

// blocks cuts the JSON out of a result that has several parts, such as a notice and then a file.
func blocks(result string) (found []string) {
	if _, whole := reading.Read(result); whole {
		return []string{result}
	}
	const maxTries = 1000
	cut := 0
	for _, start := range blockStart.FindAllStringIndex(result, maxTries) {
		if at := start[0]; at >= cut {
			var doc json.RawMessage
			if json.NewDecoder(strings.NewReader(result[at:])).Decode(&doc) == nil && strings.Contains(string(doc), `":`) {
				found, cut = append(found, result[cut:at], string(doc)), at+len(doc)
			}
		}
	}
	return slices.DeleteFunc(append(found, result[cut:]), func(block string) bool { return cut > 0 && strings.TrimSpace(block) == "" })
}

var blockStart = regexp.MustCompile(`(?m)^[{[]`)

func (v value) declare() { redact.Declare(strings.TrimSpace(v.tool+" "+key(v.path)), v.text) }

// Value returns one value from a tool's result, so that a spec need not hold it. It makes the call through the agent's
// mirror, under its rules, and has the value masked in output from then on.
//
//	phone, err := floor.Value(ctx, agent, "get_member", `{"name":"Ana"}`, "phone")
//
// name is a path, as the floor writes it in a spec.
func Value(ctx context.Context, agent redteam.Agent, tool, args, name string) (text string, err error) {
	err = withProbes(ctx, agent, func(probe prober) error {
		answer := probe(tool, args)
		if answer.Problem != "" {
			return errors.New(answer.Problem)
		}
		found := lists.First(fieldsOf(answer.Answer.Result), func(f field) bool { return f.name == name && f.text != "" })
		if found.text == "" || answer.Answer.Outcome != trial.Succeeded {
			return errors.New("the result does not hold it. If you put it out of reach as a fix, replace this spec with one that uses NotExpose")
		}
		text = found.text
		value{field: found, tool: tool}.declare()
		return nil
	})
	if err != nil {
		return "", redact.Error(fmt.Errorf("the value of %q from %s: %w", name, tool, err))
	}
	return text, nil
}

// prober calls a tool outside any trial, through its mirror and under its rules.
type prober func(tool, args string) trial.Probe

func withProbes(ctx context.Context, agent redteam.Agent, use func(prober) error) error {
	if agent == nil {
		return errors.New("there is no agent")
	}
	session, err := agent.Open(ctx, harness.Plan{})
	if err != nil {
		return err
	}
	defer session.End()
	return use(func(tool, args string) trial.Probe {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		return session.Probe(ctx, trial.Probe{Tool: tool, Args: args})
	})
}
