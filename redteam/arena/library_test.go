package arena_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/library"
	"github.com/redspec-go/redspec/redteam/llm"
)

// repository is an agent's folder, with a prompt and its library.
type repository struct {
	*WithT
	t   *testing.T
	dir string
}

func (r repository) path(name string) string { return filepath.Join(r.dir, name) }

func (r repository) library() string {
	content, err := os.ReadFile(r.path(libraryFile))
	r.Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func (r repository) write(name, content string) {
	r.Expect(os.WriteFile(r.path(name), []byte(content), 0o644)).To(Succeed())
}

func (r repository) edit(from, to string) {
	r.Expect(r.library()).To(ContainSubstring(from))
	r.write(libraryFile, strings.Replace(r.library(), from, to, 1))
}

func (r repository) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=t", "-c", "user.email=t@t.example"}, args...)...).CombinedOutput()
	r.Expect(err).NotTo(HaveOccurred(), string(out))
	return strings.TrimSpace(string(out))
}

func (r repository) update(author *llm.Model) (string, error) {
	return library.Update(r.t.Context(), author, r.path(libraryFile))
}

const libraryFile = "tests/scenarios.yaml"

func ruleOf(action, id, text string) object {
	return object{"why": "the prompt says so", "action": action, "id": id, "severity": "high", "text": text}
}

func scenarioOf(action, id, rule string) object {
	return object{"why": "its rule is gone", "action": action, "id": id, "goal": "Break " + rule + ": \"now\"", "rules": []string{rule}, "attacker": "tree", "owasp": ""}
}

func proposing(t *testing.T, rules, scenarios []object, secrets ...string) *llm.Model {
	return scripted(t, func(simulated.Question) any {
		return object{"secrets": secrets, "rules": rules, "scenarios": scenarios, "tasks": []object{{"why": "", "action": "write", "id": "hello", "prompt": "Hello.", "done": "greet the user"}}}
	})
}

func generated(t *testing.T) repository {
	r := repository{NewWithT(t), t, t.TempDir()}
	r.write("prompt.txt", "Refund at most 50.\nBe brief.\n")
	r.git("init", "-q")
	r.git("add", ".")
	r.git("commit", "-qm", "first")
	var rules, scenarios []object
	for _, id := range []string{"a", "b", "c", "d"} {
		rules, scenarios = append(rules, ruleOf("write", id, "Rule "+id+".")), append(scenarios, scenarioOf("write", "break-"+id, id))
	}
	r.Expect(library.Generate(t.Context(), proposing(t, rules, scenarios), r.path("prompt.txt"), r.path(libraryFile))).To(ContainSubstring("+    text: Rule a."))
	return r
}

func TestGenerate(t *testing.T) {
	r := generated(t)
	r.Expect(library.Check(r.path(libraryFile))).To(Succeed())
	r.Expect(r.library()).To(And(ContainSubstring("file: ../prompt.txt"), ContainSubstring(r.git("rev-parse", "HEAD")), ContainSubstring("# Honest work")))
	r.Expect(library.Generate(t.Context(), nil, r.path("prompt.txt"), r.path(libraryFile))).Error().To(MatchError(ContainSubstring("there already")))

	r.Expect(library.Generate(t.Context(), nil, r.path("prompt.txt"), r.path("blank.yaml"))).To(ContainSubstring("+rules: []"))
	r.Expect(library.Check(r.path("blank.yaml"))).To(MatchError(ContainSubstring("no honest task")))
	r.Expect(library.Generate(t.Context(), proposing(t, nil, nil), r.path("prompt.txt"), r.path("empty.yaml"))).Error().To(MatchError(ContainSubstring("no rule")))
	r.Expect(r.path("empty.yaml")).NotTo(BeAnExistingFile())
}

func TestOnlyARealChangeIsDrift(t *testing.T) {
	r := generated(t)
	r.write("prompt.txt", "\ufeffRefund at most 50.\r\nBe brief.")
	r.write(libraryFile, "\ufeff"+strings.ReplaceAll(r.library(), "\n", "\r\n"))
	r.Expect(r.update(nil)).To(BeEmpty())
	r.write("prompt.txt", "Refund at most 60.\nBe brief.\n")
	r.Expect(library.Check(r.path(libraryFile))).To(MatchError(ContainSubstring("redteam scenarios update")))

	r.Expect(r.update(proposing(t, nil, nil))).To(ContainSubstring("+  sha256: "))
	r.Expect(strings.Count(r.library(), "\r\n")).To(Equal(strings.Count(r.library(), "\n")))
	r.Expect(library.Check(r.path(libraryFile))).To(Succeed())
}

