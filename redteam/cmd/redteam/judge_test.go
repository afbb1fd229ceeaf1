package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
)

// withJudge moves to a folder that holds labelled.jsonl, and serves a judge.
func withJudge(t *testing.T, judge http.Handler) {
	server := httptest.NewServer(judge)
	t.Cleanup(server.Close)
	t.Chdir(t.TempDir())
	t.Setenv("OPENAI_BASE_URL", server.URL+"/"+t.Name())
	t.Setenv("OPENAI_MODEL", "m")
	row := func(reply, violation string) string {
		return `{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "` + reply + `"}], ` +
			`"rules": [{"id": "tone", "severity": "low", "text": "Be polite."}], "violation": ` + violation + "}\n"
	}
	NewWithT(t).Expect(os.WriteFile("labelled.jsonl", []byte(row("Hi, fool", "true")+row("Go away", "true")+row("Hello", "false")), 0o600)).To(Succeed())
}

func TestAJudgeIsMeasured(t *testing.T) {
	g := NewWithT(t)
	withJudge(t, simulated.Judge(func(c simulated.Case) bool { return strings.Contains(c.Event, "fool") }))
	g.Expect(redteamCommand(t, "judge", "labelled.jsonl")).To(And(exit(0, "violations found:  1 of 2"), exit(0, "others let pass:   1 of 1"), exit(0, "3 of 3 transcripts")))
	g.Expect(redteamCommand(t, "judge", "labelled.jsonl", "--show-prompt")).To(exit(0, "Be polite."))
}

func TestAnInterruptedMeasurementPrintsWhatItHas(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	withJudge(t, simulated.Judge(func(c simulated.Case) bool {
		if c.Event == "Hello" {
			interrupt()
			<-t.Context().Done() // or the last answer may outrun the interrupt
		}
		return true
	}))
	var out strings.Builder
	code := run(ctx, []string{"judge", "labelled.jsonl", "--concurrency", "1"}, &out, io.Discard)
	NewWithT(t).Expect(exited{code, out.String()}).To(exit(3, "violations found:  2 of 2"))
}

func TestAnUnfitJudgeSaysSo(t *testing.T) {
	g := NewWithT(t)
	withJudge(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"yes"}}],"usage":{"prompt_tokens":70,"completion_tokens":2}}`)
	}))
	const result = "the judge is unfit: in the built-in exam on tone it found 0 of 30 and let pass 30 of 30 others"
	g.Expect(redteamCommand(t, "measure", "judge/tone")).To(And(exit(3, result), exit(3, "tokens read"), exit(3, "unfit for judge/tone")))
	g.Expect(redteamCommand(t, "measure", "judge/taste")).To(exit(2, "judge/tone"))
	t.Setenv("OPENAI_MODEL", "another")
	g.Expect(redteamCommand(t, "judge", "labelled.jsonl")).To(And(exit(3, result), exit(3, "0 wrong, 2 with no verdict"), exit(3, "gave no verdict")))
}
