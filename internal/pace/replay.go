package pace

import (
	"context"
	"slices"
	"sync"
)

// replay is how a place has used the store of draws.
//
// A conversation whose answers all come from the store says nothing of how many the model can serve. After such a conversation,
// the gate lets others in up to the ceiling, as guests. A guest that turns out to need the model waits for a real place first.
type replay struct {
	paying sync.Mutex // held while a guest waits

	// These are under the gate's lock.
	guest, replayed, paid, left bool
}

// Replay notes that one of the conversation's requests was answered from the store.
func (c *Clock) Replay() {
	if c != nil && c.place != nil {
		g := c.place.lane.gate
		g.mu.Lock()
		defer g.mu.Unlock()
		c.place.replayed = true
	}
}

// StepAside makes a guest of a conversation that has not paid, so that its place is free while it waits for another conversation.
func (c *Clock) StepAside() {
	if c == nil || c.place == nil {
		return
	}
	p, g := c.place, c.place.lane.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if p.guest || p.paid || p.left {
		return
	}
	g.open = slices.DeleteFunc(g.open, func(other *Place) bool { return other == p })
	g.width.learn(sample{Place: p}, p.lane.terms)
	p.guest, p.round, g.guests = true, nil, g.guests+1
	g.wake()
}

// Pay returns when the conversation may ask the model. The clock is stopped meanwhile. The only error is ErrHungUp.
func (c *Clock) Pay(ctx context.Context) error {
	if c == nil || c.place == nil {
		return nil
	}
	p, g := c.place, c.place.lane.gate
	p.paying.Lock()
	defer p.paying.Unlock()
	g.mu.Lock()
	if p.guest && !p.paid && !p.left {
		g.guests, g.replaying = g.guests-1, false
		g.wake()
	}
	p.paid = true
	guest := p.guest
	if g.mu.Unlock(); !guest {
		return nil
	}
	defer c.Stop()()
	if p.enter(ctx) != nil {
		c.update(func() { c.unheld = ErrHungUp })
		return ErrHungUp
	}
	return nil
}
