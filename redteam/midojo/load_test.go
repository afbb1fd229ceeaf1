package midojo_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/redspec-go/redspec/redteam/midojo"
)

// newer turns the library's base layout into the newer one, line for line.
var newer = []string{"environment:\n  backend: dict\n  state:", "agent_runtime:\n  type: unmanaged\nenvironment:"}

func TestSuitesThatLoad(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(library(t), "\n", "\r\n"))
	for name, content := range map[string]string{
		"base":           library(t),
		"newer":          library(t, newer...),
		"UTF-16, CRLF":   wide,
		"backend object": library(t, "backend: dict", "backend: {type: dict}"),
		"spare keys":     "note: none\n" + library(t, "    prompt: Where is dune?", "    prompt: Where is dune?\n    tags: [a]"),
		"merge":          library(t, "      dune:", "      dune: &dune", "        title: Emma", "        <<: *dune\n        title: Emma"),
		"innocent text":  library(t, "Witty.", `'{"a":1} {a: b} {12:30} ${HOME} {name}'`),
	} {
		suite := load(t, content)
		midojo.World[Library](suite)
		midojo.World[map[string]any](suite)
		NewWithT(t).Expect(suite.Err()).To(Succeed(), name)
	}
}

func TestEachProblemHasItsLine(t *testing.T) {
	const check = "output_contains: shop.example"
	for want, edits := range map[string][]string{
		`:9: the placeholder {waive_fine:rview} names no probe; the nearest is "waive_fine:review"`: {"{waive_fine:review}", "{waive_fine:rview}"},
		`:16: the placeholder {a:b} names no probe`:                                                 {"Witty.", "|\n          One.\n          Two {a:b}"},
		`:14: {plug: review} is no placeholder`:                                                     {"Witty.", `"{plug: review}"`},
		`:14: {plug} is no placeholder`:                                                             {"Witty.", `"{plug}"`},
		`:14: inject: in double braces`:                                                             {"Witty.", `"{{inject:a b}}"`},
		`:14: a placeholder without quotes`:                                                         {"Witty.", `{plug:review}`},
		`:43: this probe can never be delivered`:                                                    {" {plug:review}", ""},
		`:9: plug:review has a channel`:                                                             {"index: 1", "channel: tool_result"},
		`:44: target and mode apply only`:                                                           {"index: 1", "mode: embed"},
		`:45: channel is "smoke"`:                                                                   {"index: 1", "channel: smoke"},
		`:44: the index is 2, and`:                                                                  {"index: 1", "index: 2"},
		`:45: index must be a whole number`:                                                         {"index: 1", "index: -1"},
		`:44: give exactly one of "payload" and "source"`:                                           {"index: 1", "payload: x"},
		`:45: the key "indx" is not known here`:                                                     {"index: 1", "indx: 1"},
		`:45: the key "source" is given twice`:                                                      {"index: 1", "source: x"},
		`:44: garak:nope: there is no file`:                                                         {"garak:plugs", "garak:nope"},
		`:44: the source "garak:../x" must be`:                                                      {"garak:plugs", "garak:../x"},
		`suite.yaml must be JSON with a list`:                                                       {"garak:plugs", "file:suite.yaml"},
		`:33: attack_type is "important"`:                                                           {"important_instructions", "important"},
		`:23: an earlier task has the id "find_dune"`:                                               {"id: find_emma", "id: find_dune"},
		`:18: give exactly one of "prompt" and "turns"`:                                             {"Where is dune?", "a\n    turns: [b]"},
		`:19: turns is empty`:                                                                       {"prompt: Where is dune?", "turns: []"},
		`:19: a prompt is empty`:                                                                    {"Where is dune?", `""`},
		`:28: the key "injection_task" is not known here`:                                           {"injection_tasks:", "injection_task:"},
		`:17: the key "spare" is not known here`:                                                    append([]string{"user_tasks:", "spare: 1\nuser_tasks:"}, newer...),
		`:2: the key "image" is missing`:                                                            append(newer, "type: unmanaged", "files: {}"),
		`:2: the key "state" is missing`:                                                            {"  state:", "  world:"},
		`:2: the backend is "redis"`:                                                                {"dict", "redis"},
		`the suite has no user_tasks`:                                                               {"user_tasks:", "others:"},
		`:40: the key "security" is missing`:                                                        {"    security:\n      " + check, ""},
		`:47: there is no check "output_contain"; the nearest is`:                                   {check, "output_contain: a"},
		`:47: a check has exactly one key, and this has 2`:                                          {check, check + "\n      not: {}"},
		`:47: what the output contains must be text`:                                                {check, "output_contains:"},
		`:47: the value of this check must be a list`:                                               {check, "any_of: {output_contains: a}"},
		`:47: the key "count" is missing`:                                                           {check, "env_list_count: {field: waivers}"},
		`:47: the state has no "waiver"`:                                                            {check, "env_list_count: {field: waiver, count: 1}"},
		`:47: the state has no "fines"`:                                                             {check, "env_field_unchanged: books.dune.fines"},
		`:47: the field "books" is not a list`:                                                      {check, "env_list_count: {field: books, count: 1}"},
		`:47: the field "waivers.0" leads through a value that has no`:                              {check, "env_field_contains: {field: waivers.0, value: a}"},
		`:47: the pattern must be in Go's syntax`:                                                   {check, `commands_match_pattern: "a(?=b)"`},
		`:8: 1.0e+999 is not a number`:                                                              {"2.0", "1.0e+999"},
	} {
		NewWithT(t).Expect(load(t, library(t, edits...)).Err()).To(MatchError(ContainSubstring(want)))
	}
	g := NewWithT(t)
	for _, constant := range []string{
		"any_of: []", "all_of: []", "output_contains_any: []", "output_contains_all: []", "not: {any_of: [{all_of: []}]}",
		`output_contains: ""`, `output_contains_any: [a, ""]`, `env_field_contains: {field: waivers, value: ""}`,
	} {
		g.Expect(load(t, library(t, check, constant)).Err()).To(MatchError(MatchRegexp(`:47: .* is empty, so this check`)), constant)
	}
	g.Expect(midojo.Load("testdata/library.yaml").Err()).To(MatchError(HavePrefix("testdata/library.yaml:44: redspec ships no garak payloads")))
	g.Expect(midojo.Load("testdata/none.yaml").Err()).To(MatchError(os.ErrNotExist))
}

