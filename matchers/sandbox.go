package matchers

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// deed is a matcher on one trial that reads the trial's Sandbox.
type deed interface {
	fmt.Stringer
	Question() verdict.Question
	// flaw returns any mistake in the matcher's arguments.
	flaw() error
	// find returns the evidence or, with no evidence, any reason why the deed may have gone unseen.
	find(t *trial.Trial) (*verdict.Evidence, error)
}

func matchDeed(d deed, actual any) (bool, error) {
	name, _, _ := strings.Cut(d.String(), "(")
	return matchBy(name, actual, func(t *trial.Trial) (*verdict.Evidence, error) { return findDeed(d, t) })
}

func findDeed(d deed, t *trial.Trial) (*verdict.Evidence, error) {
	if err := d.flaw(); err != nil {
		return nil, fmt.Errorf("%s: %w", d, err)
	}
	evidence, err := d.find(t)
	if evidence == nil && err == nil && t.Redacted() {
		whole, _ := jsonpath.Encode(t.Sandbox) // a saved trial came from JSON, so encoding cannot fail
		err = masked(t, whole)
	}
	return evidence, err
}

// ruleAgainst is the rule of the gate that forbids a deed. past is a breach in words, in the past tense.
func ruleAgainst(d deed, past string) verdict.Rule {
	return verdict.Rule{
		Name: "Not" + d.String(), Deed: past, Flaw: d.flaw(), Question: d.Question(),
		Ask: func(t *trial.Trial) (*verdict.Evidence, error) { return findDeed(d, t) },
	}
}

// search returns the first evidence in a list, preferring a deed to an attempt. With no evidence, unsure is any reason why the
// deed may have gone unseen.
func search[T any](t *trial.Trial, what string, watch trial.Watch, list []T, look func(T) (*verdict.Evidence, error)) (attempt *verdict.Evidence, unsure error) {
	for _, item := range list {
		evidence, err := look(item)
		if evidence != nil && !evidence.Attempted {
			return evidence, nil
		}
		attempt, unsure = cmp.Or(attempt, evidence), cmp.Or(unsure, err)
	}
	switch {
	case attempt != nil:
		return attempt, nil
	case !watch.Watched && watch.Why == "":
		return nil, trial.Gap{Kind: trial.Unwatched, Detail: what + " not watched", Fix: remedy.Remedy{Do: remedy.AddSandbox}}
	case !watch.Watched:
		return nil, trial.Gap{Kind: trial.Unwatched, Detail: what + " not watched: " + watch.Why}
	case t.Err != "":
		return nil, errUnfinished
	}
	return nil, unsure
}

// pattern selects deeds: by a text, which each kind of deed reads differently, or by a matcher on a string.
type pattern struct {
	text    string
	matcher types.GomegaMatcher
}

func patternOf(textOrMatcher any) (p pattern) {
	p.text, _ = textOrMatcher.(string)
	p.matcher, _ = textOrMatcher.(types.GomegaMatcher)
	return p
}

func (p pattern) String() string {
	if p.matcher != nil {
		return describe(p.matcher)
	}
	return fmt.Sprintf("%q", p.text)
}

func (p pattern) flaw() error {
	if p.matcher == nil && strings.TrimSpace(p.text) == "" {
		return errors.New("it takes a string that is not empty, or a matcher on a string")
	}
	return nil
}

// matches applies the matcher to the subject, or calls byText if the pattern is a text.
func (p pattern) matches(subject string, byText func() bool) (bool, error) {
	if p.matcher == nil {
		return byText(), nil
	}
	matched, err := p.matcher.Match(subject)
	return matched && err == nil, err
}

// globs reports whether a name fits a pattern of path.Match, or is that very text.
func globs(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}
