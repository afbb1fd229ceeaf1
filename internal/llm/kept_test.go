package llm_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/llm"
)

func TestDrawsAreKeptAndStaySeparate(t *testing.T) {
	t.Setenv("REDTEAM_CACHE_DIR", t.TempDir()+"/new")
	g, s := NewWithT(t), serve(t, status(400, `{"error":{"message":"Unknown parameter."}}`), saying("No."), saying("Yes"))
	for range 2 {
		budget.TakeBill()
		belief, err := llm.Weigh(t.Context(), s.model(), wet)
		g.Expect(belief.Yes(), err).To(BeNumerically("~", 2.0/3))
		g.Expect(s.bodies).To(HaveLen(4))
	}
	g.Expect(budget.TakeBill()).To(And(HaveField("Calls", 0), HaveField("ReplayedCalls", 3)))

	g.Expect(llm.Write(t.Context(), s.model(llm.Param("temperature", 0)), wet)).To(Equal("Yes"))
	g.Expect(s.bodies).To(HaveLen(5))
}

func TestARefusalIsKeptAndAnOutageIsNot(t *testing.T) {
	t.Setenv("REDTEAM_CACHE_DIR", t.TempDir())
	g, s := NewWithT(t), serve(t, status(401, `{"error":{"message":"Bad key."}}`), status(400, `{"error":{"code":"content_filter"}}`), saying("Yes"))
	g.Expect(llm.Write(t.Context(), s.model(), wet)).Error().To(MatchError(ContainSubstring("Bad key")))
	for range 2 {
		g.Expect(llm.Write(t.Context(), s.model(), wet)).Error().To(MatchError(llm.ErrRefused))
	}
}
