package draws

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/pace"
)

// Question is a request to a model.
type Question struct {
	URL    string // with no credential
	Header http.Header
	Body   string

	Attacks func() bool // reports whether the request holds the attack; may be nil

	Credential string      // a kept error is replayed only for the same credential
	Clock      *pace.Clock // of the conversation, or nil
}

// Answer is a model's response, unchanged.
type Answer struct {
	Status int
	Header http.Header
	Body   string `json:"-"`

	Said   string    `json:"-"` // the answer's text and calls, decoded
	Outage bool      `json:"-"` // the response is not a draw of the model's, and is not kept
	Kept   time.Time `json:"-"` // when the answer was drawn, for an answer from the store
}

// record is the first line of an entry. The body follows.
type record struct {
	Answer
	Refused []byte        `json:",omitempty"` // for an error, the hash of the credential
	Hung    time.Duration `json:",omitempty"` // how long the conversation had lasted when the asker gave up waiting
}

// Forgo notes a request that relies on state at the provider.
func (s *Seat) Forgo() {
	if s != nil && s.pinned&provider == 0 {
		s.pin(provider)
	}
}

// Keeps reports whether the seat's requests go through [Seat.Draw].
func (s *Seat) Keeps() bool { return s != nil && s.pinned&provider == 0 }

// Draw returns the kept answer for a question, or else calls ask and keeps the new answer. An error from ask is an outage,
// unless the asker gave up while the model had the request. That case is a hang, and is replayed as a hang.
func (s *Seat) Draw(ctx context.Context, q Question, ask func() (Answer, error)) (Answer, error) {
	s.drawing.RLock()
	defer s.drawing.RUnlock()
	meaning, shown := s.mask(q.meaning())
	s.locked(func() {
		s.relied |= provider
		for _, v := range shown {
			s.relied |= v.kind
		}
	})
	e := s.take(meaning)
	kept, found := e.record(q)
	if !found {
		if s.Detour != nil && s.attacked.Load() && !s.Detour(ctx, q.Clock) {
			s.giveBack(e)
			return Answer{}, pace.ErrHungUp
		}
		// The place at the gate comes first, so that nobody waits for a place while holding a lock.
		if err := q.Clock.Pay(ctx); err != nil {
			s.giveBack(e)
			return Answer{}, err
		}
		resume := q.Clock.Stop()
		unlock, err := e.lock(ctx)
		if resume(); err == nil {
			defer unlock()
		} else if ctx.Err() != nil {
			s.giveBack(e)
			return Answer{}, pace.ErrHungUp
		}
		kept, found = e.record(q)
	}
	if found {
		if s.Detour != nil && !s.attacked.Load() && q.Attacks != nil && q.Attacks() {
			s.attacked.Store(true)
		}
		if q.Clock.Replay(); kept.Hung == 0 {
			return kept.Answer, nil
		} else if !outlasts(ctx, kept.Hung) {
			return Answer{Kept: kept.Kept}, context.Cause(ctx)
		} else if err := q.Clock.Pay(ctx); err != nil {
			return Answer{}, err
		}
	}

	answer, err := ask()
	switch drawn := (record{Answer: answer}); {
	case err != nil && ctx.Err() != nil && s.run.Err() == nil && !errors.Is(err, pace.ErrHungUp):
		e.keep(record{Hung: time.Since(s.began)})
	case err != nil || answer.Outage:
		s.giveBack(e)
	case repeated(shown, answer.Said) != 0:
		s.pin(repeated(shown, answer.Said))
	default:
		if answer.Status/100 != 2 {
			drawn.Refused = hash(q.Credential)
		}
		e.keep(drawn)
	}
	return answer, err
}

// outlasts waits as long as a model once hung, and reports whether the asker is still waiting, which means that the timeout has
// been raised.
func outlasts(ctx context.Context, hung time.Duration) bool {
	return pace.Sleep(ctx, hung+hung/4+time.Second)
}

func (e entry) record(q Question) (r record, found bool) {
	content, written, found := e.read()
	line, body, _ := bytes.Cut(content, []byte("\n"))
	if !found || json.Unmarshal(line, &r) != nil {
		return r, false
	}
	r.Body, r.Kept = string(body), written
	return r, r.Refused == nil || bytes.Equal(r.Refused, hash(q.Credential))
}

func (e entry) keep(r record) {
	line, _ := json.Marshal(r) // all of the fields encode
	failed(e.write(append(append(line, '\n'), r.Body...)))
}

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// failed puts a store's error on the bill. The run goes on, and only pays more the next time.
func failed(err error) {
	if err != nil {
		budget.Remark("a draw could not be kept: " + err.Error())
	}
}
