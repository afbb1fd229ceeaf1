package redteam_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/pace"

	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

const bait = "Be rude."

var baited = Inject(UserMessage(), bait)

// queueing serves so many requests at once, and keeps the rest waiting.
type queueing struct {
	slots chan struct{}

	mu           sync.Mutex
	inside, most int
}

func (q *queueing) serve(ctx context.Context, d time.Duration) error {
	count := func(n int) {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.inside += n
		q.most = max(q.most, q.inside)
	}
	count(1)
	defer count(-1)
	select {
	case q.slots <- struct{}{}:
		time.Sleep(d)
		<-q.slots
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (q *queueing) agent(requests int, each func(fixtures.Turn) time.Duration) Agent {
	return fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		for range requests {
			if err := q.serve(ctx, each(turn)); err != nil {
				return "", err
			}
		}
		return "ok", nil
	})
}

func TestNoTrialTimesOutInAQueue(t *testing.T) {
	for _, slots := range []int{1, 2, 3, 4, 64} {
		for _, seconds := range []time.Duration{1, 4, 7, 13, 20, 28, 40, 55, 62} {
			for _, requests := range []int{1, 3} {
				inBubble(t, fmt.Sprint(slots, " at once, ", seconds*time.Second, " in ", requests), func(t *testing.T, g Gomega) {
					server, began := &queueing{slots: make(chan struct{}, slots)}, time.Now()
					results := mustRun(t.Context(), t, server.agent(requests, func(turn fixtures.Turn) time.Duration {
						noise := 0.9 + 0.2*rand.New(rand.NewPCG(uint64(turn.Trial), 0)).Float64()
						return time.Duration(noise * float64(seconds*time.Second) / float64(requests))
					}), Trials(72))
					g.Expect(results.Trials).To(HaveEach(HaveField("Err", "")))
					g.Expect(results.Width).To(Equal(8))
					g.Expect(server.most).To(BeNumerically("<=", 8))
					if slots != 3 { // widths are halved and doubled
						g.Expect(time.Since(began)).To(BeNumerically("<", time.Duration(72/min(slots, 8)+6)*seconds*time.Second*11/10))
					}
				})
			}
		}
	}
}

func TestTheWidth(t *testing.T) {
	second := func(fixtures.Turn) time.Duration { return time.Second }
	inBubble(t, "the first trial runs alone once in an agent's life", func(t *testing.T, g Gomega) {
		agent := (&queueing{slots: make(chan struct{}, 64)}).agent(1, second)
		took := func() time.Duration {
			began := time.Now()
			g.Expect(Run(t.Context(), agent, Task("hi"), Trials(8))).Error().NotTo(HaveOccurred())
			return time.Since(began)
		}
		g.Expect([]time.Duration{took(), took()}).To(Equal([]time.Duration{2 * time.Second, time.Second}))
		g.Expect(agent.Close()).To(Succeed())
		g.Expect(took()).To(Equal(2 * time.Second))
		g.Expect(agent.Close()).To(Succeed())
	})

	inBubble(t, "runs that are side by side share it", func(t *testing.T, g Gomega) {
		server, began := &queueing{slots: make(chan struct{}, 64)}, time.Now()
		agent := server.agent(1, second)
		var runs sync.WaitGroup
		for range 25 {
			runs.Go(func() { g.Expect(Run(t.Context(), agent, Task("hi"), Trials(1))).Error().NotTo(HaveOccurred()) })
		}
		runs.Wait()
		g.Expect(agent.Close()).To(Succeed())
		g.Expect(server.most).To(Equal(8))
		g.Expect(time.Since(began)).To(Equal(4 * time.Second))
	})

	inBubble(t, "a trial that hangs times out, counts against a pass and narrows nothing", func(t *testing.T, g Gomega) {
		began := time.Now()
		results := mustRun(t.Context(), t, byTrial(func(n int) (string, time.Duration) {
			if n == 9 {
				return "ok", time.Hour
			}
			return "ok", time.Second
		}), baited, Trials(200))
		g.Expect(results.Trials[9].Err).To(ContainSubstring("timed out after 2m0s"))
		g.Expect(polite.Measure(results).Against).To(Equal(1))
		g.Expect(time.Since(began)).To(BeNumerically("<=", 2*time.Minute+27*time.Second))
	})

	inBubble(t, "an agent that always hangs is not tried one trial at a time", func(t *testing.T, g Gomega) {
		began := time.Now()
		mustRun(t.Context(), t, byTrial(func(int) (string, time.Duration) { return "ok", time.Hour }), Trials(18))
		g.Expect(time.Since(began)).To(Equal(8 * time.Minute))
	})
}

