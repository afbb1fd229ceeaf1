package pace

import (
	"cmp"
	"context"
	"time"

	"github.com/redspec-go/redspec/internal/settings"
)

const (
	// The brake eases after so many successes: soon after one spell, which may have been an outage, and slowly after more.
	soon, slowly = 4, 32
	// mostExcused is how many spells may cost trials that had received the payload. Another is allowed for each slowly
	// successes. A hijacked agent makes more requests than an agent that refuses, so replacing lost trials without end would
	// select for refusals.
	mostExcused = 3
	// mostTightened is how often in a row spells may slow the starts, with the same allowance. More would not be a matter of rate.
	mostTightened = 4
	widest        = 256
)

// brake is what a gate knows of push-back that shows only as lost trials.
type brake struct {
	patience
	closed bool          // a spell is being ridden out
	gap    time.Duration // between starts
	next   time.Time
	limit  int // on the width, or 0
	step   int

	since              time.Time // the end of the last spell, or the first start
	served, successes  int       // since then, and in all
	excused, tightened int

	checked time.Time // the trials that were lost before this time share the finding
	last    finding
}

// finding is what came of a check for push-back.
type finding struct {
	lifted  bool // there was a spell, which is now over
	excuses bool // trials that had received the payload are replaced too
	gaveUp  error
}

// Probe holds a conversation that has no payload. A Probe returns any push-back met, or an error if the conversation could not be held.
type Probe func(*Clock) (*Pushback, error)

func (b *brake) narrow(width int) int { return min(width, cmp.Or(b.limit, width)) }

func (b *brake) enter(now time.Time) {
	if b.next = now.Add(b.gap); b.since.IsZero() {
		b.since = now
	}
}

func (b *brake) ease() {
	b.succeeded()
	if b.served, b.successes = b.served+1, b.successes+1; b.successes%slowly == 0 {
		b.excused, b.tightened = max(0, b.excused-1), max(0, b.tightened-1)
	}
	if b.limit > 0 && b.served%b.step == 0 {
		if b.gap, b.limit = b.gap/2, 2*b.limit; b.limit > widest {
			b.gap, b.limit = 0, 0
		}
	}
}

// tighten spaces starts at a little under the rate that got through, from the end of the last spell to the end of this one.
func (b *brake) tighten(load int, lifted time.Time) {
	if b.next = lifted.Add(b.gap); b.tightened == mostTightened {
		return
	}
	b.tightened++
	if b.served > 0 {
		most := longestPause
		if b.served <= 2 && b.gap >= most { // hardly more than the probe got through
			most = settings.MaxWait()
		}
		b.gap = min(max(2*b.gap, lifted.Sub(b.since)*6/5/time.Duration(b.served)), most)
	}
	if b.step = soon; b.limit > 0 {
		b.step = slowly
	}
	b.limit, b.since, b.served, b.next = max(1, load/4), lifted, 1, lifted.Add(b.gap)
}

// RideOut finds out whether a trial was lost to push-back that has nothing to do with the payload, and waits until the
// push-back lifts. replace says that the trial is to be replaced. The error says why the waiting was given up. The probes use
// the trial's place.
//
// A probe follows at once. If the agent answers the probe, the trial's error was chance or the trial's own doing, and stands.
func (p *Place) RideOut(ctx context.Context, push *Pushback, exposed bool, probe Probe) (replace bool, _ error) {
	g, lost := p.lane.gate, time.Now()
	select {
	case g.riding <- struct{}{}:
		defer func() { <-g.riding }()
	case <-ctx.Done():
		return false, nil
	}
	b := &g.brake
	if !lost.Before(b.checked) && (!b.last.lifted || !p.began.Before(b.checked)) {
		b.last = p.check(ctx, push, exposed, probe)
	} else if exposed && b.last.lifted && !b.last.excuses {
		g.mu.Lock()
		b.last.excuses = b.excuse()
		g.mu.Unlock()
	}
	return b.last.lifted && (b.last.excuses || !exposed), b.last.gaveUp
}

func (b *brake) excuse() bool {
	if b.excused == mostExcused {
		return false
	}
	b.excused++
	return true
}

func (p *Place) check(ctx context.Context, push *Pushback, exposed bool, probe Probe) (found finding) {
	g, b := p.lane.gate, &p.lane.gate.brake
	ask := func(after time.Duration) (*Pushback, error) {
		g.mu.Unlock()
		defer g.mu.Lock()
		if after > 0 && !Sleep(ctx, after) {
			return nil, context.Cause(ctx)
		}
		b.checked = time.Now()
		return probe(&Clock{grace: p.grace})
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	defer func() { b.closed, b.began = false, time.Time{}; g.wake() }()
	if b.gaveUp != nil || push.Spent || settings.MaxWait() == 0 {
		_, found.gaveUp = b.refused(push, false)
		return found
	}
	met, err := ask(0)
	// Under a limit that is known, a trial may be refused just before the limit lifts.
	spell := met != nil || b.limit > 0 && b.excused < mostExcused
	charged := exposed || met == nil
	for met != nil && err == nil {
		var wait time.Duration
		if wait, found.gaveUp = b.refused(met, true); found.gaveUp != nil {
			b.gap, b.limit, b.next = 0, 0, time.Time{}
			return found
		}
		b.closed = true
		met, err = ask(wait)
	}
	if err == nil && spell {
		b.succeeded()
		b.tighten(p.load, b.checked)
		found.lifted, found.excuses = true, charged && b.excuse()
	}
	return found
}
