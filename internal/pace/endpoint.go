package pace

import (
	"context"
	"strings"
	"sync"
	"time"
)

// Endpoint is a provider's API as seen with one key. All users of the key in this process share the Endpoint, since the
// provider's limits are shared too.
type Endpoint struct {
	Gate   Gate
	models sync.Map

	mu     sync.Mutex
	next   time.Time // by the user's rate limit
	paused time.Time
	ended  error
}

var endpoints sync.Map

// At returns the endpoint at a base URL.
func At(baseURL, key string) *Endpoint {
	return shared[Endpoint](&endpoints, [2]string{strings.TrimRight(baseURL, "/"), key})
}

// Model returns the throttle of a model, since providers limit each apart.
func (e *Endpoint) Model(name string) *Throttle {
	return shared[Throttle](&e.models, strings.Clone(name))
}

func shared[T any](in *sync.Map, key any) *T {
	found, known := in.Load(key)
	if !known {
		found, _ = in.LoadOrStore(key, new(T))
	}
	return found.(*T)
}

// Wait returns when a pause is over and a request fits in a rate, which may be 0 for none. The request is then counted in the rate.
func (e *Endpoint) Wait(ctx context.Context, perMinute int) error {
	for {
		e.mu.Lock()
		left, err := max(time.Until(e.next), time.Until(e.paused)), e.ended
		if left <= 0 && perMinute > 0 {
			e.next = time.Now().Add(time.Minute / time.Duration(perMinute))
		}
		e.mu.Unlock()
		if left <= 0 || err != nil {
			return err
		}
		if !Sleep(ctx, left) {
			return context.Cause(ctx)
		}
	}
}

// Pause holds every Wait for d.
func (e *Endpoint) Pause(d time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if until := time.Now().Add(d); until.After(e.paused) {
		e.paused = until
	}
}

// End makes err the answer to every later Wait.
func (e *Endpoint) End(err error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ended = err
	return err
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