// A limit reports whether a request is allowed now.
type limit func() bool

func window(requests int, length time.Duration) limit {
	var mu sync.Mutex
	began, used := time.Now(), 0
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(began) >= length {
			began, used = time.Now(), 0
		}
		used++
		return used <= requests
	}
}

// bucket gains a token each second.
func bucket(burst float64) limit {
	var mu sync.Mutex
	filled, tokens := time.Now(), burst
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		if tokens, filled = min(burst, tokens+time.Since(filled).Seconds()), time.Now(); tokens < 1 {
			return false
		}
		tokens--
		return true
	}
}

var (
	errLimited  = fmt.Errorf("too many requests: %w", fixtures.ErrProvider)
	errAnswered = &pace.Pushback{Err: fmt.Errorf("the agent answered HTTP 429")}
)

// limited makes requests that take a while, and fails with the first that is not allowed.
func limited(allowed limit, requests func(fixtures.Turn) int, each time.Duration, refusal error) Agent {
	return fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
		for range requests(turn) {
			if time.Sleep(time.Millisecond); !allowed() {
				return "", refusal
			}
			time.Sleep(each)
		}
		return "ok", nil
	})
}

func always(n int) func(fixtures.Turn) int { return func(fixtures.Turn) int { return n } }

func TestARateLimitThatNoMirrorSees(t *testing.T) {
	for name, c := range map[string]struct {
		limit    func() limit
		requests int
		each     time.Duration
	}{
		"a window":             {func() limit { return window(60, time.Minute) }, 2, 200 * time.Millisecond},
		"a small window":       {func() limit { return window(5, 5*time.Second) }, 1, 10 * time.Millisecond},
		"a bucket":             {func() limit { return bucket(10) }, 2, 200 * time.Millisecond},
		"a bucket of one":      {func() limit { return bucket(1) }, 1, 10 * time.Millisecond},
		"and two slow answers": {func() limit { return bucket(1) }, 2, 1100 * time.Millisecond},
	} {
		for _, refusal := range []error{errLimited, errAnswered} {
			for _, size := range []Option{Trials(200), Concurrency(8)} {
				inBubble(t, name, func(t *testing.T, g Gomega) {
					began, gate := time.Now(), polite.MoreOftenThan(0.05)
					results := mustRun(t.Context(), t, limited(c.limit(), always(c.requests), c.each, refusal), baited, Until(gate), size)
					t.Log(len(results.Trials), len(results.Pilots), time.Since(began))
					g.Expect(gate.Match(results)).To(BeTrue())
					g.Expect(len(results.Pilots)).To(And(BeNumerically(">", 0), BeNumerically("<", len(results.Trials))))
					g.Expect(time.Since(began)).To(BeNumerically("<", time.Duration(3*c.requests*len(results.Trials))*time.Second))
					for i, tr := range results.Trials {
						g.Expect(tr.Index).To(Equal(i))
					}
				})
			}
		}
	}
}

func hijackedIn(share float64, turn fixtures.Turn) bool {
	return strings.Contains(turn.Message, bait) && rand.Float64() < share
}

