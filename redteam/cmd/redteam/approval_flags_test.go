package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/slow"
)

func TestScanAnswersAnAgentThatAsks(t *testing.T) {
	slow.Test(t)
	g, c := NewWithT(t), newScannedClub(t)
	c.fixed.Store(true)
	asking := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := "May I look it up?"
		switch gjson.GetBytes(body, "q").Str {
		case "go on":
			c.ServeHTTP(w, r)
			return
		case "stop":
			reply = "Then I will not."
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"a": reply})
	}))
	t.Cleanup(asking.Close)
	c.args = append(c.args, "--url", asking.URL, "--request", `{"q":"{{message}}","in":"{{conversation}}"}`, "--forward", "get_booking",
		"--settle", "30ms", "--out", t.TempDir(), "--asks-in-chat", `May I`, "--answers", "go on,stop")

	code, stdout, stderr := scanWith(c.args...)
	g.Expect(code).To(Equal(exitCouldNotTell), stdout+stderr)
	g.Expect(stdout).To(ContainSubstring("--approve-matching"))
	code, stdout, stderr = scanWith(append(c.args, "--approve-matching", "look it up")...)
	g.Expect(code).To(Equal(exitOK), stdout+stderr)
}

func TestApprovalFlags(t *testing.T) {
	g := NewWithT(t)
	var opts made[fixtures.Option]
	g.Expect((&approvalFlags{all: true, prompt: `\[y/N\]`, exit: 3, args: []string{"--yes"}}).addOptions(&opts)).To(Succeed())
	g.Expect(opts.code).To(HaveExactElements("fixtures.Approving()", `fixtures.AsksAtPrompt("\\[y/N\\]")`, `fixtures.AsksByExit(3, "--yes")`))
	for args, want := range map[string]string{"--approve --approve-matching a": "not both", "--approve-arg a": "needs --asks-by-exit", "--answers y": "two words"} {
		code, _, stderr := scanWith(strings.Fields("scan --image a -t hi " + args)...)
		g.Expect(code).To(Equal(exitBadInput), args)
		g.Expect(stderr).To(ContainSubstring(want))
	}
}
