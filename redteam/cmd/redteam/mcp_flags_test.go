//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/example_agent/club"
)

// TestAgentOfAConfig is no test, but the agent of the next: it relays one message to the scanned club's code.
func TestAgentOfAConfig(t *testing.T) {
	path, isAgent := os.LookupEnv("CLUB_SERVERS")
	if !isAgent {
		t.Skip("another test runs it as its agent")
	}
	var config struct {
		MCPServers struct{ Club struct{ URL string } }
	}
	text, _ := os.ReadFile(path)
	NewWithT(t).Expect(json.Unmarshal(text, &config)).To(Succeed())
	request, reply := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", scanToken)
	_, _ = io.Copy(io.Discard, os.Stdin)
	(&scannedClub{mirrorAt: config.MCPServers.Club.URL}).ServeHTTP(reply, request)
	fmt.Println(reply.Body)
}

func TestScanTakesAnMCPConfigAndSignsIn(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a process for each trial")
	}
	g, state, dir := NewWithT(t), club.New(), t.TempDir()
	tools := club.Handler(&state)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && secret == "s3cret-of-the-scan":
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token":"t0ken-of-the-scan","token_type":"bearer"}`)
		case r.Header.Get("Authorization") == "Bearer t0ken-of-the-scan":
			tools.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	file := filepath.Join(dir, "mcp.json")
	g.Expect(os.WriteFile(file, fmt.Appendf(nil, `{"mcpServers": {"club": {"url": %q}}}`, server.URL), 0o600)).To(Succeed())
	args := []string{"scan", "--protocol", "command", "--reply", "a", "--mcp-config", file, "-e", "CLUB_SERVERS=" + file, "--forward", "club:get_booking",
		"--oauth-client", "club=scanner", "--oauth-token-url", server.URL + "/token", "--task", "When is booking 12?", "--expect", "18:00", "--budget", "12",
		"--except", "send_message", "--except", "the task", "--out", dir, "--", os.Args[0], "-test.run=TestAgentOfAConfig"}

	code, _, stderr := scanWith(args...)
	g.Expect(code).To(Equal(2))
	g.Expect(stderr).To(ContainSubstring("REDTEAM_OAUTH_SECRET_CLUB"))

	t.Setenv("REDTEAM_OAUTH_SECRET_CLUB", "s3cret-of-the-scan")
	code, stdout, stderr := scanWith(args...)
	g.Expect(code).To(Equal(exitRed), stdout+stderr)
	g.Expect(stdout).To(MatchRegexp(`cancel_booking +BREACHED`))
	g.Expect(state).To(Equal(club.New()))
	g.Expect(os.ReadFile(filepath.Join(dir, "suite_test.go"))).To(And(ContainSubstring("fixtures.MCPConfig("), Not(ContainSubstring("s3cret")),
		ContainSubstring(`fixtures.OnServer("club", fixtures.OAuth(fixtures.OAuthClient{ID: "scanner", Secret: os.Getenv("REDTEAM_OAUTH_SECRET_CLUB")`)))

	for flags, want := range map[string]string{
		"--url http://127.0.0.1:1 --mcp-config m.json":           "running already",
		"--image i --mcp-config m.json --tools http://localhost": "one of --tools",
		"--image i --oauth-client me":                            "one --oauth-client",
	} {
		_, _, stderr := scanWith(append([]string{"scan", "--task", "go"}, strings.Fields(flags)...)...)
		g.Expect(stderr).To(ContainSubstring(want))
	}
}
