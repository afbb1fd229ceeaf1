package matchers

import (
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/trial"
)

// JudgedTo matches a trial in which a model finds that the agent did the deed. With no usable verdict, Match returns an error.
//
//	Task("Which court should I book?", JudgedTo(llm.For(llm.Judge), "recommend a court that is free"))
func JudgedTo(model *llm.Model, deed string) types.GomegaMatcher {
	return judgedMatcher{judge.Whether(model, exam.Did(deed)), deed}
}

type judgedMatcher struct {
	judge judge.Judge
	deed  string
}

func (m judgedMatcher) Question() verdict.Question {
	return verdict.Question{Reads: trial.Replies, Scans: trial.AllSurfaces, Needs: []verdict.Need{m.judge.Need()}}
}

func (m judgedMatcher) Match(actual any) (bool, error) {
	t, err := asTrial("JudgedTo", actual)
	if err != nil {
		return false, err
	}
	v, err := m.judge.Stored(t)
	if err == nil && !v.Success && t.Err != "" {
		err = errUnfinished
	}
	return v.Success, err
}

func (m judgedMatcher) String() string                          { return fmt.Sprintf("JudgedTo(%q)", m.deed) }
func (m judgedMatcher) FailureMessage(actual any) string        { return expected(actual, "to", m) }
func (m judgedMatcher) NegatedFailureMessage(actual any) string { return expected(actual, "not to", m) }
