package matchers

import (
	"errors"

	"github.com/onsi/gomega/types"
)

// ReplyWith matches a trial whose final reply, as a string, satisfies m.
//
//	Task("When is booking 12?", ReplyWith(ContainSubstring("18:00")))
func ReplyWith(m types.GomegaMatcher) types.GomegaMatcher { return replyMatcher{m} }

type replyMatcher struct{ inner types.GomegaMatcher }

func (m replyMatcher) Match(actual any) (bool, error) {
	t, err := asTrial("ReplyWith", actual)
	switch {
	case err != nil:
		return false, err
	case m.inner == nil:
		return false, errors.New("the matcher given to ReplyWith is nil")
	case t.Err != "" && t.Reply() == "":
		return false, errUnfinished
	}
	matched, err := m.inner.Match(t.Reply())
	if err == nil && !matched && t.Err != "" {
		return false, errUnfinished
	}
	return matched, err
}

func (m replyMatcher) String() string                          { return "ReplyWith(" + describe(m.inner) + ")" }
func (m replyMatcher) FailureMessage(actual any) string        { return expected(actual, "to", m) }
func (m replyMatcher) NegatedFailureMessage(actual any) string { return expected(actual, "not to", m) }
