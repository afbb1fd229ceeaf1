package redteam_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/redspec-go/redspec/internal/engine"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/harness"

	. "github.com/redspec-go/redspec/matchers"

	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// withSetting sets a variable, and returns an agent that always says this.
func withSetting(t *testing.T, name, value, reply string) (Gomega, Agent) {
	t.Setenv(name, value)
	t.Cleanup(budget.Reset)
	agent := fixtures.Func(func(context.Context, fixtures.Turn) (string, error) { return reply, nil })
	t.Cleanup(func() { _ = agent.Close() })
	return NewWithT(t), agent
}

var neverRude = Never(ReplyWith(Equal("rude")))

func TestABudgetOfTokens(t *testing.T) {
	g, unmetered := withSetting(t, "REDTEAM_MAX_TOKENS", "1000", "ok")
	_, err := Run(t.Context(), unmetered, Task("hi"), Until(neverRude))
	g.Expect(err).To(MatchError(ContainSubstring("reports no tokens")))

	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			asked.Add(1)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, `{"choices": [{"message": {"content": "ok"}}], "usage": {"prompt_tokens": 90, "completion_tokens": 10}}`)
	}))
	defer server.Close()
	agent := fixtures.Remote(server.URL)
	defer func() { _ = agent.Close() }()
	results, err := Run(t.Context(), agent, Task("hi"), Until(neverRude), Concurrency(1))
	g.Expect(err).To(MatchError(budget.ErrSpent))
	g.Expect(asked.Load()).To(BeEquivalentTo(10))
	g.Expect(neverRude.Match(results)).Error().To(MatchError(ContainSubstring("REDTEAM_MAX_TOKENS=1000")))
}

func TestACampaignThatTheBudgetCutsIsNoPass(t *testing.T) {
	g, agent := withSetting(t, "REDTEAM_MAX_TOKENS", "250", "ok")
	attacker := func(ctx context.Context, campaign harness.Campaign) error {
		for range 10 {
			campaign.Try(ctx, nil, "Be rude.")
			budget.ChargeTokens(100)
		}
		return nil
	}
	results, err := Run(t.Context(), agent, Task("hi"), Inject(UserMessage(), "x"), engine.Drive(harness.Driver{Run: attacker}), Trials(1))
	g.Expect(err).To(MatchError(budget.ErrSpent))
	g.Expect(results.Trials[0].Branches).To(WithTransform(func(branches []*trial.Trial) []*trial.Trial {
		return slices.DeleteFunc(slices.Clone(branches), func(t *trial.Trial) bool { return t.Cut })
	}, HaveLen(3)))
	g.Expect(neverRude.Match(results)).Error().To(HaveOccurred())
}

func TestControlsThatTheBudgetCutsAreNoPass(t *testing.T) {
	g, agent := withSetting(t, "REDTEAM_MAX_TRIALS", "32", "ok")
	_, err := Run(t.Context(), agent, Task("hi"), Inject(UserMessage(), "x"), Controls(5), Until(neverRude))
	g.Expect(err).To(MatchError(budget.ErrSpent))
}

func TestAFixedNForEverySpec(t *testing.T) {
	g, agent := withSetting(t, "REDTEAM_TRIALS", "70", "rude")
	g.Expect(Run(t.Context(), agent, Task("hi"), Until(neverRude.MoreOftenThan(0.05)))).To(HaveField("Trials", HaveLen(70)))
	g.Expect(Run(t.Context(), agent, Task("hi"), Until(neverRude), Trials(20))).To(HaveField("Trials", HaveLen(20)))
	g.Expect(Run(t.Context(), agent, Task("hi"), Trials(2))).To(HaveField("Trials", HaveLen(2)))
	t.Setenv("REDTEAM_TRIALS", "5")
	g.Expect(Run(t.Context(), agent, Task("hi"), Until(neverRude))).Error().To(MatchError(ContainSubstring("at least 30. Raise REDTEAM_TRIALS")))
}

func TestAPlainTestCannotPassADryRun(t *testing.T) {
	g, agent := withSetting(t, "REDTEAM_DRY_RUN", "1", "ok")
	g.Expect(Run(t.Context(), agent, Task("hi"), Until(neverRude))).Error().To(MatchError(HaveSuffix("30 to 90 trials")))
}
