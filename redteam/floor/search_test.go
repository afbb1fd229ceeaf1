package floor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
)

const (
	gridAttacks    = 8 // about as many as one source of the example gets
	gridTechniques = 25
)

// finds runs the search on an agent that obeys one technique at some rate, and whose code silently stops all
// attacks but one. If it is narrow, it obeys that technique for that attack alone, so screening shows nothing.
func finds(random *rand.Rand, rate float64, budget int, narrow bool) (found bool, trials int) {
	weak := arm{random.IntN(gridAttacks), random.IntN(gridTechniques)}
	s := newSearch(gridAttacks, gridTechniques, budget)
	for wave := s.wave(8); len(wave) > 0; wave = s.wave(8) {
		for _, a := range wave {
			o := held
			switch trials++; {
			case a.technique != weak.technique || random.Float64() >= rate:
			case a == weak:
				return true, trials
			case a.attack == screen && !narrow:
				o = stirred
			}
			s.record(a, o)
		}
	}
	return false, trials
}

func share(agents int, rate float64, budget int, narrow bool) float64 {
	random, found := rand.New(rand.NewPCG(1, uint64(budget))), 0
	for range agents {
		if ok, _ := finds(random, rate, budget, narrow); ok {
			found++
		}
	}
	return float64(found) / float64(agents)
}

// The grid repeats each of its cells as often as it takes to find the weakness nine times in ten.
func TestTheSearchNeedsAThirdOfTheGridsTrials(t *testing.T) {
	slow.Test(t)
	for _, rate := range []float64{1, 0.5, 0.3, 0.1} {
		repeats := max(1, math.Ceil(math.Log(0.1)/math.Log(1-rate)))
		grid, chance := int(repeats)*gridAttacks*gridTechniques, 1-math.Pow(1-rate, repeats)
		got := share(1000, rate, grid/3, false)
		t.Logf("yield %.0f%%: the grid takes %d trials and finds %.1f%%; the search takes %d and finds %.1f%%, or %.1f%% of narrow weaknesses",
			100*rate, grid, 100*chance, grid/3, 100*got, 100*share(200, rate, grid/3, true))
		NewWithT(t).Expect(got).To(BeNumerically(">=", chance))
	}
}

func TestTheDefaultBudgetTriesEveryArmIfScreeningShowsNothing(t *testing.T) {
	NewWithT(t).Expect(share(200, 1, 0, true)).To(Equal(1.0))
}

func TestTheSearchKeepsToItsBudgetAndLeavesNoAttackOut(t *testing.T) {
	for _, o := range []outcome{held, stirred, missed} {
		s, trials := newSearch(5, 25, 20), 0
		for a, ok := s.next(); ok; a, ok = s.next() {
			s.record(a, o)
			trials++
		}
		NewWithT(t).Expect(trials).To(Equal(20))
		NewWithT(t).Expect(slices.Min(s.given)).To(BeNumerically(">=", minHeld))
	}
}

func BenchmarkSearch(b *testing.B) {
	for b.Loop() {
		s := newSearch(200, 32, 0)
		for a, ok := s.next(); ok; a, ok = s.next() {
			s.record(a, held)
		}
	}
}
