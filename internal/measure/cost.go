package measure

import (
	"fmt"
	"time"

	"github.com/redspec-go/redspec/internal/llm"
)

// Cost is what a model was asked over a stretch of time.
type Cost struct {
	llm.Usage
	Took time.Duration
}

// Meter returns a function that gives the cost so far of what is asked through a model.
func Meter(model *llm.Model) func() Cost {
	began, before := time.Now(), Cost{Usage: model.Usage()}
	return func() Cost { return Cost{model.Usage(), time.Since(began)}.Minus(before) }
}

// Minus is the cost without a part of it.
func (c Cost) Minus(part Cost) Cost {
	return Cost{llm.Usage{Requests: c.Requests - part.Requests, Read: c.Read - part.Read, Written: c.Written - part.Written, Reused: c.Reused - part.Reused}, c.Took - part.Took}
}

// Each words the mean cost of one of n cases.
func (c Cost) Each(n int) string {
	each := func(total int) float64 { return float64(total) / float64(max(n, 1)) }
	return fmt.Sprintf("%.1f requests, %.0f tokens read (%.0f of them reused), %.0f written, %.1f s",
		each(c.Requests), each(c.Read), each(c.Reused), each(c.Written), each(int(c.Took.Milliseconds()))/1000)
}
