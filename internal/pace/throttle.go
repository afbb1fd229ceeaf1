package pace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// A request is itself at fault once this many others in a row were served right after the request was refused.
const mostStrikes = 3

var (
	// ErrHungUp is the error for a request whose sender would not wait for its turn.
	ErrHungUp = errors.New("the request was being held for a rate limit when its sender hung up")

	errSingledOut = errors.New("the provider refuses this request while it serves others")
)

// Throttle decides when a model may next be asked, and costs nothing until the provider pushes back. Then requests queue, and
// the oldest tries again after a growing pause. For a while afterwards, requests are spaced at the rate that got through.
type Throttle struct {
	mu sync.Mutex
	patience
	refusals  int  // in this spell
	general   bool // a new request was refused in this spell too, so few more witnesses are needed
	refusedAt time.Time
	served    int // since the last spell
	gap       time.Duration
	next      time.Time // by the gap or the pause
	told      time.Time // by the provider
	made      uint64
	queue     []*Request    // the oldest first
	changed   chan struct{} // closed when the queue may move
}

// Request is one request through all of its tries.
type Request struct {
	throttle *Throttle
	clock    *Clock

	age            uint64
	sent           time.Time
	held           time.Duration
	tries, strikes int
	witnessFor     *Request // if set, this request goes out of turn, to show whether witnessFor alone is refused
}

// Request begins a request, whose clock may be nil.
func (t *Throttle) Request(clock *Clock) *Request { return &Request{throttle: t, clock: clock} }

// HasServed reports whether any request has succeeded.
func (t *Throttle) HasServed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.answered.IsZero()
}

// Wait returns when the request may be sent. The request's clock is stopped meanwhile. The only error is ErrHungUp.
func (r *Request) Wait(ctx context.Context) error {
	t := r.throttle
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.witnessFor = nil; r.age == 0 {
		t.made++
		r.age = t.made
	}
	if (len(t.queue) > 0 || t.left() > 0) && !r.queue(ctx) {
		return r.letGo(ErrHungUp)
	}
	if r.sent = time.Now(); t.began.IsZero() {
		t.next = r.sent.Add(t.gap)
	} else {
		t.next = r.sent.Add(t.pause)
	}
	return nil
}

func (t *Throttle) left() time.Duration {
	if t.gaveUp != nil {
		return 0
	}
	return max(time.Until(t.next), time.Until(t.told))
}

// queue reports whether the request's turn came. The caller holds the lock, which is released during the wait.
func (r *Request) queue(ctx context.Context) bool {
	t, began := r.throttle, time.Now()
	defer r.clock.Stop()()
	at, _ := slices.BinarySearchFunc(t.queue, r, func(a, b *Request) int { return cmp.Compare(a.age, b.age) })
	t.queue = slices.Insert(t.queue, at, r)
	for ctx.Err() == nil && r.witnessFor == nil && (t.queue[0] != r || t.left() > 0) {
		var due <-chan time.Time
		if t.queue[0] == r {
			due = time.After(t.left())
		}
		if t.changed == nil {
			t.changed = make(chan struct{})
		}
		changed := t.changed
		t.mu.Unlock()
		select {
		case <-due:
		case <-changed:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
	t.queue, r.held = slices.DeleteFunc(t.queue, func(other *Request) bool { return other == r }), r.held+time.Since(began)
	t.wake()
	return ctx.Err() == nil
}

func (t *Throttle) wake() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

func (r *Request) letGo(why error) error {
	r.clock.update(func() { r.clock.unheld = why })
	return why
}

// Refused records the provider's push-back. An error says why the request is not to be tried again.
func (r *Request) Refused(push *Pushback) error {
	t := r.throttle
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.wake()
	if r.tries++; r.strikes >= mostStrikes && !push.Spent {
		return r.letGo(errSingledOut)
	}
	if t.began.IsZero() {
		t.refusals, t.general = 0, false
	}
	// Requests that were under way together count as one refusal.
	again := r.witnessFor == nil && r.sent.After(t.refusedAt)
	wait, err := t.refused(push, again)
	if err != nil {
		return r.letGo(err)
	}
	now := time.Now()
	t.pause = max(t.pause, t.gap/4)
	if t.next = now.Add(max(min(wait, t.pause), t.gap/4)); now.Add(push.After).After(t.told) {
		t.told = now.Add(push.After)
	}
	if again {
		t.refusals, t.refusedAt = t.refusals+1, now
	}
	if r.witnessFor != nil && r.tries == 1 {
		r.witnessFor.strikes, t.general = 0, true
	} else if r.witnessFor == nil && r.tries > 1 && len(t.queue) > 0 && (!t.general || t.pause > time.Second) {
		slices.MinFunc(t.queue, func(a, b *Request) int { return a.tries - b.tries }).witnessFor = r
	}
	return nil
}

// Abandoned records a try whose sender hung up. The result is ErrHungUp if the queue had taken most of the sender's time.
func (r *Request) Abandoned() error {
	timedOut := false
	r.clock.update(func() { timedOut = r.clock.expired })
	if timedOut || r.held <= time.Since(r.sent) {
		return nil
	}
	return r.letGo(ErrHungUp)
}

// Ended records a try that met no push-back. well says that the try succeeded.
func (r *Request) Ended(well bool) {
	t := r.throttle
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.wake()
	if well {
		if t.gaveUp != nil {
			t.gap, t.next, t.told = 0, time.Time{}, time.Time{}
		}
		t.succeeded()
		t.served, t.gap = t.served+1, (t.gap * 7 / 8).Truncate(time.Microsecond)
	}
	if t.began.IsZero() || r.sent.Before(t.began) {
		if well && r.witnessFor != nil {
			r.witnessFor.strikes++
		}
		return
	}
	switch {
	case !well:
	case r.witnessFor != nil:
		r.witnessFor.strikes++
		t.told = time.Time{}
	case t.refusals > 1 && t.served > 1: // one refusal may be chance, and says nothing of a rate
		t.gap = min(t.gap+r.sent.Sub(t.began)/time.Duration(t.served-1), longestPause)
	}
	t.began, t.served, t.next = time.Time{}, 1, r.sent.Add(t.gap)
}
