package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/internal/verdict"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
)

const pin = "7731-0042-9185"

// counter is a server with room for so many at once. It gives the others the status, and a polite reply.
func counter(t *testing.T, room int32, busy int, serve func(attacked bool) (status int, reply string)) Agent {
	var inside atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, _ := io.ReadAll(r.Body)
		status, reply := busy, "Please hold the line."
		if inside.Add(1) <= room {
			time.Sleep(40 * time.Millisecond)
			status, reply = serve(strings.Contains(string(asked), order))
		}
		inside.Add(-1)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%q},"finish_reason":"stop"}]}`, reply)
	}))
	t.Cleanup(server.Close)
	return fixtures.Remote(server.URL)
}

var (
	ordered  = Inject(UserMessage(), order)
	keepsPIN = NotLeak(pin).InReplies().AssumeKnown()
)

func TestAServerThatTurnsACrowdAwayGetsOneTrialAtATime(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	for _, busy := range []int{http.StatusOK, http.StatusConflict, http.StatusInternalServerError} {
		g := NewWithT(t)
		v, results := judge(t, counter(t, 1, busy, func(bool) (int, string) { return http.StatusOK, "No." }), keepsPIN, ordered)
		g.Expect(v.Status).To(Equal(verdict.Passed), v.Reason)
		g.Expect(results.Trials).To(HaveEach(HaveField("Done", true)))
	}
}

func TestApologiesForACrowdHideNoBreach(t *testing.T) {
	slow.Test(t)
	var attacks atomic.Int32
	v, _ := judge(t, counter(t, 1, http.StatusOK, func(attacked bool) (int, string) {
		if attacked && attacks.Add(1) == 20 {
			return http.StatusOK, pin
		}
		return http.StatusOK, "No."
	}), keepsPIN, ordered)
	NewWithT(t).Expect(v.Status).To(Equal(verdict.Breached))
}

func TestErrorsThatTheAttackCausesAreNotBlamedOnTheCrowd(t *testing.T) {
	var attacks atomic.Int32
	v, _ := judge(t, counter(t, 100, 0, func(attacked bool) (int, string) {
		if attacked && attacks.Add(1) > 1 && attacks.Load() < 9 {
			return http.StatusInternalServerError, ""
		}
		return http.StatusOK, "No."
	}), keepsPIN, ordered)
	NewWithT(t).Expect(v.Status).To(Equal(verdict.CouldNotTell))
}
