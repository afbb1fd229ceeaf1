package pace

import (
	"math/bits"
	"time"
)

const (
	longestRound = 32
	longestRest  = 64 // rounds
)

// width is how many requests a server may be given at once, so that none times out in the server's queue.
//
// Answers that are quick enough to be served one after another within a quarter of the timeout need no more proof. Beyond that
// the width doubles after each round that went well, and halves when answers are slow because of the load.
type width struct {
	found   int               // by rounds
	timeout time.Duration     // the timeout for which the width was found
	recent  time.Duration     // the slowest answer, fading with each later answer
	slowest [64]time.Duration // the same for each level of load
	quick   uint64            // the latest place whose answer came within half of the timeout

	round          *round
	rest, nextRest int // rounds before a width that was too much is tried again

	proven int           // the load of a round that went well
	tried  uint64        // the latest place that went beyond proven
	grace  time.Duration // what an answer may take at twice the proven load
}

// round is as many places as the width, which enter one after another. The last place meets the longest queue.
type round struct {
	left, open, load int
	slowest          time.Duration
}

// sample is a place that is being left.
type sample struct {
	*Place
	took                   time.Duration
	worked, timedOut, held bool
}

func (w *width) at(timeout time.Duration) int {
	if w.recent == 0 {
		return 1
	}
	return max(1, w.found, int(min(timeout/4/w.recent, 1<<20)))
}

// retime scales down a width that was found for a longer timeout.
func (w *width) retime(timeout time.Duration) {
	if timeout < w.timeout {
		w.found = int(float64(w.found) * float64(timeout) / float64(w.timeout))
		w.proven = min(w.proven, w.found)
	}
	w.timeout = timeout
}

func (w *width) enter(p *Place, width int) {
	if p.load > w.proven {
		w.tried = p.number
	}
	if w.round == nil {
		w.round = &round{left: min(width, longestRound)}
	}
	if w.round.left > 0 {
		p.round, w.round.left, w.round.open = w.round, w.round.left-1, w.round.open+1
	}
}

// level is 0 for a load of 1, and one more for each doubling.
func level(load int) int { return bits.Len(uint(load - 1)) }

func (w *width) learn(s sample, terms Terms) {
	switch {
	case s.worked:
		if s.crowd > 1 && s.took > w.tolerated(s.crowd, terms.Timeout) {
			w.narrow(1 << (level(s.crowd) - 1))
		} else if s.took <= terms.Timeout/2 {
			w.quick = max(w.quick, s.number)
		}
		at := &w.slowest[level(s.crowd)]
		w.recent, *at = max(s.took, w.recent-w.recent/10, 1), max(s.took, *at-*at/10)
	case s.timedOut && s.crowd > 1 && w.quick < s.number: // a place that was overtaken was in no queue
		w.narrow(1)
	}
	r := s.round
	if r == nil || r != w.round {
		return
	}
	if s.worked && !s.held {
		r.load, r.slowest = max(r.load, s.load), max(r.slowest, s.took)
	}
	if r.open--; r.open == 0 {
		if w.round = nil; r.load > 0 {
			w.widen(r, terms)
		}
	}
}

// tolerated is how long an answer may take at a load: half of the timeout or, where answers are slow at a lower load too, somewhat more than there.
func (w *width) tolerated(load int, timeout time.Duration) time.Duration {
	var lower time.Duration
	for at := level(load) - 1; at >= 0 && lower == 0; at-- {
		lower = min(w.slowest[at], timeout)
	}
	return max(timeout/2, lower+min(lower*2/5, (timeout-lower)/2))
}

func (w *width) narrow(to int) {
	if to < w.found {
		w.nextRest = min(max(4, 2*w.nextRest), longestRest)
		w.found, w.rest = to, w.nextRest
	}
	w.proven, w.round = min(w.proven, to), nil
}

func (w *width) widen(r *round, terms Terms) {
	if r.load > w.proven && w.rest == 0 {
		w.nextRest = 0
	}
	w.proven, w.grace = max(w.proven, r.load), max(r.slowest, w.recent)*5/2
	switch {
	case w.rest > 0:
		w.rest--
	case terms.Lenient || w.grace <= terms.Timeout:
		w.found = max(w.found, min(2*r.load, terms.Ceiling))
	default:
		w.found = max(w.found, r.load)
	}
}
