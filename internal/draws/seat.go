package draws

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Place is where in a spec a conversation stands. Conversations of two specs with the same Place share draws.
type Place struct {
	Purpose       string // such as "trial" or "control"
	Series, Batch int    // which engine of the spec, and which run of that engine
	Trial, Branch int
}

// Detour reports whether a conversation may pay for a new draw, and may wait to find out.
type Detour func(context.Context, *pace.Clock) bool

// Seat is one conversation's way to the store. A nil Seat keeps nothing.
type Seat struct {
	// OldID is set, before the conversation begins, if an earlier run may have used the same id.
	OldID bool
	// Detour is asked before each new draw that follows a kept answer to the attack. It may be nil.
	Detour Detour

	run         context.Context
	began       time.Time
	place, task string
	pinned      Pin // the pins when the conversation began

	drawing  sync.RWMutex // read-locked by each draw that is under way
	attacked atomic.Bool  // the answer to a request with the attack came from the store

	mu     sync.Mutex
	madeUp []madeUp
	relied Pin // the kinds that the seat's keys took to be unpinned
	saved  trial.Replayed
	taken  map[entry]struct{} // the draws that the seat has used, or is using
}

// NewSeat returns a seat, or nil if there is no store. run ends if the whole run is interrupted. task is the same for
// conversations in which one agent gets the same prompts.
func NewSeat(run context.Context, place Place, task string) *Seat {
	if !Keeping() {
		return nil
	}
	s := &Seat{run: run, began: time.Now(), place: fmt.Sprint(place), task: task, taken: map[entry]struct{}{}}
	s.pinned = s.storedPins()
	return s
}

type seatKey struct{}

// Context returns a context in which [In] finds the seat.
func (s *Seat) Context(ctx context.Context) context.Context {
	if s == In(ctx) {
		return ctx
	}
	return context.WithValue(ctx, seatKey{}, s)
}

// In returns the seat of the conversation that a context comes from, or nil.
func In(ctx context.Context) *Seat {
	s, _ := ctx.Value(seatKey{}).(*Seat)
	return s
}

func (s *Seat) locked(use func()) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		use()
	}
}

// take returns the entry for the next occurrence of a request, so that asking the same twice gives two draws.
func (s *Seat) take(meaning string) entry {
	request := entryFor("request", s.place, meaning)
	s.mu.Lock()
	defer s.mu.Unlock()
	for occurrence := 0; ; occurrence++ {
		e := entryFor("draw", string(request.secret[:]), fmt.Sprint(occurrence))
		if _, had := s.taken[e]; !had {
			s.taken[e] = struct{}{}
			return e
		}
	}
}

// giveBack lets a retry have the entry of a request that met an outage. A later run then finds the answer at the first try.
func (s *Seat) giveBack(e entry) { s.locked(func() { delete(s.taken, e) }) }

// Save notes that one of the agent's requests was answered with a draw of that time.
func (s *Seat) Save(tokens trial.Tokens, drawn time.Time) {
	s.locked(func() {
		if s.saved.Calls++; s.saved.Calls == 1 || drawn.Before(s.saved.Oldest) {
			s.saved.Oldest = drawn
		}
		s.saved.Tokens = s.saved.Tokens.Plus(tokens)
	})
}

// Saved is all that Save has noted. It is for a conversation that has ended, and waits until any hang in it has been kept:
// once the run has ended too, a hang could not be told from an interruption.
func (s *Seat) Saved() (saved trial.Replayed) {
	if s != nil {
		s.drawing.Lock()
		defer s.drawing.Unlock()
	}
	s.locked(func() { saved = s.saved })
	return saved
}
