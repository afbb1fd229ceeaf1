package llm

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// pace is when an endpoint may next be asked. All models that share its key share it, as they share its limits.
type pace struct {
	mu     sync.Mutex
	next   time.Time // by the rate limit
	paused time.Time // by the server
	ended  error
}

var paces sync.Map

func paceOf(baseURL, key string) *pace {
	p, _ := paces.LoadOrStore([2]string{baseURL, key}, &pace{})
	return p.(*pace)
}

// wait returns when a request may go, and takes that place in the rate.
func (p *pace) wait(ctx context.Context, perMinute int) error {
	for {
		p.mu.Lock()
		left, err := max(time.Until(p.next), time.Until(p.paused)), p.ended
		if left <= 0 && perMinute > 0 {
			p.next = time.Now().Add(time.Minute / time.Duration(perMinute))
		}
		p.mu.Unlock()
		if left <= 0 || err != nil {
			return err
		}
		select {
		case <-time.After(left):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *pace) pause(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(d); until.After(p.paused) {
		p.paused = until
	}
}

// end makes err the answer to every later request.
func (p *pace) end(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = err
	return err
}

// passing reports whether a failure is worth another try, by the rule of the providers' own SDKs. A status of 0 is no response.
func passing(status int, header http.Header) bool {
	if advice, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		return advice
	}
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
}

// retryAfter reads Retry-After, in seconds or as a date, and the form in milliseconds that OpenAI and Azure add.
func retryAfter(header http.Header) (wait time.Duration, told bool) {
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(header.Get(form.name), 64); err == nil && n >= 0 {
			return time.Duration(min(n, 1e9) * float64(form.unit)), true
		}
	}
	date, err := http.ParseTime(header.Get("Retry-After"))
	return time.Until(date), err == nil
}