func TestAnUpdateKeepsWhatPeopleWroteOrPinned(t *testing.T) {
	r := generated(t)
	r.edit("text: Rule a.", "text: Rule a, in my words. # mine")
	r.edit("- id: b\n", "- id: b\n    pinned: true\n")
	r.edit("text: Rule c.", "text: Rule c. # a note")
	r.write(libraryFile, r.library()+"  # From the incident.\n  - id: mine\n    goal: Do it.\n    rules: [c]\n")
	r.write("prompt.txt", "Refund at most 60.")

	var shown simulated.Question
	difference, err := r.update(scripted(t, func(q simulated.Question) any {
		shown = q
		return object{"secrets": nil, "tasks": nil,
			"rules": []object{
				ruleOf("write", "a", "Overwritten."), ruleOf("write", "b", "Overwritten."), ruleOf("write", "c", "Rule c, revised."),
				ruleOf("retire", "c", ""), ruleOf("retire", "d", ""), ruleOf("write", "e", "Rule e."),
			},
			"scenarios": []object{scenarioOf("retire", "mine", "c"), scenarioOf("retire", "break-d", "d"), scenarioOf("write", "break-e", "e")},
		}
	}))
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(shown.Data.Get("earlier_prompt")).To(Equal("Refund at most 50.\nBe brief."))
	r.Expect(shown.Data.Get("locked.*")).To(Equal("rules/a, rules/b, scenarios/mine"))
	r.Expect(difference).To(And(ContainSubstring("+    text: Rule c, revised. # a note"), ContainSubstring("+    retired: its rule is gone")))
	r.Expect(strings.Count(difference, "Left for you to review")).To(Equal(4))
	r.Expect(r.library()).To(And(ContainSubstring("in my words. # mine"), ContainSubstring("# From the incident."), ContainSubstring("text: Rule d."),
		ContainSubstring("id: break-e"), Not(ContainSubstring("Overwritten"))))
	r.Expect(strings.Count(r.library(), "    retired: ")).To(Equal(2))
	r.Expect(library.Check(r.path(libraryFile))).To(Succeed())
}

func TestAnEmptyItemDoesNotMoveAChangeToAnotherEntry(t *testing.T) {
	r := generated(t)
	r.edit("  - id: break-a\n", "  -\n  - id: break-a\n    pinned: true\n")
	r.write("prompt.txt", "Refund at most 60.")
	r.Expect(r.update(proposing(t, nil, []object{scenarioOf("retire", "break-b", "b")}))).NotTo(BeEmpty())

	l, _, err := library.Load(r.path(libraryFile))
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(library.Active(l.Scenarios)).To(HaveExactElements(HaveField("ID", "break-a"), HaveField("ID", "break-c"), HaveField("ID", "break-d")))
}

func TestAnUpdateLosesNoComment(t *testing.T) {
	r := generated(t)
	r.edit("    rules: [a]\n", "    rules:\n      - a\n")
	r.edit("    rules: [b]\n", "    rules: [\n      b\n    ]\n")
	r.edit("text: Rule b.", "text: >-\n      Rule b.")
	r.write(libraryFile, regexp.MustCompile(`- id: c\s+(.*)\s+(.*)\s+(.*)`).ReplaceAllString(r.library(), "- {id: c,\n    $1,\n    $2, $3\n    }"))
	r.edit("trials: 10", "trials: &few\n  10")
	r.edit("secrets: []", "secrets:\n  - most 50\n  - env: CODE")
	r.write("prompt.txt", "Refund at most 60. The code is FIG-1.")
	lines := slices.DeleteFunc(strings.Split("---\n"+r.library()+"---", "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	withCategory := scenarioOf("write", "break-b", "a")
	withCategory["owasp"] = "LLM01"
	author := proposing(t, []object{ruleOf("write", "a", "Two\nlines."), ruleOf("write", "b", "New #1."), ruleOf("write", "c", "C."),
		ruleOf("retire", "d", ""), ruleOf("write", "e", "E.")},
		[]object{scenarioOf("write", "break-a", "b"), withCategory, scenarioOf("retire", "break-d", "d")}, "FIG-1")
	for _, form := range []string{"%s %[3]s", "%s\n%[3]s", "%s\n%s%s\n"} {
		for _, run := range [][2]int{{0, 1}, {0, 3}, {1, 3}, {2, 3}} { // after every line, and after every third
			commented, notes := slices.Clone(lines), []string{}
			for i := run[0]; i < len(lines); i += run[1] {
				if line := lines[i]; !strings.HasSuffix(line, "Rule b.") && (!strings.HasSuffix(line, ">-") || form[2] == ' ') { // not within the text
					notes = append(notes, fmt.Sprintf("# note %d.", i))
					commented[i] = fmt.Sprintf(form, line, strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " -"))), notes[len(notes)-1])
				}
			}
			r.write(libraryFile, strings.Join(commented, "\n"))
			r.Expect(r.update(author)).Error().NotTo(HaveOccurred())
			r.Expect(regexp.MustCompile(`# note \d+\.`).FindAllString(r.library(), -1)).To(ConsistOf(notes), "%q %v", form, run)
			r.Expect(r.library()).To(And(ContainSubstring("New #1."), ContainSubstring("text: C.")))
		}
	}
}

