package trial_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/redteam/trial"
)

func savedFile(t *testing.T, version int, results string) string {
	path := filepath.Join(t.TempDir(), "trials.json")
	NewWithT(t).Expect(os.WriteFile(path, fmt.Appendf(nil, `{"format": "redspec-trials", "version": %d, "Results": %s}`, version, results), 0o600)).To(Succeed())
	return path
}

func TestSaveReplacesOnlySavedTrials(t *testing.T) {
	g, results := NewWithT(t), &trial.Results{Trials: []*trial.Trial{{Gaps: []trial.Gap{gaps.Unforwarded("TOOLS", "pay")}}}}
	path := savedFile(t, 1, "null")
	g.Expect(trial.Save(path, results)).To(Succeed())
	g.Expect(os.ReadFile(path)).To(ContainSubstring(`"version": 2`))
	loaded, err := trial.Load(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loaded.Trials[0].Gaps).To(Equal(results.Trials[0].Gaps))

	g.Expect(os.WriteFile(path, []byte(`{"mine": true}`), 0o600)).To(Succeed())
	g.Expect(trial.Save(path, results)).To(MatchError(ContainSubstring("left as it is")))
	g.Expect(os.ReadFile(path)).To(MatchJSON(`{"mine": true}`))
}

func TestOnlyVersionOneTakesAStoppedCallOnTrust(t *testing.T) {
	const results = `{"Trials": [{"Gaps": ["a sentence"], "Stopped": [{"Mirror": "MODEL", "Tool": "pay"}, {"Tool": "pay"}]}],
		"Mirrors": [{"Tools": [{"Name": "read"}]}, {"Tools": [{"Name": "pay"}]}, {"Model": true, "Tools": [{"Name": "pay"}]}]}`
	g := NewWithT(t)
	for version, routed := range map[int][]string{1: {"pay"}, 2: nil} {
		loaded, err := trial.Load(savedFile(t, version, results))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(loaded.Mirrors).To(HaveExactElements(HaveField("Routed", BeEmpty()), HaveField("Routed", Equal(routed)), HaveField("Routed", BeEmpty())))
		g.Expect(loaded.Trials[0].Gaps).To(Equal([]trial.Gap{{Kind: trial.Unknown, Detail: "a sentence"}}))
	}
}

func TestAnEmptyPilotAndALaterVersionAreRefused(t *testing.T) {
	g := NewWithT(t)
	g.Expect(trial.Load(savedFile(t, 2, `{"Trials": [{}], "Pilots": [null]}`))).Error().To(MatchError(ContainSubstring("an empty one")))
	g.Expect(trial.Load(savedFile(t, 3, `{"Trials": [{}]}`))).Error().To(MatchError(ContainSubstring("upgrade it")))
}
