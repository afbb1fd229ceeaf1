package pace

import (
	"context"
	"slices"
	"sync"
	"time"
)

// After this many timeouts in a row with nothing else under way, no queue is to blame and going slowly gains nothing.
const mostHung = 2

// Gate admits the trials of one agent, or the requests to one endpoint, in order of arrival. The zero Gate admits one at a time
// until the first success.
type Gate struct {
	once    sync.Once
	turn    chan struct{} // held by the first in the queue
	changed chan struct{} // wakes the first in the queue
	riding  chan struct{} // held by whoever finds out about push-back

	mu       sync.Mutex
	open     []*Place
	admitted uint64
	width    width
	brake    brake
	crowding

	replaying bool // the last to leave had every answer from the store
	guests    int  // under way, and not in open
}

// Terms is what one user of a gate allows.
type Terms struct {
	Ceiling int // for all that is under way at the gate
	Timeout time.Duration
	// Lenient lets the gate try a width at which a queue might outlast Timeout, and give the places in that try up to twice the
	// time. Otherwise answers that take near half of Timeout stay one at a time.
	Lenient bool
}

// Lane is one user's way through a gate.
type Lane struct {
	gate  *Gate
	terms Terms
	hung  int
}

// Place is one trial or request that is under way.
type Place struct {
	Clock Clock

	lane   *Lane
	number uint64
	began  time.Time
	load   int // how many were under way just after this place entered
	crowd  int // the most that have been under way since
	round  *round
	replay
}

// Lane opens a way through the gate.
func (g *Gate) Lane(terms Terms) *Lane {
	g.once.Do(func() {
		g.turn, g.changed, g.riding = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	g.width.retime(terms.Timeout)
	return &Lane{gate: g, terms: terms}
}

// Width is how many may be under way at present.
func (l *Lane) Width() int {
	l.gate.mu.Lock()
	defer l.gate.mu.Unlock()
	if l.gate.takesGuests() {
		return l.terms.Ceiling
	}
	return l.width()
}

func (g *Gate) takesGuests() bool { return g.replaying && !g.serial.Load() }

func (l *Lane) width() int {
	if l.gate.serial.Load() {
		return 1
	}
	if l.hung >= mostHung {
		return l.terms.Ceiling
	}
	return l.gate.brake.narrow(min(l.terms.Ceiling, l.gate.width.at(l.terms.Timeout)))
}

// Enter waits for a place. The caller must call Leave.
func (l *Lane) Enter(ctx context.Context) (*Place, error) {
	p := &Place{lane: l}
	p.Clock.grace, p.Clock.place = p.grace, p
	if err := p.enter(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Place) enter(ctx context.Context) error {
	g := p.lane.gate
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		admitted, due := p.admit()
		if admitted {
			return nil
		}
		select {
		case <-due:
		case <-g.changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// admit lets the place in or else, where only time is lacking, says when to ask again.
func (p *Place) admit() (bool, <-chan time.Time) {
	l, g, now := p.lane, p.lane.gate, time.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	width := l.width()
	switch {
	case p.left: // a guest's conversation has ended while a request waited
		return true, nil
	case !p.guest && len(g.open)+g.guests >= l.terms.Ceiling:
		return false, nil
	case !p.guest && g.takesGuests():
		p.guest, g.guests = true, g.guests+1
		return true, nil
	case len(g.open) >= width || g.brake.closed:
		return false, nil
	case now.Before(g.brake.next):
		return false, time.After(g.brake.next.Sub(now))
	}
	g.admitted++
	p.guest, p.number, p.began, p.load = false, g.admitted, now, len(g.open)+1
	g.open = append(g.open, p)
	for _, beside := range g.open {
		beside.crowd = max(beside.crowd, p.load)
	}
	g.brake.enter(now)
	g.width.enter(p, width)
	return true, nil
}

func (p *Place) grace() time.Duration {
	g := p.lane.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if !p.lane.terms.Lenient || g.width.tried < p.number {
		return 0
	}
	return min(g.width.grace, 2*p.lane.terms.Timeout)
}

// Leave frees the place. Only what worked, or timed out, says anything about how many may be under way.
func (p *Place) Leave(worked bool) {
	s := sample{Place: p, worked: worked}
	p.Clock.update(func() { s.took, s.timedOut, s.held = p.Clock.longest, p.Clock.expired && !worked, p.Clock.stopped > 0 })
	l, g := p.lane, p.lane.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open = slices.DeleteFunc(g.open, func(other *Place) bool { return other == p })
	if p.left = true; p.guest && !p.paid {
		g.guests--
	}
	free := p.replayed && !p.paid
	if g.replaying = free && worked; free || p.guest {
		s.worked, s.timedOut = false, false
	}
	if s.worked {
		l.hung = 0
		g.brake.ease()
	} else if s.timedOut && s.crowd == 1 {
		l.hung++
	}
	g.width.learn(s, l.terms)
	g.wake()
}

func (g *Gate) wake() {
	select {
	case g.changed <- struct{}{}:
	default:
	}
}
