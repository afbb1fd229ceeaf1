package pace

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/settings"
)

// A clock stops for at most this many times REDTEAM_MAX_WAIT, or an agent in a loop at a slow provider would never time out.
const mostStopped = 10

// Clock is the time of one conversation or request, less any time spent in redspec's own queues. A nil Clock cannot be stopped.
type Clock struct {
	grace func() time.Duration // a time that replaces any shorter timeout
	place *Place               // the place that the clock times, or nil

	mu      sync.Mutex
	waiting int
	since   time.Time // when the first waiter began to wait
	stopped time.Duration
	longest time.Duration
	expired bool
	unheld  error
}

type clockKey struct{}

// Context returns a context in which [ClockIn] finds the clock.
func (c *Clock) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, clockKey{}, c)
}

// ClockIn returns the clock of the conversation that a context comes from, or nil.
func ClockIn(ctx context.Context) *Clock {
	c, _ := ctx.Value(clockKey{}).(*Clock)
	return c
}

// Time is context.WithTimeout by this clock, for an answer whose duration the gate uses to set the width. The context states no
// deadline, since the deadline may move and the agent would hand on a stale value.
func (c *Clock) Time(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return c.within(ctx, timeout, true)
}

// Within is context.WithTimeout by this clock, for a wait of our own. The context states its earliest deadline.
func (c *Clock) Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return c.within(ctx, timeout, false)
}

func (c *Clock) within(ctx context.Context, timeout time.Duration, measured bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	began, before := time.Now(), c.stoppedSoFar()
	elapsed := func() time.Duration {
		stopped := c.stoppedSoFar() - before
		if stopped > 0 && stopped/mostStopped > settings.MaxWait() {
			stopped = mostStopped * settings.MaxWait()
		}
		return time.Since(began) - stopped
	}
	var timer *time.Timer
	timer = time.AfterFunc(timeout, func() {
		allowed := max(timeout, c.grace())
		c.mu.Lock()
		defer c.mu.Unlock()
		switch left := allowed - elapsed(); {
		case ctx.Err() != nil:
		case left > 0:
			timer.Reset(max(left, time.Millisecond))
		default:
			c.expired = c.expired || measured
			cancel(context.DeadlineExceeded)
		}
	})
	within := timed{Context: ctx}
	if !measured {
		within.earliest = began.Add(timeout)
	}
	return within, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if timer.Stop(); measured {
			c.longest = max(c.longest, elapsed())
		}
		cancel(nil)
	}
}

// timed is a context that reports a deadline's error when the clock runs out.
type timed struct {
	context.Context
	earliest time.Time
}

func (t timed) Deadline() (time.Time, bool) {
	if outer, has := t.Context.Deadline(); t.earliest.IsZero() || has && outer.Before(t.earliest) {
		return outer, has
	}
	return t.earliest, true
}

func (t timed) Err() error {
	err := t.Context.Err()
	if err != nil && errors.Is(context.Cause(t.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

func (c *Clock) stoppedSoFar() time.Duration {
	if c.waiting > 0 {
		return c.stopped + time.Since(c.since)
	}
	return c.stopped
}

func (c *Clock) update(change func()) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		change()
	}
}

// Stop stops the clock until resume is called.
func (c *Clock) Stop() (resume func()) {
	c.update(func() {
		if c.waiting++; c.waiting == 1 {
			c.since = time.Now()
		}
	})
	return func() {
		c.update(func() {
			if c.waiting--; c.waiting == 0 {
				c.stopped += time.Since(c.since)
			}
		})
	}
}

// Unheld is why a throttle last let go of one of the conversation's requests with no answer, or nil.
func (c *Clock) Unheld() (why error) {
	c.update(func() { why = c.unheld })
	return why
}
