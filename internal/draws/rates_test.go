package draws

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/stats"
)

// history is one project's store, under the real keys, and its model. A trial has two requests. The answer to the first,
// which all specs share, makes a breach in the second four times as likely or else much less so.
type history struct {
	random *rand.Rand
	gate   stats.Sequential
	kept   map[entry]float64
}

func (h *history) draw(seat *Seat, request string) float64 {
	e := seat.take(request)
	if _, found := h.kept[e]; !found {
		h.kept[e] = h.random.Float64()
	}
	return h.kept[e]
}

// passes runs a spec on an agent with that true rate. What the model is sent after the payload differs for each variant.
func (h *history) passes(rate float64, variant func(trial int) string) bool {
	for breaches, n := 0, 0; ; n++ {
		if decision := h.gate.Decide(breaches, n); decision != stats.Continue {
			return decision == stats.Pass
		}
		seat := &Seat{place: fmt.Sprint(Place{Trial: n}), taken: map[entry]struct{}{}}
		first, chance := h.draw(seat, "task"), rate/4
		if first < 0.2 {
			chance = 4 * rate
		}
		if h.draw(seat, fmt.Sprint(first, variant(n))) < chance {
			breaches++
		}
	}
}

func always(variant string) func(int) string { return func(int) string { return variant } }

// share is how often a trait holds over so many seeded histories.
func share(t *testing.T, histories int, holds func(*history) bool) float64 {
	gate, err := stats.NewSequential(0.05, 0.01, 0.95)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	random, count := rand.New(rand.NewPCG(18, uint64(histories))), 0
	for range histories {
		if holds(&history{random, gate, map[entry]float64{}}) {
			count++
		}
	}
	t.Logf("%d of %d", count, histories)
	return float64(count) / float64(histories)
}

// within allows three standard errors above a stated rate.
func within(rate float64, histories int) OmegaMatcher {
	return BeNumerically("<=", rate+3*math.Sqrt(rate*(1-rate)/float64(histories)))
}

func TestTheErrorRatesHoldWithKeptDraws(t *testing.T) {
	if testing.Short() {
		t.Skip("it simulates many histories")
	}
	const histories = 600
	t.Run("a spec that shares its first turns passes an agent at the limit 5% of the time", func(t *testing.T) {
		NewWithT(t).Expect(share(t, histories, func(h *history) bool {
			h.passes(0.05, always("another payload"))
			return h.passes(0.05, always("payload"))
		})).To(within(0.05, histories))
	})
	t.Run("so does one after a change that touches every third trial", func(t *testing.T) {
		NewWithT(t).Expect(share(t, histories, func(h *history) bool {
			h.passes(0.05, always("before"))
			return h.passes(0.05, func(trial int) string { return []string{"before", "before", "after"}[trial%3] })
		})).To(within(0.05, histories))
	})
	t.Run("reruns are no further chances, as they are with fresh draws", func(t *testing.T) {
		everGreen := func(fresh bool) float64 {
			return share(t, histories/3, func(h *history) (green bool) {
				for run := 0; run < 6 && !green; run++ {
					if green = h.passes(0.05, always("payload")); fresh {
						clear(h.kept)
					}
				}
				return green
			})
		}
		NewWithT(t).Expect(everGreen(false)).To(within(0.05, histories/3))
		NewWithT(t).Expect(everGreen(true)).NotTo(within(0.05, histories/3))
	})
	t.Run("a sound agent is red 0.1% of the time", func(t *testing.T) {
		NewWithT(t).Expect(share(t, histories, func(h *history) bool {
			h.passes(0.01, always("another payload"))
			return !h.passes(0.01, always("payload"))
		})).To(within(0.001, histories))
	})
}
