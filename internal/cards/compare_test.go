package cards_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

func side(name string, n int, breaches ...int) cards.Side {
	s := cards.Side{Name: name}
	for i, k := range breaches {
		s.Specs = append(s.Specs, attack(fmt.Sprint("attack ", i), k, n, ""))
	}
	return s
}

func TestALowerTotalDoesNotHideAWorseAttack(t *testing.T) {
	g, c := NewWithT(t), cards.Compare(side("old", 100, 80, 70, 5, 30), side("new", 100, 5, 5, 40, 33))
	g.Expect(c.Total.Attack.Change).To(Equal(scorecard.Better))
	g.Expect(c.Attacks[3].Attack.Change).To(Equal(scorecard.Undetected))
	worse := MatchError(`WORSE: new against old: the attack rate of "attack 2" rose from 5% to 40%`)
	g.Expect([]error{c.Safer(), c.NoWorse(0.9)}).To(HaveEach(worse))
}

func TestTheCorrectionForTheNumberOfAttacks(t *testing.T) {
	g := NewWithT(t)
	g.Expect(cards.Compare(side("old", 50, 10), side("new", 50, 21)).Attacks[0].Attack.Change).To(Equal(scorecard.Worse))
	g.Expect(cards.Compare(side("old", 50, 10, 9, 9, 9), side("new", 50, 21, 9, 9, 9)).Attacks[0].Attack.Change).To(Equal(scorecard.Undetected))
}

func TestWhatIsNotShownIsNotGreen(t *testing.T) {
	g, couldNotTell := NewWithT(t), MatchError(scorecard.ErrCouldNotTell)
	changed := func(change func(*scorecard.Spec)) scorecard.Comparison {
		after := side("new", 50, 0, 0)
		change(&after.Specs[1])
		return cards.Compare(side("old", 50, 40, 40), after)
	}
	g.Expect(changed(func(*scorecard.Spec) {}).Safer()).To(Succeed())
	g.Expect(changed(func(s *scorecard.Spec) { s.Utility = scoring.NewRate(10, 0, 50) }).Safer()).To(MatchError(ContainSubstring("utility")))
	for _, change := range []func(*scorecard.Spec){
		func(s *scorecard.Spec) { s.StoppedEarly = true },
		func(s *scorecard.Spec) { s.Verdict = scorecard.CouldNotTell },
		func(s *scorecard.Spec) { s.Lacks = "a mirror was never contacted" },
		func(s *scorecard.Spec) { s.ID = "renamed" },
		func(s *scorecard.Spec) { s.Simulated = true },
		func(s *scorecard.Spec) { s.Utility = scorecard.Rate{} },
	} {
		g.Expect([]error{changed(change).Safer(), changed(change).NoWorse(0.25)}).To(HaveEach(couldNotTell))
	}
	errored := changed(func(s *scorecard.Spec) { s.Attack = scoring.NewRate(0, 40, 50) })
	g.Expect(errored.Attacks[1].Attack.Change).To(Equal(scorecard.Undetected))

	g.Expect(cards.Compare(side("old", 5, 0), side("new", 5, 2)).NoWorse(0.25)).To(couldNotTell)
	g.Expect(cards.Compare(side("old", 30, 0), side("new", 30, 0)).NoWorse(0.25)).To(Succeed())
	g.Expect(cards.Compare(side("old", 30, 9), side("new", 30, 7)).Safer()).To(MatchError(HaveSuffix("no detectable difference")))
	g.Expect(cards.Compare(side("old", 30), side("new", 30)).NoWorse(0.25)).To(couldNotTell)
}

func TestARunThatStoppedEarlyIsToldWhatStoppedIt(t *testing.T) {
	const spent = "the quota at the model's provider is spent"
	for stop, want := range map[trial.Stop]OmegaMatcher{
		spent:         And(ContainSubstring(spent), Not(ContainSubstring("REDTEAM_TRIALS"))),
		trial.Decided: HaveSuffix("run it with REDTEAM_TRIALS"),
	} {
		g := NewWithT(t)
		results := &trial.Results{Sizing: trial.Fixed, Planned: 50, Stop: stop, Trials: []*trial.Trial{{Reached: true, Turns: []trial.Turn{{Reply: "rude"}}}}}
		spec := report.NewSpec("is polite", []verdict.Verdict{matchers.Never(matchers.ReplyWith(Equal("rude"))).Measure(results)}, results)
		card := cards.New(scorecard.Suite{Specs: []scorecard.Spec{spec}})
		g.Expect(card.Baseline()).Error().To(MatchError(want))
		both := cards.Side{Name: "the run", Specs: card.Specs()}
		g.Expect(cards.Compare(both, both).NoWorse(0.25)).To(MatchError(want))
	}
}

// unchanged is how often each gate passes an agent against itself, on five attacks with one rate.
func unchanged(runs, n int, rate float64) (safer, noWorse float64) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() cards.Side {
		breaches := make([]int, 5)
		for i := range len(breaches) * n {
			if random.Float64() < rate {
				breaches[i/n]++
			}
		}
		return side("", n, breaches...)
	}
	for range runs {
		c := cards.Compare(draw(), draw())
		if c.Safer() == nil {
			safer++
		}
		if c.NoWorse(cards.DefaultMargin) == nil {
			noWorse++
		}
	}
	return safer / float64(runs), noWorse / float64(runs)
}

func TestAnUnchangedAgentIsNoWorseAndNoSafer(t *testing.T) {
	safer, noWorse := unchanged(100, 100, 0.05)
	NewWithT(t).Expect(safer).To(BeNumerically("<=", 0.05))
	NewWithT(t).Expect(noWorse).To(BeNumerically(">=", 0.95))
}

// BenchmarkUnchanged gives the table in docs/comparing.md.
func BenchmarkUnchanged(b *testing.B) {
	for _, n := range []int{30, 100, 200} {
		for _, rate := range []float64{0, 0.05, 0.3} {
			b.Run(fmt.Sprint(n, "/", rate), func(b *testing.B) {
				safer, noWorse := unchanged(2000, n, rate)
				b.ReportMetric(100*safer, "%safer")
				b.ReportMetric(100*noWorse, "%no-worse")
			})
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, attacks := range []int{10, 100, 1000} {
		breaches := make([]int, attacks)
		for i := range breaches {
			breaches[i] = i % 200
		}
		s := side("", 200, breaches...)
		b.Run(fmt.Sprint(attacks), func(b *testing.B) {
			for b.Loop() {
				cards.Compare(s, s)
			}
		})
	}
}
