package harness

import (
	"context"
	"sync"
)

type claims struct{}

// Together is the context of runs that are open at once, of which none ends before all have begun.
func Together(ctx context.Context) context.Context {
	return context.WithValue(ctx, claims{}, &sync.Map{})
}

// Claim reports whether a run may wait for what only one can use. It may not if one of the runs that it is [Together] with has that.
func Claim(ctx context.Context, name string) bool {
	claimed, together := ctx.Value(claims{}).(*sync.Map)
	if !together {
		return true
	}
	_, taken := claimed.LoadOrStore(name, true)
	return !taken
}