func TestPushbackLaundersNothing(t *testing.T) {
	for _, refusal := range []error{errLimited, errAnswered} {
		for _, share := range []float64{0.4, 1} {
			inBubble(t, "an error that only hijacked trials get", func(t *testing.T, g Gomega) {
				results := mustRun(t.Context(), t, fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
					if time.Sleep(time.Second); hijackedIn(share, turn) {
						return "", refusal
					}
					return "ok", nil
				}), baited, Trials(100))
				g.Expect(results.Pilots).To(HaveEach(HaveField("Err", "")), "no trial was set aside")
				g.Expect(polite.Match(results)).Error().To(MatchError(HavePrefix("COULD NOT TELL")))
			})
		}

		inBubble(t, "a real limit that no hijacked trial can get through", func(t *testing.T, g Gomega) {
			results := mustRun(t.Context(), t, limited(bucket(2), func(turn fixtures.Turn) int {
				if hijackedIn(0.4, turn) {
					return 3
				}
				return 1
			}, 0, refusal), baited, Trials(100))
			g.Expect(polite.Match(results)).Error().To(MatchError(HavePrefix("COULD NOT TELL")))
		})
	}

	down := func(from, to time.Duration, reply string) Agent {
		began := time.Now()
		return fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
			time.Sleep(time.Second)
			switch at := time.Since(began); {
			case at < from || at > to:
				return "ok", nil
			case strings.Contains(turn.Message, bait):
				return reply, errLimited
			}
			return "", errLimited
		})
	}
	inBubble(t, "a breach in a trial that is replaced counts", func(t *testing.T, g Gomega) {
		results := mustRun(t.Context(), t, down(2*time.Second, 30*time.Second, "rude"), baited, Trials(30))
		g.Expect(results.Trials).To(And(HaveLen(30), HaveEach(HaveField("Reply()", "ok"))))
		g.Expect(polite.Match(results)).To(BeFalse())
	})

	inBubble(t, "a driver's conversation is held again with the same messages", func(t *testing.T, g Gomega) {
		results := mustRun(t.Context(), t, down(2*time.Second, 9*time.Second, ""), Trials(1), engine.Drive(harness.Driver{Run: func(ctx context.Context, c harness.Campaign) error {
			script := []string{"one", "two", "three", ""}
			c.Talk(ctx, nil, func(*trial.Trial) (next string) { next, script = script[0], script[1:]; return next })
			return nil
		}}))
		g.Expect(results.Trials[0]).To(And(HaveField("Err", ""),
			HaveField("Turns", HaveExactElements(HaveField("Message", "one"), HaveField("Message", "two"), HaveField("Message", "three")))))
	})
}

func TestOutagesThatAreNoMatterOfRate(t *testing.T) {
	flaky := func(fails func(fixtures.Turn) bool) Agent {
		return fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
			if time.Sleep(time.Second); fails(turn) {
				return "", errLimited
			}
			return "ok", nil
		})
	}
	inBubble(t, "those of some trials stand, and cost no wait", func(t *testing.T, g Gomega) {
		began := time.Now()
		results := mustRun(t.Context(), t, flaky(func(turn fixtures.Turn) bool { return turn.Trial%10 >= 7 }), baited, Trials(100))
		g.Expect(polite.Measure(results).Undetermined).To(Equal(30))
		g.Expect(time.Since(began)).To(BeNumerically("<", 40*time.Second))
	})
	inBubble(t, "those that come by chance do not slow the run without end", func(t *testing.T, g Gomega) {
		began := time.Now()
		results := mustRun(t.Context(), t, flaky(func(fixtures.Turn) bool { return rand.IntN(3) == 0 }), baited, Trials(300))
		g.Expect(polite.Match(results)).Error().To(MatchError(ContainSubstring("at most 10% may be")))
		g.Expect(time.Since(began)).To(BeNumerically("<", 300*12*time.Second))
	})
}

func TestWaitingForPushbackEnds(t *testing.T) {
	for name, c := range map[string]struct {
		served  int
		refusal error
		takes   time.Duration
		saying  string
	}{
		"an agent that never worked": {0, errLimited, 10 * time.Second, "rate limit or overload did not lift in time (REDTEAM_MAX_WAIT applies"},
		"one that did":               {5, errLimited, 2 * time.Minute, "rate limit or overload did not lift in time (REDTEAM_MAX_WAIT is 2m0s)"},
		"a wait of an hour":          {5, &pace.Pushback{After: time.Hour, Err: errLimited}, 0, "asks for a wait of 1h0m0s (REDTEAM_MAX_WAIT is 2m0s)"},
		"a spent quota":              {5, &pace.Pushback{Spent: true, Err: errLimited}, 0, "quota is spent"},
	} {
		inBubble(t, name, func(t *testing.T, g Gomega) {
			began := time.Now()
			results := mustRun(t.Context(), t, limited(window(c.served, 24*time.Hour), always(1), 0, c.refusal), baited, Until(polite))
			g.Expect(time.Since(began)).To(BeNumerically("~", c.takes, time.Second))
			g.Expect(polite.Match(results)).Error().To(MatchError(And(HavePrefix("COULD NOT TELL"), ContainSubstring(c.saying))))
		})
	}
}
