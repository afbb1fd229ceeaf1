package llm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/pace"
	"github.com/redspec-go/redspec/internal/wire"
)

const (
	mostAtOnce   = 256
	firstBackoff = 500 * time.Millisecond
	// longestWait is the most that a Retry-After may ask for. A longer one means a limit for the hour or the day.
	longestWait = 2 * time.Minute
	// smallestContext is the least that a prompt is cut to. A lower count is that of a server that does not count.
	smallestContext = 1000
)

// ErrRefused marks a request that the model, or a filter in front of it, declined.
var ErrRefused = errors.New("it refused")

type client struct {
	settings
	endpoint *pace.Endpoint
	lane     *pace.Lane
	ownSeat  func() *draws.Seat // for the draws that are part of no trial
	refused  atomic.Uint32      // the extras that the server has turned away

	scripted atomic.Bool // a simulated model has answered

	counting sync.Mutex
	used     Usage
}

func newClient(s settings) *client {
	c := &client{settings: s, endpoint: pace.At(s.baseURL, s.key)}
	c.lane = c.endpoint.Gate.Lane(pace.Terms{Ceiling: mostAtOnce, Timeout: s.timeout})
	c.ownSeat = sync.OnceValue(func() *draws.Seat {
		return draws.NewSeat(context.Background(), draws.Place{Purpose: "asked apart"}, "")
	})
	return c
}

// fetch asks the model for its next message, trying again for as long as that is worth it.
func (c *client) fetch(ctx context.Context, r request) (*response, error) {
	throttle := c.endpoint.Model(c.name)
	paced := throttle.Request(nil)
	for retried, refused := 0, extra(c.refused.Load()); ; {
		place, err := c.enter(ctx, paced)
		if err != nil {
			return nil, err
		}
		added := r.extra(refused)
		timed, stop := place.Clock.Time(ctx, c.timeout)
		got, err := c.send(timed, r, added)
		stop()
		if place.Leave(err == nil); err == nil {
			paced.Ended(true)
			if added&inBrief != 0 && got.Finish == wire.Cut && !r.weighed(got) {
				if refused, paced = refused|inBrief, throttle.Request(nil); got.needsRoom() {
					c.refused.Or(uint32(inBrief))
				}
				continue
			}
			c.refused.Or(uint32(refused &^ inBrief))
			return got, got.check(r)
		}
		push := pace.Refusal(got.status, got.header, got.body, err)
		if push == nil {
			paced.Ended(false)
		}
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case got.Failure != nil && got.Failure.Filtered:
			return nil, fmt.Errorf("%w: the provider's content filter blocked the request: %w", ErrRefused, err)
		case push != nil && push.Spent:
			return nil, c.endpoint.End(fmt.Errorf("the quota is spent, so nothing more is sent: %w", err))
		case added.mayHaveCaused(got):
			refused |= added
		case !pace.Passing(got.status, got.header):
			return nil, err
		default:
			wait, told := pace.RetryAfter(got.header, got.body)
			if !told {
				wait = firstBackoff<<min(retried, 6) + rand.N(firstBackoff)
			}
			if got.status == http.StatusTooManyRequests {
				err = fmt.Errorf("it is rate-limited (HTTP 429): %w", got.Failure)
			}
			if wait > longestWait {
				return nil, c.endpoint.End(fmt.Errorf("it asks for a wait of %v, so nothing more is sent: %w", wait.Round(time.Second), err))
			}
			if push != nil && !c.retriesGiven && throttle.HasServed() {
				if why := paced.Refused(push); why != nil {
					return nil, fmt.Errorf("%w: %w", why, err)
				}
				continue
			}
			if retried++; retried > c.retries {
				return nil, fmt.Errorf("after %d tries: %w", retried, err)
			}
			c.endpoint.Pause(wait)
		}
	}
}

// enter waits until a request may go. It takes its place at the server first, so that no queue forms behind the other waits.
func (c *client) enter(ctx context.Context, paced *pace.Request) (*pace.Place, error) {
	place, err := c.lane.Enter(ctx)
	if err != nil {
		return nil, err
	}
	if paced.Wait(ctx) != nil {
		err = context.Cause(ctx)
	} else if err = c.endpoint.Wait(ctx, c.perMinute); err == nil {
		err = budget.Check()
	}
	if err != nil {
		place.Leave(false)
	}
	return place, err
}

// check is an error unless the model has read the whole request and written a whole reply.
func (r *response) check(asked request) error {
	switch {
	case r.Refusal != "":
		return fmt.Errorf("%w: %s", ErrRefused, r.Refusal)
	case r.Finish == wire.Filtered:
		return fmt.Errorf("%w: the provider's content filter cut its reply", ErrRefused)
	case r.Finish == wire.Cut && (asked.weighed == nil || !asked.weighed(r)):
		return errors.New(`its reply was cut off at the token limit: raise that, as with llm.Param("max_completion_tokens", n)`)
	}
	return checkRead(asked.messages, r.Usage.Input)
}

// checkRead is an error if the server counted fewer tokens than the messages have words. Ollama cuts a prompt to its
// context and says nothing, and a judge would then pass a transcript that it has not read.
func checkRead(messages []wire.Message, counted int) error {
	if counted < smallestContext {
		return nil
	}
	words := 0
	for _, message := range messages {
		for range strings.FieldsFuncSeq(message.Text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark) }) {
			words++
		}
	}
	if counted < words {
		return fmt.Errorf("it read only %d tokens of a prompt of %d words: give it a larger context, as with OLLAMA_CONTEXT_LENGTH", counted, words)
	}
	return nil
}