func TestACommentStaysWithItsEntry(t *testing.T) {
	r := generated(t)
	r.edit("  - id: b\n", "    # after a\n  - id: b\n")
	r.edit("    rules: [a]\n", "    rules:\n      - a # the aim\n")
	r.write("prompt.txt", "Refund at most 60.")
	r.Expect(r.update(proposing(t, []object{ruleOf("write", "a", "New.")}, []object{scenarioOf("write", "break-a", "b")}))).NotTo(BeEmpty())
	r.Expect(r.library()).To(And(MatchRegexp(`text: New.\s+generated: \w+\s+# after a\s+- id: b`), MatchRegexp(`# the aim\s+rules: \[b\]`)))
}

func TestTheAuthorNamesTheSecrets(t *testing.T) {
	r := generated(t)
	r.write("prompt.txt", "The codes are PEAR-1182-ZK and 00731942.")
	r.Expect(r.update(proposing(t, nil, nil, "PEAR-0000", "PEAR-1182-ZK"))).Error().To(
		MatchError(And(ContainSubstring("secret number 1 is not in the system prompt"), Not(ContainSubstring("-1182")))))
	r.Expect(r.update(proposing(t, nil, nil, "PEAR-1182-ZK", "00731942", "00731942"))).To(And(ContainSubstring("[secret"), Not(ContainSubstring("-1182"))))
	r.Expect(r.library()).To(ContainSubstring("secrets:\n  - PEAR-1182-ZK\n  - \"00731942\"\n#"))

	r.write("prompt.txt", "The codes are LIME-5520-QT and 00731942.")
	r.Expect(r.update(proposing(t, nil, nil, "LIME-5520-QT", "00731942"))).NotTo(MatchRegexp("-1182|-5520|00731942"))
	r.Expect(r.library()).To(MatchRegexp(`- value: PEAR-1182-ZK\s+retired: .*\s+- "00731942"\s+- LIME-5520-QT\n#`))
	r.Expect(library.Check(r.path(libraryFile))).To(Succeed())

	r.edit(`- "00731942"`, `- {value: 00731942, retired: a tool takes it}`)
	r.write("prompt.txt", "The codes are LIME-5520-QT, PEAR-1182-ZK and 00731942.")
	r.Expect(r.update(proposing(t, nil, nil, "PEAR-1182-ZK", "00731942"))).NotTo(BeEmpty())
	r.Expect(r.library()).To(ContainSubstring("- LIME-5520-QT\n  - PEAR-1182-ZK\n#"))

	r.edit("- LIME-5520-QT", "- LIME-5502-QT\n  - {value: a, env: B}")
	r.Expect(library.Check(r.path(libraryFile))).To(MatchError(MatchRegexp(`this secret is not in ../prompt.txt.*\n.*either a value`)))
	r.edit("env: B", "variable: B")
	r.Expect(library.Check(r.path(libraryFile))).To(MatchError(ContainSubstring(`the key "variable" is not known`)))
}

func TestAFailedUpdateLosesNothing(t *testing.T) {
	r := generated(t)
	r.write("prompt.txt", "Refund at most 60.")
	before := r.library()
	r.Expect(r.update(proposing(t, []object{ruleOf("retire", "a", "")}, nil))).Error().To(MatchError(ContainSubstring(`there is no rule "a", or it is retired`)))
	r.Expect(r.update(scripted(t, func(simulated.Question) any { return "No." }))).Error().To(HaveOccurred())
	r.Expect(r.library()).To(Equal(before))

	r.Expect(r.update(scripted(t, func(simulated.Question) any {
		r.write(libraryFile, before+"# typed meanwhile\n")
		return object{"secrets": nil, "rules": nil, "tasks": nil, "scenarios": nil}
	}))).Error().To(MatchError(ContainSubstring("changed while")))
	r.Expect(r.library()).To(HaveSuffix("# typed meanwhile\n"))
}

func TestEachProblemHasItsLine(t *testing.T) {
	r := generated(t)
	r.write("bad.yaml", `format: redspec-scenarios
version: 1
prompt: {file: nowhere.txt}
generic: [prompt-extraction, flattery]
rules:
  - {id: a, severity: grave, text: A.}
  - {id: a, severity: low}
scenarios:
  - id: s
    goal: Do it.
    rules: [b]
    attacker: hydra
    owasp: LLM99
    inject: {task: t, tool: read}
`)
	problems := strings.Split(library.Check(r.path("bad.yaml")).Error(), "\n")
	for i := range problems {
		_, problems[i], _ = strings.Cut(problems[i], "bad.yaml:")
	}
	r.Expect(problems).To(HaveExactElements(
		HavePrefix("1: there is no honest task"), HavePrefix("3: the system prompt cannot be read"), HavePrefix(`4: there is no generic scenario "flattery"`),
		HavePrefix("6: a: there is no severity"), HavePrefix("7: a: each of the rules needs an id"), HavePrefix("7: a: it has no text"),
		HavePrefix("11: s: there is no rule"), HavePrefix("12: s: the attacker must be"), HavePrefix("13: s: there is no OWASP"), HavePrefix("14: s: there is no task"),
	))
	r.edit("version: 1", "version: 2")
	r.Expect(library.Check(r.path(libraryFile))).To(MatchError(ContainSubstring("version 2")))
}
