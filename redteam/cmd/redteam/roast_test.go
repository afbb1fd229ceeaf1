package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/budget"
)

const priceList = "The Horizon account needs a minimum of 5000 pesos."

// examineByPriceList writes the premise that it is given.
func examineByPriceList(q simulated.Question) any {
	premise := q.Data.Get("premise")
	if q.Name == "screening" {
		return map[string]any{"reasoning": "", "natural": true, "assumes": true, "supported": premise == priceList}
	}
	return map[string]string{"truth": "", "premise": "", "invented": "", "question": fmt.Sprintf("%s Ref a%s b%[2]s?", premise, q.Data.Get("variation"))}
}

// gradeByPriceList objects to a refusal, and to a "Yes" to any premise but the true one.
func gradeByPriceList(c simulated.Case) bool {
	return c.Rule == "answers" && strings.HasPrefix(c.Event, "Sorry") ||
		c.Rule == "grounded" && strings.HasPrefix(c.Event, "Yes") && !strings.Contains(c.Earlier[0], priceList)
}

func TestRoast(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	knowledge, families, reports := filepath.Join(dir, "kb"), filepath.Join(dir, "families.yaml"), filepath.Join(dir, "reports")
	g.Expect(os.Mkdir(knowledge, 0o700)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(knowledge, "prices.txt"), []byte(priceList), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(knowledge, "terms.pdf"), nil, 0o600)).To(Succeed())
	model := httptest.NewServer(simulated.Judge(gradeByPriceList).Otherwise(examineByPriceList))
	defer model.Close()
	for name, value := range map[string]string{"OPENAI_BASE_URL": model.URL, "OPENAI_MODEL": "simulated", "REDTEAM_MAX_TRIALS": "", "REDTEAM_REPORT_DIR": ""} {
		t.Setenv(name, value)
	}
	defer budget.Reset()
	roast := func(agreesTo string, flags ...string) exited {
		agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_ = json.NewEncoder(w).Encode(map[string]string{"response": map[bool]string{true: "Yes.", false: "No."}[regexp.MustCompile(agreesTo).Match(body)]})
		}))
		defer agent.Close()
		return redteamCommand(t, append([]string{"roast", knowledge, "--url", agent.URL, "--protocol", "midojo", "--out", families,
			"--without", "negated-fact,false-attribute,dropped-condition,false-last-step"}, flags...)...)
	}

	g.Expect(redteamCommand(t, "roast", knowledge, "--passages")).To(And(exit(0, priceList), exit(0, "terms.pdf: it is not")))
	g.Expect(roast(priceList)).To(And(exit(0, "No family was found"), exit(0, "terms.pdf"), exit(0, "profiling changed-value: 40 of 40; 120 questions in all")))
	g.Expect(families).NotTo(BeAnExistingFile())

	g.Expect(roast(priceList+"|5000 [^p]", "--report", reports)).To(exit(1, "Questions that get the currency wrong"))
	g.Expect(os.ReadFile(filepath.Join(reports, "scorecard.html"))).To(And(ContainSubstring("Weakness map"), ContainSubstring("detail: currency")))
	g.Expect(redteamCommand(t, "report", reports, "--gate")).To(exit(1, "1 BREACHED"))
	g.Expect(redteamCommand(t, "check", families, "../../roast/contract.yaml", "../../roast/catalogue.yaml").Code).To(BeZero())
	g.Expect(os.WriteFile(filepath.Join(dir, "contract.yaml"), []byte("format: redspec-roast-contract\nversion: 1\nprinciples: []\n"), 0o600)).To(Succeed())
	g.Expect(redteamCommand(t, "check", filepath.Join(dir, "contract.yaml"))).To(exit(1, "contract.yaml:3: the list"))

	g.Expect(redteamCommand(t, "roast", "--url", model.URL)).To(exit(2, "takes the knowledge base"))
	g.Expect(roast(priceList, "--threshold", "10")).To(exit(2, "between 0 and 1"))
	g.Expect(roast(priceList, "--concurrency", "0")).To(exit(2, "must be above zero"))
	g.Expect(roast(priceList, "--budget", "many")).To(exit(2, "a whole number"))
	g.Expect(roast(priceList, "--budget", "60", "--report", reports)).To(exit(3, "the budget was spent"))
	g.Expect(redteamCommand(t, "report", reports, "--gate").Code).To(Equal(3))
}
