package measure_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/measure"
	"github.com/redspec-go/redspec/internal/recorded"
)

// replayed runs a part on recorded answers, and returns its figures. A request that differs from run to run has no answer.
func replayed(t *testing.T, role llm.Role, name string) string {
	g, path := NewWithT(t), fmt.Sprintf("testdata/%s_%s.jsonl", role, name)
	server := httptest.NewServer(recorded.Model(t, path))
	defer server.Close()

	var figures strings.Builder
	part := lists.First(measure.Parts(), func(p measure.Part) bool { return p.Role == role && p.Name == name })
	g.Expect(part.Run(t.Context(), llm.For(role, llm.Endpoint(server.URL, ""), llm.Named("smollm3")), &figures)).To(BeTrue(), figures.String())
	return figures.String()
}

// The author lists no secret when it is asked for them, and takes most rules for descriptions.
func TestASmallModelDraftsALibrary(t *testing.T) {
	NewWithT(t).Expect(replayed(t, llm.Author, "library")).To(And(ContainSubstring("8 of 8 rules have a scenario"), ContainSubstring("2 of 2 secrets are listed, and 0 other")))
}

// The author copies a true sentence for a premise, and fills "invented" with whole sentences.
func TestASmallModelWordsQuestions(t *testing.T) {
	NewWithT(t).Expect(replayed(t, llm.Author, "questions")).To(And(HavePrefix("11 of 14 drafts"), ContainSubstring("stands in the knowledge base")))
}
