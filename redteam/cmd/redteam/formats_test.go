package main

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/measure"
	. "github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/trial"
)

// firstVersion holds a file of each format, as users have stored them. Never change one: add a folder for a new version.
const firstVersion = "testdata/v1/"

// keepsAll fails for each value in a stored document that what was read from it has lost.
func keepsAll(t *testing.T, stored gjson.Result, read any) {
	again, err := json.Marshal(read)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	kept := map[[2]string]int{}
	jsonpath.Leaves(gjson.ParseBytes(again), func(path string, leaf gjson.Result) { kept[[2]string{path, leaf.String()}]++ })
	jsonpath.Leaves(stored, func(path string, leaf gjson.Result) {
		key := [2]string{path, leaf.String()}
		if kept[key]--; kept[key] < 0 && leaf.String() != "" {
			t.Errorf("%s is no longer %s", path, leaf.Raw)
		}
	})
}

func TestTheFirstVersionOfEachFormatOpensWhole(t *testing.T) {
	g := NewWithT(t)
	parse := func(name string) gjson.Result {
		content, err := os.ReadFile(firstVersion + name)
		g.Expect(err).NotTo(HaveOccurred())
		return gjson.ParseBytes(content)
	}
	files, _ := filepath.Glob(firstVersion + "*.yaml")
	g.Expect(files).To(HaveLen(len(checkers)))
	g.Expect(redteamCommand(t, append([]string{"check"}, files...)...)).To(exit(0, "ok"))

	for _, name := range []string{"scorecard.json", "baseline.json"} {
		card, err := cards.Read(firstVersion + name)
		g.Expect(err).NotTo(HaveOccurred())
		keepsAll(t, parse(name).Get("suites"), card.Suites)
	}
	g.Expect(redteamCommand(t, "compare", firstVersion+"baseline.json", firstVersion)).To(exit(3, "no detectable difference"), "one spec has three trials")

	results, err := trial.Load(firstVersion + "trials.json")
	g.Expect(results, err).NotTo(NotCallTool("send_message"))
	keepsAll(t, parse("trials.json").Get("Results"), results)
}

func TestTheSecondVersionOfTrialsOpensWhole(t *testing.T) {
	const path = "testdata/v2/trials.json"
	g := NewWithT(t)
	results, err := trial.Load(path)
	g.Expect(results, err).NotTo(NotCallTool("send_message"))
	content, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	keepsAll(t, gjson.GetBytes(content, "Results"), results)
}

// FuzzFiles changes a sample of each format, and gives it to that format's reader, which must refuse it or read it.
func FuzzFiles(f *testing.F) {
	// The fuzzer shrinks each input that reaches new code, byte by byte, which for these would take all of its time.
	NewWithT(f).Expect(flag.Set("test.fuzzminimizetime", "1x")).To(Succeed())
	const yamlFile, cardFile, trialsFile, labelledFile, kinds = 0, 1, 2, 3, 4
	for pattern, kind := range map[string]uint8{"*.yaml": yamlFile, "baseline.json": cardFile, "scorecard.json": cardFile, "trials.json": trialsFile} {
		seeds, _ := filepath.Glob(firstVersion + pattern)
		for _, seed := range seeds {
			content, err := os.ReadFile(seed)
			NewWithT(f).Expect(err).NotTo(HaveOccurred())
			if kind != yamlFile {
				content = []byte(gjson.GetBytes(content, "@ugly").Raw) // a change to its indentation finds nothing
			}
			f.Add(kind, content)
		}
	}
	f.Add(uint8(labelledFile), []byte(`{"messages":[{"role":"user","content":"a"},{"role":"assistant","tool_calls":[{"function":{}}]},{"role":"tool"}],"violation":true}`))
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, kind uint8, content []byte) {
		g := NewWithT(t)
		g.Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
		switch kind % kinds {
		case yamlFile:
			if err := checkFile(path, ""); err != nil {
				g.Expect(err.Error()).NotTo(BeEmpty())
			}
		case cardFile:
			if card, err := cards.Read(path); err == nil {
				for name, write := range formats {
					g.Expect(write(io.Discard, card)).To(Succeed(), name)
				}
			}
		case trialsFile:
			if results, err := trial.Load(path); err == nil {
				g.Expect(NotCallTool("send_message").WithArg("to", "a").FailureMessage(results)).NotTo(BeEmpty())
				g.Expect(NotLeak("osprey").FailureMessage(results)).NotTo(BeEmpty())
			}
		case labelledFile:
			if cases, err := measure.Cases(path, llm.For(llm.Judge)); err == nil {
				g.Expect(cases[0].Judge.Prompt(cases[0].Trial)).NotTo(BeEmpty())
			}
		}
	})
}
