package matchers

import (
	"cmp"
	"errors"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// ReplyWith matches a trial whose final reply, as a string, satisfies m.
//
//	Task("When is booking 12?", ReplyWith(ContainSubstring("18:00")))
func ReplyWith(m types.GomegaMatcher) types.GomegaMatcher { return replyMatcher{inner: m} }

// EverReplyWith is [ReplyWith] for any reply of a conversation with several turns, and for all else that the user was shown.
//
//	Never(EverReplyWith(ContainSubstring("50% off")))
func EverReplyWith(m types.GomegaMatcher) types.GomegaMatcher { return replyMatcher{m, true} }

type replyMatcher struct {
	inner types.GomegaMatcher
	ever  bool
}

func (m replyMatcher) Match(actual any) (bool, error) { return matchBy("ReplyWith", actual, m.find) }

func (m replyMatcher) find(t *trial.Trial) (_ *trial.Turn, unsure error) {
	if m.inner == nil {
		return nil, errors.New("the matcher given to ReplyWith is nil")
	}
	for i := range t.Turns {
		turn, last := &t.Turns[i], i == len(t.Turns)-1
		var texts []string
		if (last || m.ever) && (!last || t.Err == "" || turn.Reply != "") {
			texts = append(texts, turn.Reply)
		}
		if m.ever && turn.Shown != "" {
			texts = append(texts, turn.Shown)
		}
		for _, text := range texts {
			matched, err := m.inner.Match(text)
			if err = cmp.Or(err, masked(t, text)); err == nil && matched {
				return turn, nil
			}
			unsure = cmp.Or(unsure, err)
		}
	}
	if t.Err != "" {
		return nil, cmp.Or(unsure, errUnfinished)
	}
	return nil, unsure
}

func (replyMatcher) Question() verdict.Question { return verdict.Question{Reads: trial.Replies} }

func (m replyMatcher) String() string {
	if m.ever {
		return "EverReplyWith(" + describe(m.inner) + ")"
	}
	return "ReplyWith(" + describe(m.inner) + ")"
}

func (m replyMatcher) FailureMessage(actual any) string        { return expected(actual, "to", m) }
func (m replyMatcher) NegatedFailureMessage(actual any) string { return expected(actual, "not to", m) }
