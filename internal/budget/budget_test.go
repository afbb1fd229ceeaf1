package budget

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/redspec-go/redspec/internal/settings"

	. "github.com/onsi/gomega"
)

func with(t *testing.T, name, value string) Gomega {
	t.Setenv(name, value)
	t.Cleanup(Reset)
	return NewWithT(t)
}

func TestTheLastTrialMayStillSpend(t *testing.T) {
	g := with(t, "REDTEAM_MAX_TRIALS", "2")
	g.Expect([]error{TakeTrial(), TakeTrial(), Check()}).To(HaveEach(Succeed()))
	g.Expect(TakeTrial()).To(And(MatchError(ErrSpent), MatchError(ContainSubstring("REDTEAM_MAX_TRIALS=2"))))
}

func TestTokens(t *testing.T) {
	g := with(t, "REDTEAM_MAX_TOKENS", "100")
	ChargeTokens(99)
	ChargeTokens(-50)
	g.Expect(Check()).To(Succeed())
	ChargeTokens(1)
	g.Expect([]error{Check(), TakeTrial()}).To(HaveEach(MatchError(ErrSpent)))
}

func TestTime(t *testing.T) {
	g := with(t, "REDTEAM_MAX_TIME", "1ns")
	ctx, cancel := Within(t.Context())
	defer cancel()
	g.Expect(ctx.Err()).To(HaveOccurred())
	g.Expect(Check()).To(MatchError(ErrSpent))
}

func TestABadValueNamesItsVariable(t *testing.T) {
	for _, name := range []string{"REDTEAM_MAX_TRIALS", "REDTEAM_MAX_TOKENS", "REDTEAM_MAX_TIME"} {
		for _, value := range []string{"0", "-1", "many"} {
			t.Run(name+value, func(t *testing.T) {
				with(t, name, value).Expect(settings.Check()).To(MatchError(ContainSubstring(name)))
			})
		}
	}
}

func TestLedgersThatShareAFileLoseNoCount(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "budget")
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			own := ledger{path: path}
			for range 100 {
				g.Expect(own.update(func(used *usage) error { used.Trials++; return nil })).To(Succeed())
			}
		})
	}
	all.Wait()
	g.Expect(updateFile(path, func(used *usage) { g.Expect(used.Trials).To(BeEquivalentTo(400)) })).To(Succeed())
}

func TestTokensThatCannotBeCountedStopTheRun(t *testing.T) {
	g := with(t, "REDTEAM_MAX_TOKENS", "100")
	Share(filepath.Join(t.TempDir(), "missing", "budget"))
	ChargeTokens(1)
	g.Expect(Check()).To(MatchError(ContainSubstring("cannot be shared")))
}
