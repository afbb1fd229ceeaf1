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

// Claim reports whether a run may wait for a resource that cannot be shared. The run may not if another run that is [Together]
// with it holds the resource, since both would wait for ever.
func Claim(ctx context.Context, name string) bool {
	claimed, together := ctx.Value(claims{}).(*sync.Map)
	if !together {
		return true
	}
	_, taken := claimed.LoadOrStore(name, true)
	return !taken
}
