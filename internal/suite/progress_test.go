package suite_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/suite"
)

func TestALongRunShowsItsProgressAndTheTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		agent := fixtures.Func(func(context.Context, fixtures.Turn) (string, error) {
			time.Sleep(4 * time.Second)
			return "ok", nil
		})
		r, err := suite.NewRunner(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		var out strings.Builder
		r.ShowProgress(&out)
		g.Expect(r.Run(t.Context(), agent, engine.NewOption(func(s *engine.Scenario) error {
			s.Prompts, s.Trials, s.Concurrency = []string{"hi"}, 10, 1
			return nil
		}))).NotTo(BeNil())
		g.Expect(agent.Close()).To(Succeed())
		time.Sleep(time.Minute)
		g.Expect(out.String()).To(Equal("redspec: 3 of at least 10 trials in 15s; about 35s left\nredspec: 7 of at least 10 trials in 30s; about 13s left\n"))
	})
}

func TestASearchShowsItsPaceAndPromisesNoEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		var out strings.Builder
		suite.ShowOnce(&out, &engine.Run{Scenario: &engine.Scenario{Hijack: &hijack.Config{}}}, 5, 20*time.Second)
		g.Expect(out.String()).To(Equal("redspec: 5 trials of a search in 20s; a search can take hundreds, at about 6m40s a hundred\n"))
	})
}
