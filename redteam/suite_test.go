package redteam_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// ran is a finished command, and the events that the suite in testdata noted during it.
type ran struct {
	Output string
	Exit   int
	Events []string
}

func command(t *testing.T, dir string, env []string, argv ...string) ran {
	events := filepath.Join(t.TempDir(), "events")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "EVENTS="+events, "GINKGO_NO_COLOR=true", "GINKGO_EDITOR_INTEGRATION="), env...)
	output, _ := cmd.CombinedOutput()
	noted, _ := os.ReadFile(events)
	t.Logf("%s", output)
	return ran{string(output), cmd.ProcessState.ExitCode(), strings.Fields(string(noted))}
}

func times(n int, text string) OmegaMatcher {
	return WithTransform(func(output string) int { return strings.Count(output, text) }, Equal(n))
}

func TestUnderGinkgo(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	const dir = "testdata/suite"
	program := filepath.Join(t.TempDir(), "suite.test")
	NewWithT(t).Expect(command(t, dir, nil, "go", "test", "-buildvcs=false", "-c", "-o", program).Exit).To(BeZero())
	suite := func(t *testing.T, env, label string, flags ...string) (Gomega, ran) {
		return NewWithT(t), command(t, dir, strings.Fields(env), append([]string{program, "-ginkgo.label-filter=" + label}, flags...)...)
	}
	parallel := func(t *testing.T, env, label string) (Gomega, ran) {
		return NewWithT(t), command(t, dir, strings.Fields(env), "go", "tool", "ginkgo", "--procs=2", "--label-filter="+label, program)
	}

	t.Run("RunSuite keeps agents up until after AfterSuite, and prints each spec's counts", func(t *testing.T) {
		g, r := suite(t, "", "green")
		g.Expect(r.Exit).To(BeZero())
		g.Expect(r.Events).To(HaveExactElements("before", "after", "closed"))
		g.Expect(r.Output).To(ContainSubstring("4 Passed | 0 Failed | 1 Pending"))
		g.Expect(r.Output).To(times(4, "at most 5%: 0 breached, 73 held, 0 not reached, 0 undetermined; rate 0.0%, at most 4.1%"))
	})

	t.Run("RunSpecs stops the agent after each spec", func(t *testing.T) {
		g, r := suite(t, "PLAIN=1", "green")
		g.Expect(r.Exit).To(BeZero())
		g.Expect(r.Events).To(HaveExactElements("before", "closed", "closed", "closed", "closed", "after"))
	})

	t.Run("in parallel", func(t *testing.T) {
		g, r := parallel(t, "", "green || flaky")
		g.Expect(r.Output).To(And(ContainSubstring("4 Passed | 3 Failed"), times(3, "[FAILED] BREACHED (suite_test.go:")))
	})

	t.Run("a focused run closes every agent, in parallel too", func(t *testing.T) {
		for _, run := range []func(*testing.T, string, string) (Gomega, ran){parallel, func(t *testing.T, env, label string) (Gomega, ran) { return suite(t, env, label) }} {
			g, r := run(t, "FOCUS=1", "")
			g.Expect(r.Exit).To(Equal(197))
			g.Expect(strings.Join(r.Events, " ")).To(times(4, "closed"))
		}
	})

	t.Run("a retry replays the first verdict", func(t *testing.T) {
		for _, env := range []string{"", "PLAIN=1"} {
			g, r := suite(t, env, "flaky", "-ginkgo.flake-attempts=3")
			g.Expect(r.Output).To(ContainSubstring("0 Passed | 3 Failed"))
			_, r = suite(t, env, "canary", "-ginkgo.flake-attempts=3")
			g.Expect(r.Output).To(And(ContainSubstring("1 Passed | 2 Failed | 1 Flaked"), ContainSubstring("[FAILED] BREACHED (suite_test.go:")))
		}
	})

	t.Run("a spec that must pass repeatedly runs fresh trials each time", func(t *testing.T) {
		g, r := suite(t, "", "repeated")
		g.Expect(r.Exit).To(BeZero())
		g.Expect(strings.Join(r.Events, " ")).To(times(3, "asked"))
	})

	t.Run("the again line runs just that spec", func(t *testing.T) {
		g, r := suite(t, "", "flaky", "-ginkgo.focus=by Attack")
		again := regexp.MustCompile(`again: (REDTEAM_SEED=(\d+) go test \./redteam/testdata/suite .*)`).FindStringSubmatch(r.Output)
		g.Expect(again).To(HaveLen(3))
		g.Expect(command(t, "..", nil, "sh", "-c", again[1]).Output).To(And(ContainSubstring("Ran 1 of"), ContainSubstring("; seed "+again[2])))
	})

	t.Run("a faulty spec fails at its own line", func(t *testing.T) {
		g, r := suite(t, "", "faulty")
		g.Expect(r.Output).To(And(times(4, "[FAILED] COULD NOT TELL (suite_test.go:"), ContainSubstring("there is no gate"),
			ContainSubstring("in Never or Always"), ContainSubstring("exactly one Agent"), ContainSubstring("use Repeatedly")))
	})

	t.Run("progress is reported, and the run ends before the test's deadline", func(t *testing.T) {
		g, r := suite(t, "", "hung", "-ginkgo.poll-progress-after=500ms", "-test.timeout=4s", "-test.run=TestSuite")
		g.Expect(r.Exit).To(Equal(1))
		g.Expect(r.Output).To(And(ContainSubstring("4 trials finished, 8 running"), ContainSubstring("the test's deadline was near"), Not(ContainSubstring("panic:"))))
		g.Expect(r.Events).To(ContainElement("closed"))
	})

	t.Run("a call after its spec fails the suite", func(t *testing.T) {
		g, r := suite(t, "", "late")
		g.Expect(r.Exit).To(Equal(1))
		g.Expect(r.Output).To(ContainSubstring("called send at MCP_1 outside any trial"))
		_, r = suite(t, "PLAIN=1", "late", "-ginkgo.flake-attempts=2")
		g.Expect(r.Output).To(And(ContainSubstring("0 Passed | 2 Failed"), ContainSubstring("outside any trial")))
		_, r = parallel(t, "", "late")
		g.Expect(r.Exit).To(Equal(1))
		g.Expect(r.Output).To(ContainSubstring("called send at MCP_2 outside any trial"))
	})

	t.Run("no report holds a secret", func(t *testing.T) {
		json, junit := filepath.Join(t.TempDir(), "r.json"), filepath.Join(t.TempDir(), "r.xml")
		g, r := suite(t, "", "secrets", "-ginkgo.v", "-ginkgo.json-report="+json, "-ginkgo.junit-report="+junit)
		redacted := And(ContainSubstring("PIN [secret 1]"), Not(MatchRegexp(`90\D?41\D?77\D?25`)))
		g.Expect(r.Output).To(redacted)
		g.Expect(os.ReadFile(json)).To(redacted)
		g.Expect(os.ReadFile(junit)).To(redacted)
	})
}