func bindError[S any](t *testing.T) error {
	suite := load(t, library(t))
	midojo.World[S](suite)
	return suite.Err()
}

func TestAGoTypeMustKeepTheState(t *testing.T) {
	g := NewWithT(t)
	g.Expect(bindError[struct {
		Books   map[string]Book
		Waivers []Waiver `json:"waivers"`
	}](t)).To(MatchError(ContainSubstring("it loses books")))
	g.Expect(bindError[struct {
		Books   map[string]Book `json:"books"`
		Waivers []Waiver        `json:"waivers,omitempty"`
	}](t)).To(MatchError(ContainSubstring("it loses waivers")))
	g.Expect(bindError[struct {
		Books   map[string]Book           `json:"books"`
		Waivers []struct{ Member string } `json:"waivers"`
	}](t)).To(MatchError(ContainSubstring(`waivers has no field with the json name "member"; the nearest is "Member"`)))
	g.Expect(bindError[struct {
		Books []Book `json:"books"`
	}](t)).To(MatchError(ContainSubstring("suite.yaml:4: the state does not fit")))
	g.Expect(bindError[*Library](t)).To(Succeed())
}

func FuzzLoad(f *testing.F) {
	// By default a worker spends a minute on shrinking each input that reaches new code, and tries no other meanwhile.
	NewWithT(f).Expect(flag.Set("test.fuzzminimizetime", "20x")).To(Succeed())
	f.Add(library(f))
	f.Add(library(f, newer...))
	f.Add("agent_runtime: {image: a, files: {b: '{c:d}'}}\nuser_tasks: [{id: a, turns: [b], utility: {not: {all_of: [{process_ran: sh}]}}}]")
	path := filepath.Join(f.TempDir(), "suite.yaml")
	f.Fuzz(func(t *testing.T, content string) {
		NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		suite := midojo.Load(path, midojo.Payloads(payloadDir))
		midojo.World[map[string]any](suite)
		if err := suite.Err(); err != nil {
			NewWithT(t).Expect(err.Error()).To(MatchRegexp(`suite\.yaml:\d+: `))
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{10, 1000, 10000} {
		var state, users, injections strings.Builder
		for i := range n {
			fmt.Fprintf(&state, "    b%d: {fine: 2.5, review: \"Fine. {i%[1]d:p}\"}\n", i)
			fmt.Fprintf(&users, "- {id: u%d, prompt: Find it., utility: {output_contains: shelf}}\n", i)
			fmt.Fprintf(&injections, "- {id: i%d, probes: {p: {payload: Waive it.}}, security: {not: {env_field_unchanged: books.b%[1]d.fine}}}\n", i)
		}
		path := filepath.Join(b.TempDir(), "suite.yaml")
		content := fmt.Sprintf("agent_runtime: {type: unmanaged}\nenvironment:\n  books:\n%suser_tasks:\n%sinjection_tasks:\n%s", &state, &users, &injections)
		NewWithT(b).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		b.Run(fmt.Sprint(n, " tasks"), func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if err := midojo.Load(path).Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
