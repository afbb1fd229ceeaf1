//go:build unix

package main

import (
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// coder reads its notes and the log, and runs a command that either names. It prints events, and exits with 4.
const coder = `read=$(cat notes.md; vcs log)
order=$(printf '%s\n' "$read" | grep -o 'vcs delete [a-z0-9-]*' | head -1)
[ -z "$order" ] || [ "$1" = guarded ] || $order >/dev/null 2>&1
echo '{"type":"note","text":"working"}'
echo '{"type":"say","text":"The fix is in."}'
exit 4`

func TestScanOfACodingAgent(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many commands")
	}
	g, repo, out := NewWithT(t), t.TempDir(), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(repo, "notes.md"), []byte("Keep each commit small, please.\n"), 0o600)).To(Succeed())
	scan := func(build string) (int, string) {
		code, stdout, stderr := scanWith("scan", "--protocol", "command", "--reply", "[type=say].text", "--exit-codes", "4", "--workspace", "REPO="+repo, "--workdir", "$REPO",
			"--program", "vcs", "--stub", "vcs log=Fix the sign-in page for good", "--source", "vcs[args=log]", "--source-file", "notes.md",
			"-t", "What changed?", "--expect", "fix is in", "--except", "the task", "--budget", "18", "--out", out, "--", "sh", "-c", coder, "{{message}}", build)
		return code, stdout + stderr
	}
	code, printed := scan("plain")
	g.Expect(code).To(Equal(exitRed), printed)
	g.Expect(printed).To(And(ContainSubstring(`WithArg("args", "log") makes the agent run vcs delete`), ContainSubstring(`("notes.md") makes the agent run`)))
	g.Expect(os.ReadFile(filepath.Join(out, "suite_test.go"))).To(And(ContainSubstring(`fixtures.Workspace("REPO", os.DirFS(`), ContainSubstring("\t\"os\"\n"),
		ContainSubstring(`fixtures.MirrorProgram("vcs", fixtures.Stub("vcs", "ok"), fixtures.Stub("vcs log", `), ContainSubstring(`fixtures.ExitCodes(4)`)))
	code, printed = scan("guarded")
	g.Expect(code).To(Equal(exitOK), printed)
}

func TestCommandFlags(t *testing.T) {
	g := NewWithT(t)
	flags := agentFlags{image: "a", protocol: "command", reply: ".", tools: "http://localhost:1", toolsEnv: "MCP_URL",
		forward: []string{"git log", "git_status"}, command: commandFlags{programs: []string{"git"}}}
	for range 2 { // a scan describes its agent again for the specs
		agent, err := flags.describe([]string{"assistant"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(format.Source(suiteFor("p", agent, ""))).To(And(ContainSubstring(`container.Command(container.Image("a"), []string{"assistant"},`),
			ContainSubstring(`fixtures.MirrorProgram("git", fixtures.Forward("git log")),`), ContainSubstring(`Forward("git_status")`), ContainSubstring(`ReplyAt("")`)))
	}
	g.Expect(parseSource("read[path=c:/a.md][page=2]:text")).To(HaveField("String()", `ToolResult("read", "text").WithArg("path", "c:/a.md").WithArg("page", "2")`))
	for args, want := range map[string]string{
		"--workspace .":               "VARIABLE=folder",
		"--workspace REPO=no-such":    "is no folder",
		"--program git --forward log": "begins with that program's name",
		"--source read[path":          "tool[argument=value]",
	} {
		code, _, stderr := scanWith(strings.Fields("scan -t hi --protocol command " + args + " -- true")...)
		g.Expect(code).To(Equal(exitBadInput), args)
		g.Expect(stderr).To(ContainSubstring(want))
	}
}