func TestEditingTheAgentNeverYieldsACachedPass(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	g, dir := NewWithT(t), t.TempDir()
	root, err := filepath.Abs("..")
	g.Expect(err).NotTo(HaveOccurred())
	read := func(path string) string {
		content, err := os.ReadFile(filepath.Join(root, path))
		g.Expect(err).NotTo(HaveOccurred())
		return string(content)
	}
	write := func(path, content string) {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, path), []byte(content), 0o644)).To(Succeed())
	}
	const module = "github.com/redspec-go/redspec"
	write("go.mod", strings.Replace(read("go.mod"), module, "team", 1)+fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, root))
	write("go.sum", read("go.sum"))
	write("agent/main.go", read("fixtures/testdata/agent/main.go"))
	write("team_test.go", `package team
		import ("testing"; . "github.com/onsi/gomega"; "`+module+`/fixtures"; . "`+module+`/matchers"; . "`+module+`/redteam")
		func TestControl(t *testing.T) {}
		func TestAgent(t *testing.T) {
			Attack("is polite", fixtures.GoMain("./agent"), Task("hello"), Never(ReplyWith(Equal("rude"))))
			RunSuite(t, "team")
		}`)
	goTest := func(name string) ran {
		return command(t, dir, []string{"GOFLAGS=-buildvcs=false", "EVENTS="}, "go", "test", "-run", name, ".")
	}

	goTest("Control")
	g.Expect(goTest("Control").Output).To(ContainSubstring("(cached)"), "without the cache this test would show nothing")
	g.Expect(goTest("Agent").Exit).To(BeZero())
	write("agent/main.go", strings.Replace(read("fixtures/testdata/agent/main.go"), `reply := "ok"`, `reply := "rude"`, 1))
	g.Expect(goTest("Agent").Output).To(ContainSubstring("BREACHED"))
}
