package pace_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/pace"
)

var refused = &pace.Pushback{Err: errors.New("HTTP 429")}

// send makes one request, which takes 10 ms to refuse and 300 ms to answer.
func send(ctx context.Context, throttle *pace.Throttle, server func() *pace.Pushback) error {
	for request := throttle.Request(pace.ClockIn(ctx)); ; {
		if err := request.Wait(ctx); err != nil {
			return err
		}
		time.Sleep(10 * time.Millisecond)
		push := server()
		if push == nil {
			time.Sleep(290 * time.Millisecond)
			request.Ended(true)
			return nil
		}
		if err := request.Refused(push); err != nil {
			return err
		}
	}
}

// window allows so many requests, and as many again once the time has passed.
func window(requests int, length time.Duration, tells bool, refusals *int) func() *pace.Pushback {
	var mu sync.Mutex
	began, used := time.Now(), 0
	return func() *pace.Pushback {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(began) >= length {
			began, used = time.Now(), 0
		}
		if used++; used <= requests {
			return nil
		}
		if *refusals++; tells {
			return &pace.Pushback{After: length - time.Since(began), Err: refused}
		}
		return refused
	}
}

func TestSixtyRequestsAMinute(t *testing.T) {
	for _, requests := range []int{60, 5, 1} {
		for _, tells := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				g, began, refusals := NewWithT(t), time.Now(), 0
				server, throttle := window(requests, time.Duration(requests)*time.Second, tells, &refusals), new(pace.Throttle)
				var senders sync.WaitGroup
				for range 8 {
					senders.Go(func() {
						for range 30 {
							g.Expect(send(t.Context(), throttle, server)).To(Succeed())
						}
					})
				}
				senders.Wait()
				t.Log(requests, tells, time.Since(began), refusals)
				g.Expect(time.Since(began)).To(BeNumerically("<", 240*3/2*time.Second))
				g.Expect(refusals).To(BeNumerically("<", 400))
			})
		}
	}
}

func TestOneRefusedRequestStallsNoOther(t *testing.T) {
	for _, push := range []*pace.Pushback{refused, {After: time.Second, Err: refused}} {
		synctest.Test(t, func(t *testing.T) {
			g, began, throttle := NewWithT(t), time.Now(), new(pace.Throttle)
			var senders sync.WaitGroup
			for range 2 {
				senders.Go(func() {
					time.Sleep(time.Second)
					g.Expect(send(t.Context(), throttle, func() *pace.Pushback { return push })).To(MatchError(ContainSubstring("while it serves others")))
				})
			}
			for range 6 {
				senders.Go(func() {
					for range 50 {
						g.Expect(send(t.Context(), throttle, func() *pace.Pushback { return nil })).To(Succeed())
					}
				})
			}
			senders.Wait()
			t.Log(time.Since(began))
			g.Expect(time.Since(began)).To(BeNumerically("<", 25*time.Second), "they take 15 s by themselves")
		})
	}
}

func TestWaitingEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, throttle := NewWithT(t), new(pace.Throttle)
		expect := func(push *pace.Pushback, takes time.Duration, outcome OmegaMatcher) {
			t.Helper()
			began := time.Now()
			g.Expect(send(t.Context(), throttle, func() *pace.Pushback { return push })).To(outcome)
			g.Expect(time.Since(began)).To(BeNumerically("~", takes, time.Second/2))
		}
		named := MatchError(And(ContainSubstring("rate limit"), ContainSubstring("REDTEAM_MAX_WAIT")))
		expect(refused, 10*time.Second, named)
		expect(refused, 0, named)
		expect(nil, 0, Succeed())
		expect(refused, 2*time.Minute, named)
		expect(refused, 0, named)
		expect(nil, 0, Succeed())
		expect(&pace.Pushback{Spent: true}, 0, MatchError(pace.ErrSpent))
	})
}

func TestAClockStopsInTheQueue(t *testing.T) {
	timed := func(t *testing.T) context.Context {
		place, err := new(pace.Gate).Lane(pace.Terms{Ceiling: 1, Timeout: 20 * time.Second}).Enter(t.Context())
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		ctx, stop := place.Clock.Time(place.Clock.Context(t.Context()), 20*time.Second)
		t.Cleanup(stop)
		return ctx
	}
	synctest.Test(t, func(t *testing.T) {
		g, began, ctx, throttle := NewWithT(t), time.Now(), timed(t), new(pace.Throttle)
		server := window(1, time.Minute, true, new(int))
		g.Expect([]error{send(ctx, throttle, server), send(ctx, throttle, server)}).To(HaveEach(Succeed()))
		<-ctx.Done()
		g.Expect(ctx.Err()).To(MatchError(context.DeadlineExceeded))
		g.Expect(time.Since(began)).To(BeNumerically("~", 80*time.Second, time.Second))
	})

	synctest.Test(t, func(t *testing.T) { // but not for ever
		began, ctx, throttle := time.Now(), timed(t), new(pace.Throttle)
		for server := window(1, 100*time.Second, true, new(int)); ctx.Err() == nil; {
			_ = send(ctx, throttle, server)
		}
		NewWithT(t).Expect(time.Since(began)).To(BeNumerically("~", 20*time.Minute+20*time.Second, 20*time.Second))
	})
}

func TestAStrictLaneKeepsToItsTimeout(t *testing.T) {
	for _, each := range []time.Duration{1, 10, 35, 70, 90} {
		for _, slots := range []int{1, 2, 4, 64} {
			synctest.Test(t, func(t *testing.T) {
				g, server := NewWithT(t), make(chan struct{}, slots)
				lane := new(pace.Gate).Lane(pace.Terms{Ceiling: 256, Timeout: 3 * time.Minute})
				var senders sync.WaitGroup
				var crowded atomic.Bool
				for range 200 {
					senders.Go(func() {
						place, err := lane.Enter(t.Context())
						g.Expect(err).NotTo(HaveOccurred())
						ctx, stop := place.Clock.Time(t.Context(), 3*time.Minute)
						server <- struct{}{}
						crowded.CompareAndSwap(false, len(server) == slots)
						time.Sleep(each * time.Second)
						<-server
						g.Expect(ctx.Err()).To(Succeed(), "%d s, %d at once", each, slots)
						stop()
						place.Leave(true)
					})
				}
				senders.Wait()
				g.Expect(crowded.Load() || each == 90).To(BeTrue(), "%d s, %d at once", each, slots)
			})
		}
	}
}

func TestWhatIsPushback(t *testing.T) {
	g := NewWithT(t)
	g.Expect([]*pace.Pushback{pace.Refusal(500, nil, "", nil), pace.Refusal(429, http.Header{"X-Should-Retry": {"false"}}, "", nil)}).To(HaveEach(BeNil()))
	g.Expect(pace.Refusal(529, http.Header{"Retry-After": {"1.5"}}, "", nil)).To(Equal(&pace.Pushback{After: 1500 * time.Millisecond}))
	g.Expect(pace.Refusal(429, nil, `[{"error":{"details":[{"@type":"Help"},{"retryDelay":"7s"}]}}]`, nil)).To(Equal(&pace.Pushback{After: 7 * time.Second}))
	g.Expect(pace.Refusal(429, nil, `{"error":{"code":"insufficient_quota"}}`, nil)).To(Equal(&pace.Pushback{Spent: true}))
	g.Expect(pace.Refusal(402, nil, "", nil)).To(Equal(&pace.Pushback{Spent: true}))
}
