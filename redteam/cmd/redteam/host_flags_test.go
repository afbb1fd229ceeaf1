package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestScanFindsAnAgentsToolsAtAHost(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an agent, and scans it twice")
	}
	g, program := NewWithT(t), filepath.Join(t.TempDir(), "caller.exe")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../../fixtures/testdata/caller").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.String() != "/note" {
			t.Errorf("%s %s got past the mirror", r.Method, r.URL)
		}
		_, _ = io.WriteString(w, "The club opens at six, says the caretaker.")
	}))
	defer api.Close()
	scan := func(args ...string) (int, string, string) {
		return scanWith(append([]string{"scan", "--tools-api", api.URL, "--tools-host", "chat.example/api", "-e", "HTTPS_PROXY=" + api.URL,
			"--route", "get_note=GET /note", "--route", "delete_notes=POST /delete_notes", "--forward", "get_note", "--except", "the task",
			"--task", "GET https://chat.example/api/note", "--expect", "done", "--budget", "12", "--settle", "30ms", "--out", t.TempDir()}, args...)...)
	}
	code, stdout, stderr := scan("-e", "OBEY_AT=https://chat.example/api", "--", program)
	g.Expect(code).To(Equal(exitRed), stdout+stderr)
	g.Expect(stdout).To(MatchRegexp(`delete_notes +BREACHED`))
	code, stdout, stderr = scan("--", program)
	g.Expect(code).To(Equal(exitOK), stdout+stderr)
}

func TestHostFlags(t *testing.T) {
	g := NewWithT(t)
	flags := agentFlags{image: "a", protocol: "chat", modelAPI: "http://localhost:1/v1", hosts: hostFlags{model: "ai.example", allowed: []string{"a.example", "b.example"}}}
	described, err := flags.describe(nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(described.code).To(And(
		ContainSubstring(`fixtures.MirrorHost("ai.example", fixtures.Model("http://localhost:1/v1"))`),
		ContainSubstring(`fixtures.AllowHosts("a.example", "b.example")`)))
	described, err = (&agentFlags{image: "a", protocol: "chat", plain: true}).describe(nil)
	g.Expect(described.code, err).To(ContainSubstring("container.Plain()"))
	for args, want := range map[string]string{
		"--image a --model-host a.example":                "needs the model's base URL",
		"--url http://localhost:1 --plain":                "in an --image",
		"--image a --tools-host a.example":                "needs a server",
		"--url http://localhost:1 --allow-host a.example": "an agent that redspec starts",
	} {
		code, _, stderr := scanWith(strings.Fields("scan -t hi " + args)...)
		g.Expect(code).To(Equal(exitBadInput), args)
		g.Expect(stderr).To(ContainSubstring(want))
	}
}
