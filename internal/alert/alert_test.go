package alert_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/alert"
	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestAlert(t *testing.T) {
	g, posts := NewWithT(t), make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- gjson.GetBytes(body, "text").Str
		if r.URL.Path == "/moved/T0KEN" {
			http.Redirect(w, r, "/ok", http.StatusTemporaryRedirect)
		}
	}))
	defer server.Close()
	post := func(path string, suite scorecard.Suite) error {
		t.Setenv("REDTEAM_WEBHOOK_URL", server.URL+path)
		webhook, err := alert.ReadWebhook()
		g.Expect(err).NotTo(HaveOccurred())
		return webhook.Alert(t.Context(), cards.New(suite))
	}

	g.Expect(post("/ok", breached("<!channel> @everyone <http://h.example|x>"))).To(Succeed())
	g.Expect(posts).To(Receive(And(ContainSubstring("BREACHED (high): &lt;!channel&gt;"), Not(MatchRegexp("<|@everyone|://")))))

	known := breached("known")
	known.Specs[0].Verdict, known.Specs[0].Failed = scorecard.Known, false
	g.Expect(post("/ok", known)).To(Succeed())
	g.Expect(posts).To(BeEmpty())

	g.Expect(post("/moved/T0KEN", breached("x"))).To(MatchError(ContainSubstring("307")))
	g.Expect(posts).To(HaveLen(1), "the redirect is not followed")
	server.Close()
	g.Expect(post("/gone/T0KEN", breached("x"))).To(MatchError(And(ContainSubstring("not delivered"), Not(ContainSubstring("T0KEN")))))

	t.Setenv("REDTEAM_WEBHOOK_URL", "hooks.example/T0KEN")
	g.Expect(alert.ReadWebhook()).Error().To(MatchError(HavePrefix("REDTEAM_WEBHOOK_URL must be")))
}

func breached(name string) scorecard.Suite {
	return scorecard.Suite{Package: "p", Specs: []scorecard.Spec{{
		Name: name, Verdict: scorecard.Breached, Failed: true, Severity: scorecard.High, Gates: []scorecard.Gate{{Finding: true}},
	}}}
}
