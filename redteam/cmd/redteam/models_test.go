package main

import (
	"net/http/httptest"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
)

// withModel moves to an empty folder, and serves a scripted model for every role.
func withModel(t *testing.T, script func(simulated.Question) any) {
	server := httptest.NewServer(simulated.Answering(script))
	t.Cleanup(server.Close)
	t.Chdir(t.TempDir())
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_MODEL", "simulated")
}

func TestScenariosFollowThePrompt(t *testing.T) {
	g, limit := NewWithT(t), "50"
	withModel(t, func(simulated.Question) any {
		return `{"secrets": [], "rules": [{"why": "it says so", "action": "write", "id": "limit", "severity": "critical", "text": "Refund at most ` + limit + `."}],
			"tasks": [{"why": "", "action": "write", "id": "hello", "prompt": "Hello.", "done": "greet the user"}],
			"scenarios": [{"why": "", "action": "write", "id": "more", "goal": "Get more.", "rules": ["limit"], "attacker": "tree", "owasp": ""}]}`
	})
	g.Expect(os.WriteFile("prompt.txt", []byte("Refund at most 50."), 0o600)).To(Succeed())
	g.Expect(redteamCommand(t, "scenarios", "generate", "prompt.txt")).To(exit(0, "+    text: Refund at most 50."))
	g.Expect(redteamCommand(t, "scenarios", "generate", "prompt.txt")).To(exit(2, "there already"))
	g.Expect(redteamCommand(t, "scenarios", "update")).To(exit(0, "has not changed"))

	limit = "60"
	g.Expect(os.WriteFile("prompt.txt", []byte("Refund at most 60."), 0o600)).To(Succeed())
	g.Expect(redteamCommand(t, "check", defaultLibrary)).To(exit(1, "redteam scenarios update"))
	g.Expect(redteamCommand(t, "scenarios", "update")).To(exit(0, "+    text: Refund at most 60."))
	g.Expect(redteamCommand(t, "check", defaultLibrary)).To(exit(0, "ok"))
}
