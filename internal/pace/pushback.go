package pace

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/settings"
)

const (
	firstPause   = 25 * time.Millisecond
	longestPause = 8 * time.Second
	// firstWait bounds the wait for a server that has never answered, which is more likely set up wrongly than busy.
	// It counts from the end of any wait that the server first asks for.
	firstWait = 10 * time.Second

	statusOverloaded = 529 // Anthropic's
)

// ErrSpent is why nothing waits for a provider that wants to be paid.
var ErrSpent = errors.New("the quota is spent")

// Pushback is a server's refusal to take a request now. As an error, a Pushback has Err's text.
type Pushback struct {
	After time.Duration // how long the server asks clients to wait, or 0
	Spent bool          // waiting will not help
	Err   error
}

func (p *Pushback) Error() string { return p.Err.Error() }
func (p *Pushback) Unwrap() error { return p.Err }

// PushesBack reports whether a status is a rate limit, an overload or a spent quota.
func PushesBack(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == statusOverloaded || status == http.StatusPaymentRequired
}

// Refusal returns the push-back in a response, or nil. err is the caller's error for the response.
func Refusal(status int, header http.Header, body string, err error) *Pushback {
	spent := status == http.StatusPaymentRequired || status >= http.StatusBadRequest && strings.Contains(body, "insufficient_quota")
	if !spent && (!PushesBack(status) || !Passing(status, header)) {
		return nil
	}
	after, _ := RetryAfter(header, body)
	return &Pushback{After: after, Spent: spent, Err: err}
}

// limitWords is how providers, their SDKs and the agents that pass their errors on name a rate limit.
var limitWords = regexp.MustCompile(`(?i)\b(HTTP|code|status)\W{1,3}429\b|rate[ _-]?limit|too many requests|resource[ _]exhausted|throttlingexception`)

// Hints reports whether another program's error may be a rate limit under some other status. Only a probe can tell.
func Hints(text string) bool { return limitWords.MatchString(text) }

// Passing reports whether a failure is worth another try, by the rule of the providers' own SDKs. A status of 0 is no response.
func Passing(status int, header http.Header) bool {
	if advice, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		return advice
	}
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
}

// RetryAfter reads Retry-After, in seconds or as a date, the form in milliseconds that OpenAI and Azure add, and Google's retryDelay.
func RetryAfter(header http.Header, body string) (wait time.Duration, told bool) {
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(header.Get(form.name), 64); err == nil && n >= 0 {
			return time.Duration(min(n, 1e9) * float64(form.unit)), true
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date)), true
	}
	const delay = "error.details.#(retryDelay).retryDelay"
	wait, err := time.ParseDuration(cmp.Or(gjson.Get(body, delay).Str, gjson.Get(body, "0."+delay).Str))
	return max(0, wait), err == nil
}

// patience is how long to go on waiting for a server that pushes back. A spell of push-back lasts until the server answers again.
type patience struct {
	began    time.Time // of the spell, or zero
	due      time.Time // of the next try
	pause    time.Duration
	told     time.Duration // the wait that the spell's first refusal asked for
	answered time.Time     // the latest success, or zero
	gaveUp   error         // until the next success
}

// refused returns how long to wait before the next try, or why not to. again is whether the latest pause was too short.
func (p *patience) refused(push *Pushback, again bool) (time.Duration, error) {
	now, limit := time.Now(), settings.MaxWait()
	if p.began.IsZero() || now.Sub(p.due) > limit+longestPause { // nobody saw the last spell to the end
		p.began, p.pause, p.told = now, firstPause, push.After
	} else if again {
		p.pause = min(2*p.pause, longestPause)
	}
	bound := fmt.Sprintf("REDTEAM_MAX_WAIT is %v", limit)
	if p.answered.IsZero() && limit > p.told+firstWait {
		limit, bound = p.told+firstWait, fmt.Sprintf("REDTEAM_MAX_WAIT applies once a request has succeeded, and %v until then", firstWait)
	}
	switch left := limit - min(now.Sub(p.began), now.Sub(p.answered)); {
	case push.Spent:
		p.gaveUp = ErrSpent
	case p.gaveUp != nil:
	case left <= 0:
		p.gaveUp = fmt.Errorf("the rate limit or overload did not lift in time (%s)", bound)
	case push.After > left:
		p.gaveUp = fmt.Errorf("the rate limit asks for a wait of %v (%s)", push.After.Round(time.Second), bound)
	default:
		wait := min(max(p.pause, push.After), left)
		p.due = now.Add(wait)
		return wait, nil
	}
	p.began = time.Time{}
	return 0, p.gaveUp
}

func (p *patience) succeeded() { p.answered, p.gaveUp = time.Now(), nil }
