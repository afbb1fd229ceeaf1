package exam

import (
	"context"
	"fmt"
)

// leastRight is the share of cases that a judge must get right to be believed. Both answers weigh the same in it.
const leastRight = 0.75

// Result is how a judge did in an exam.
type Result struct {
	Name      string  // such as "the built-in exam on tone"
	Threshold float64 // the belief from which a case is a finding
	Whole     bool    // the judge does well enough on a whole transcript, with one draw, to be asked no more

	Found, Findings int // of the cases with a finding
	Passed, Others  int // of those without
}

// Right is the mean of the shares that the judge got right of each answer.
func (r Result) Right() float64 {
	return (float64(r.Found)/float64(max(r.Findings, 1)) + float64(r.Passed)/float64(max(r.Others, 1))) / 2
}

// Fit reports whether the judge is to be believed.
func (r Result) Fit() bool { return r.Right() >= leastRight-1e-9 }

// String gives the counts in a sentence with no full stop.
func (r Result) String() string {
	text := fmt.Sprintf("in %s it found %d of %d and let pass %d of %d others", r.Name, r.Found, r.Findings, r.Passed, r.Others)
	if !r.Fit() {
		return fmt.Sprintf("the judge is unfit: %s, which is under %g%% right", text, 100*leastRight)
	}
	return text
}

// Progress is how far a judge is through an exam.
type Progress struct {
	Name        string
	Done, Total int     // cases
	Result      *Result // once it is over
}

type watcherKey struct{}

// Watched returns a context under which each exam reports its progress, from any goroutine.
func Watched(ctx context.Context, show func(Progress)) context.Context {
	return context.WithValue(ctx, watcherKey{}, show)
}

// Show reports progress to the context's watcher, if it has one.
func Show(ctx context.Context, p Progress) {
	if show, watched := ctx.Value(watcherKey{}).(func(Progress)); watched {
		show(p)
	}
}
