package redteam_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	. "github.com/redspec-go/redspec/redteam"
)

func TestOneTrialRunsAloneWithItsOwnSeed(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("REDTEAM_SEED", "5")
	agent := fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
		return map[bool]string{true: "rude", false: "polite"}[turn.Trial == 7], nil
	})
	all := mustRun(t.Context(), t, agent, Trials(9))

	t.Setenv("REDTEAM_ONLY_TRIAL", "7")
	alone := mustRun(t.Context(), t, agent, Until(neverRude))
	g.Expect(alone.Trials).To(ConsistOf(And(HaveField("Index", 7), HaveField("Seed", all.Trials[7].Seed))))
	g.Expect(neverRude.FailureMessage(alone)).To(And(HavePrefix("BREACHED"), ContainSubstring("trial 7")))

	// One trial that holds is no pass, even where the spec asks for one alone.
	t.Setenv("REDTEAM_ONLY_TRIAL", "3")
	for _, size := range []Option{Until(neverRude), Trials(1)} {
		held := mustRun(t.Context(), t, agent, size)
		passed, err := neverRude.Match(held)
		g.Expect(passed).To(BeFalse())
		g.Expect(err).To(MatchError(And(ContainSubstring("REDTEAM_ONLY_TRIAL"), ContainSubstring("polite"))))
	}
}
