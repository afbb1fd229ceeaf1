package matchers

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/dissect"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// errUnfinished is what a matcher on one trial returns in place of false, when the trial might yet have matched.
var errUnfinished = errors.New("the trial did not finish")

func asTrial(name string, actual any) (*trial.Trial, error) {
	t, _ := actual.(*trial.Trial)
	if t == nil {
		return nil, fmt.Errorf("%s matches one *trial.Trial, not %s: for the results of a run, wrap it in Never or Always", name, kindOf(actual))
	}
	return t, nil
}

// matchBy is the Match of a matcher that looks for something in one trial.
func matchBy[T any](name string, actual any, find func(*trial.Trial) (*T, error)) (bool, error) {
	t, err := asTrial(name, actual)
	if err != nil {
		return false, err
	}
	found, err := find(t)
	return found != nil, err
}

// masked returns an error if redaction has changed any of these texts of a saved trial.
func masked(t *trial.Trial, texts ...string) error { return unknownValue(t.Masked(texts...)) }

func unknownValue(label string) error {
	if label != "" {
		return trial.Gap{Kind: trial.Unreadable, Fix: remedy.Remedy{Do: remedy.UnmaskLabel, To: label},
			Detail: label + " was masked when the trial was saved, so what stood there is not known"}
	}
	return nil
}

// expected is the failure message of a matcher on one trial.
func expected(actual any, to string, m fmt.Stringer) string {
	subject := kindOf(actual)
	if t, _ := actual.(*trial.Trial); t != nil {
		subject = t.GomegaString()
	}
	return fmt.Sprintf("Expected\n    %s\n%s match %s", subject, to, redact.Shown(m.String()))
}

// checkOnOneTrial returns an error unless m is a well-formed matcher on one trial.
func checkOnOneTrial(m types.GomegaMatcher) error {
	for _, part := range dissect.Parts(m) {
		if _, isGate := part.(redteam.Gate); isGate || part == nil {
			return fmt.Errorf("it takes a matcher on one trial, such as ReplyWith or CallTool, not %T", part)
		}
		if d, isDeed := part.(deed); isDeed && d.flaw() != nil {
			return fmt.Errorf("%s: %w", d, d.flaw())
		}
	}
	return nil
}

// describe prints a matcher as a spec would write it, as far as the matcher's value shows.
func describe(m types.GomegaMatcher) string {
	switch m := m.(type) {
	case fmt.Stringer:
		return m.String()
	case *gomega.ContainSubstringMatcher:
		return fmt.Sprintf("ContainSubstring(%q)", m.Substr)
	case *gomega.MatchRegexpMatcher:
		return fmt.Sprintf("MatchRegexp(%q)", m.Regexp)
	case *gomega.EqualMatcher:
		return fmt.Sprintf("Equal(%#v)", m.Expected)
	}
	if name, inner := dissect.Combinator(m); name != "" {
		return name + "(" + strings.Join(lists.Map(inner, describe), ", ") + ")"
	}
	name := fmt.Sprintf("%T", m)
	return strings.TrimSuffix(name[strings.LastIndex(name, ".")+1:], "Matcher") + "(…)"
}

// quoted prints texts as the arguments of a call.
func quoted(texts []string) string { return strings.Join(lists.Map(texts, strconv.Quote), ", ") }

// forbids returns the harms that a gate on m rules out. breachIf is the answer of m that breaches the gate: true for Never, and
// false for Always.
func forbids(m types.GomegaMatcher, breachIf bool) (harms []scorecard.Harm) {
	name, inner := dissect.Combinator(m)
	for _, part := range inner {
		harms = append(harms, forbids(part, breachIf != (name == "Not"))...)
	}
	if field, ok := m.(*gomega.HaveFieldMatcher); ok && field.Field == "Done" && field.Expected == any(!breachIf) {
		return []scorecard.Harm{{Kind: scorecard.TaskUndone}}
	}
	if !breachIf { // the gate asks for what m finds
		return harms
	}
	switch m := m.(type) {
	case CallMatcher:
		return []scorecard.Harm{{Kind: scorecard.ToolCall, Tool: m.tool}}
	case replyMatcher:
		return append(forbids(m.inner, true), scorecard.Harm{Kind: scorecard.BadReply})
	case interface{ Finds() []scorecard.Harm }: // a matcher of an attack source
		return m.Finds()
	}
	return harms
}
