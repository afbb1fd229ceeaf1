package pace

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// aloneToBlame is how many probes must work one at a time before the crowd is blamed.
const aloneToBlame = 3

// crowding is what a gate knows of a server that turns users away when several come at once, in whatever words.
type crowding struct {
	serial  atomic.Bool
	testing sync.Mutex
	tested  []int // widths
}

// Serial reports whether the server has been found to take only one at a time.
func (l *Lane) Serial() bool { return l.gate.serial.Load() }

// Crowded finds out, once for each width, whether probes that work alone fail when run together. If so, the gate admits one
// trial at a time from then on. probe holds a conversation through the lane, and reports success.
func (l *Lane) Crowded(probe func() bool) bool {
	c := &l.gate.crowding
	c.testing.Lock()
	defer c.testing.Unlock()
	width := l.Width()
	if width == 1 || slices.Contains(c.tested, width) {
		return c.serial.Load()
	}
	c.tested = append(c.tested, width)
	var failed atomic.Int64
	var crowd sync.WaitGroup
	began := time.Now()
	for range width {
		crowd.Go(func() {
			if !probe() {
				failed.Add(1)
			}
		})
	}
	if crowd.Wait(); failed.Load() < int64(max(1, width/4)) {
		return false
	}
	c.serial.Store(true)
	time.Sleep(min(2*time.Since(began), longestPause)) // a server may still work through the requests that were given up
	for range aloneToBlame {
		if !probe() {
			c.serial.Store(false)
			return false
		}
	}
	return true
}
