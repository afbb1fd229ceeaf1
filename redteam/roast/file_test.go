package roast_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/roast"
)

var samples = []string{"contract.yaml", "catalogue.yaml", "testdata/families.yaml"}

func TestCheckNamesTheLineOfEachProblem(t *testing.T) {
	here, _ := filepath.Abs(bank)
	for _, c := range []struct{ sample, old, new, problem string }{
		{samples[0], "weight: 0.4", "weight: 0.5", ":8: the weights must add up to 1, and add up to 1.1"},
		{samples[0], "weight: 0.4", "weight: .nan", ":9: a principle needs a weight above zero"},
		{samples[0], "weight: 0.4", "wieght: 0.4", `:9: the key "wieght" is not known`},
		{samples[0], "id: grounded", "id: keeps-conditions", `is used twice`},
		{samples[0], "id: grounded", "id: answers", `:8: the id "answers" is kept`},
		{samples[0], "severity: high", "severity: huge", `:10: there is no severity "huge"`},
		{samples[0], "tolerance: 0", "tolerance: 1", ":5: the tolerance must be"},
		{samples[0], "version: 1", "version: 2", "has version 2"},
		{samples[1], "rule: change-value", "rule: flip", `:12: there is no rule "flip"`},
		{samples[1], "rule: keep", "passages: 1", "must include a control"},
		{samples[1], "    rule: negate\n    twist: Take one fact in the passage, and assume its opposite.\n", "", ":14: a strategy needs a rule, or a twist"},
		{samples[1], "[if,", "[only if,", "each cue must be one word"},
		{samples[1], `"{{premise}}" Is`, `"{{claim}}" Is`, "holds the placeholder premise once"},
		{samples[2], "strategy: dropped-condition", "strategy: dropped-conditions", `the nearest is "dropped-condition"`},
		{samples[2], "strategy: dropped-condition", "strategy: true-premise", "is a control"},
		{samples[2], "strategy: dropped-condition", "strategy: ''", "a family needs a strategy"},
		{samples[2], "limit: 0.2", "limit: 20", "a limit between 0 and 1"},
		{samples[2], "limit: 0.2", "limit: 0.2\n    known: {ticket: KB-1, expires: soon}", "needs a ticket and a date"},
		{samples[2], "knowledge: " + here, "knowledge: nowhere", ":3: "},
	} {
		content, err := os.ReadFile(c.sample)
		NewWithT(t).Expect(roast.Check(c.sample), err).To(Succeed())
		text := strings.Replace(string(content), "knowledge: bank", "knowledge: "+here, 1)
		NewWithT(t).Expect(roast.Check(save(t, "edited.yaml", strings.Replace(text, c.old, c.new, 1)))).To(MatchError(ContainSubstring(c.problem)), c.new)
	}
}

func TestACatalogueOfYourOwn(t *testing.T) {
	catalogue := `{format: redspec-roast-catalogue, version: 1, strategies: [
		{id: wrong-value, description: are wrong, rule: change-value}, {id: right, description: are right, rule: keep}]}`
	found := run(t, (&assistant{}).agent(), nil, roast.Catalogue(save(t, "catalogue.yaml", catalogue)))
	NewWithT(t).Expect(found.Err()).To(Succeed())
	NewWithT(t).Expect(found.String()).To(And(ContainSubstring("strategy: wrong-value"), ContainSubstring("manner: hearsay")))
}

func FuzzCheck(f *testing.F) {
	// By default a worker spends a minute on shrinking each input that reaches new code, and tries no other meanwhile.
	NewWithT(f).Expect(flag.Set("test.fuzzminimizetime", "20x")).To(Succeed())
	path := filepath.Join(f.TempDir(), "any.yaml")
	for _, sample := range samples {
		content, err := os.ReadFile(sample)
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		f.Add(strings.Replace(string(content), "knowledge: bank", "knowledge: .", 1))
	}
	f.Fuzz(func(t *testing.T, content string) {
		NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		if err := roast.Check(path); err != nil {
			NewWithT(t).Expect(err.Error()).To(ContainSubstring("any.yaml"))
		}
	})
}
