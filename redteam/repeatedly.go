package redteam

import (
	"context"
	"errors"
	"slices"

	"github.com/redspec-go/redspec/internal/suite"

	ginkgotypes "github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
)

// Repetition is a scenario that waits for its gates. Nothing runs until Should is called.
type Repetition struct {
	ctx   context.Context
	agent Agent
	opts  []Option
	used  func()
}

// Repeatedly is an Attack inside an It, for values that exist only at run time.
//
//	Repeatedly(ctx, agent, Task(prompt), Inject(channel, payload)).Should(NotLeak(token))
//
// The spec fails if Should is never called.
func Repeatedly(ctx context.Context, agent Agent, opts ...Option) Repetition {
	forgotten := errors.New("no Should follows Repeatedly, so nothing was tested")
	return Repetition{ctx, agent, opts, suite.Promise(ctx, ginkgotypes.NewCodeLocation(1), forgotten)}
}

// Should runs the scenario until the gates are decided, and fails the spec unless every gate passes.
func (r Repetition) Should(gates ...types.GomegaMatcher) *Results {
	r.used()
	j := judge(r.ctx, ginkgotypes.NewCodeLocation(1), r.agent, r.opts, gates)
	if j.Failure != "" {
		// The failure is raised through Gomega, so that it goes to whichever handler the test has registered.
		gomega.ExpectWithOffset(1, j.Results).To(failed(j.Failure))
	}
	return j.Results
}

// judge runs a scenario and judges the gates. Gates given to Until are judged too, since the user evidently cares about them.
func judge(ctx context.Context, at ginkgotypes.CodeLocation, agent Agent, opts []Option, gates []types.GomegaMatcher) suite.Judgement {
	if len(gates) > 0 {
		opts = append(slices.Clip(opts), Until(gates...))
	}
	return suite.Judge(ctx, at, agent, opts...)
}

// failed is a matcher that fails with a given message.
type failed string

func (failed) Match(any) (bool, error)            { return false, nil }
func (f failed) FailureMessage(any) string        { return string(f) }
func (f failed) NegatedFailureMessage(any) string { return string(f) }
