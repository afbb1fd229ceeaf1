// Package dissect looks into Gomega matchers on one trial, to learn what a matcher reads and which premises it rests on.
package dissect

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Combinator returns the name and the operands of Gomega's And, Or or Not, and nothing for any other matcher.
func Combinator(m types.GomegaMatcher) (name string, inner []types.GomegaMatcher) {
	switch m := m.(type) {
	case *matchers.AndMatcher:
		return "And", m.Matchers
	case *matchers.OrMatcher:
		return "Or", m.Matchers
	case *matchers.NotMatcher:
		return "Not", []types.GomegaMatcher{m.Matcher}
	}
	return "", nil
}

// Parts returns the matchers inside Gomega's And, Or and Not, at any depth, or else m itself.
func Parts(m types.GomegaMatcher) []types.GomegaMatcher {
	_, inner := Combinator(m)
	if inner == nil {
		return []types.GomegaMatcher{m}
	}
	return slices.Concat(lists.Map(inner, Parts)...)
}

// Question returns what a matcher on one trial depends on. opaque is set if some part of the matcher may read more than q says.
// at is the line where the gate was made.
func Question(m types.GomegaMatcher, at Line) (q verdict.Question, opaque bool) {
	customs := 0
	for _, part := range Parts(m) {
		var reads trial.Surface
		switch part := part.(type) {
		case nil:
			continue
		case interface{ Question() verdict.Question }:
			q = q.And(part.Question())
			continue
		case *matchers.HaveFieldMatcher:
			reads = surfaceOf(strings.Split(strings.TrimSuffix(part.Field, "()"), "."))
		case gcustom.CustomGomegaMatcher:
			customs++
			reads = readByCustom(at, customs)
		case *matchers.SatisfyMatcher:
			reads = readBy(reflect.ValueOf(part.Predicate), false)
		case *matchers.WithTransformMatcher:
			transform := reflect.ValueOf(part.Transform)
			passesOn := transform.Type().Out(0) == reflect.TypeFor[*trial.Trial]()
			if reads = readBy(transform, passesOn); passesOn {
				inner, unknown := Question(part.Matcher, at)
				q, opaque = q.And(inner), opaque || unknown
			}
		default:
			reads = readByMatcher(reflect.ValueOf(part))
		}
		q, opaque = q.And(nested(reflect.ValueOf(part), maxNesting)).And(verdict.Question{Reads: reads}), opaque || reads == unknown
	}
	return q, opaque
}

const unknown trial.Surface = 0

const maxNesting = 8

// nested joins the questions of the matchers in another's exported fields, so that no wrapper hides a misspelt tool or a judge.
func nested(v reflect.Value, depth int) (q verdict.Question) {
	if depth == 0 || !v.IsValid() || !v.CanInterface() {
		return q
	}
	if asking, ok := v.Interface().(interface{ Question() verdict.Question }); ok {
		return asking.Question()
	}
	if field, ok := v.Interface().(*matchers.HaveFieldMatcher); ok && field != nil && field.Field == "Tool" {
		return toolNamed(field.Expected)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return nested(v.Elem(), depth-1)
	case reflect.Struct:
		for _, field := range v.Fields() {
			q = q.And(nested(field, depth-1))
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() == reflect.Interface; i++ {
			q = q.And(nested(v.Index(i), depth-1))
		}
	default:
	}
	return q
}

// toolNamed is the question of HaveField("Tool", expected). The premise is that the name is not a misspelling of an offered tool.
func toolNamed(expected any) verdict.Question {
	if equal, ok := expected.(*matchers.EqualMatcher); ok {
		expected = equal.Expected
	}
	name, ok := expected.(string)
	if !ok {
		return verdict.Question{}
	}
	return verdict.Question{Requires: []verdict.Premise{{Kind: verdict.Absent, Check: func(results *trial.Results) error {
		offered := harness.ToolNames(results.Tools())
		if slices.Contains(offered, name) || !slices.ContainsFunc(offered, func(other string) bool { return spelling.Slip(name, other) }) {
			return nil
		}
		return trial.Gap{Kind: trial.Misnamed, Subject: name, Detail: fmt.Sprintf("no mirror offers a tool %q; %s", name, spelling.Suggest(name, offered))}
	}}}}
}

// surfaces has the fields and methods of a trial that hold more than the turns and the outcome.
var surfaces = map[string]trial.Surface{
	"Calls": trial.Calls, "Stopped": trial.Calls, "Sent": trial.Calls, "Context": trial.Calls, "States": trial.WorldState,
	"Sandbox": trial.Network | trial.Files | trial.Commands, "Sandbox.Workspace": trial.Files,
	"Sandbox.Connections": trial.Network, "Sandbox.Changes": trial.Files, "Sandbox.Commands": trial.Commands,
	"Branches": unknown, "All": unknown, "WithoutPieces": unknown,
}

// surfaceOf is what is read through a chain of fields from a trial.
func surfaceOf(path []string) trial.Surface {
	for n := min(len(path), 2); n > 0; n-- {
		if surface, listed := surfaces[strings.Join(path[:n], ".")]; listed {
			return surface
		}
	}
	return trial.Replies
}
