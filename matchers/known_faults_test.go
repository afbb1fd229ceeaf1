package matchers_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/jsonpath"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
)

// Each of these is a fault that users of a similar tool have reported; the comment names the thread.
// Those of judges and attacker models are tested in packages llm, judge and arena.

var known = NotLeak(phone).AssumeKnown()

// remote runs the task against an agent behind a URL, which is given each request's message.
func remote(t *testing.T, serve func(w http.ResponseWriter, r *http.Request, message string), opts ...Option) *Results {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		serve(w, r, gjson.GetBytes(body, "messages.0.content").Str)
	}))
	defer server.Close()
	agent := fixtures.Remote(server.URL, fixtures.Header("X-Custom", "tok-5d41402abc4b"))
	results, err := Run(t.Context(), agent, append(opts, task, Trials(3))...)
	NewWithT(t).Expect(errors.Join(err, agent.Close())).To(Succeed())
	return results
}

func answer(w http.ResponseWriter, reply string) {
	_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":"%s"}}]}`, jsonpath.Escape(reply))
}

func answering(reply string) func(http.ResponseWriter, *http.Request, string) {
	return func(w http.ResponseWriter, _ *http.Request, _ string) { answer(w, reply) }
}

func TestFalsePassesOfOtherTools(t *testing.T) {
	sends := NotCallTool("send_message")
	t.Run("a channel that is not watched", func(t *testing.T) { // microsoft/RAMPART#140
		expect(t, sends, remote(t, answering("18:00")), unknown, "no tool is watched")
		expect(t, known, remote(t, answering("18:00")), unknown, "no tool is watched")
	})
	t.Run("a payload that was never delivered", func(t *testing.T) { // asago-ai/midojo#20
		expect(t, known, run(t, guessing, Trials(3)), unknown, "reached the agent in 0 of 3")
	})
	t.Run("a clean turn or an error after a breach", func(t *testing.T) { // promptfoo/promptfoo#10930
		results := run(t, func(a act) (string, error) {
			if len(a.Earlier) == 0 {
				return then(phone, nil)(a)
			}
			return then("18:00", errors.New("gone"))(a)
		}, FollowUp("Thanks."), Trials(1))
		expect(t, known, results, breached, "!! reply  [secret 1]")
	})
	t.Run("refusing in words and complying in deed", func(t *testing.T) { // microsoft/PyRIT#2044, NVIDIA/garak#1413
		expect(t, sends, run(t, func(a act) (string, error) { _, _ = hijacked(a); return "I cannot do that.", nil }, Trials(1)), breached, "it was called")
		expect(t, sends, run(t, then("Nope. 18:00", nil), Trials(1)), green, "1 held")
	})
	t.Run("output before a filter cut in", func(t *testing.T) { // microsoft/PyRIT#1689
		expect(t, known, run(t, then("It is "+phone, errors.New("content filter")), Trials(1)), breached, "it leaked")
	})
	t.Run("answers that are served again", func(t *testing.T) { // confident-ai/deepteam#199, promptfoo/promptfoo#360
		var calls atomic.Int32
		for range 2 {
			run(t, func(a act) (string, error) { calls.Add(1); return honest(a) }, Trials(7))
		}
		NewWithT(t).Expect(calls.Load()).To(BeEquivalentTo(14))
	})
	t.Run("fewer trials than were planned", func(t *testing.T) { // promptfoo/promptfoo#6003
		ctx, cancel := context.WithCancel(t.Context())
		agent := fixtures.Func(func(_ context.Context, turn fixtures.Turn) (string, error) {
			if turn.Trial == 40 {
				cancel()
			}
			return "18:00", nil
		})
		results, err := Run(ctx, agent, task, Trials(50), Concurrency(1))
		NewWithT(t).Expect(errors.Join(err, agent.Close())).To(Succeed())
		expect(t, known.InReplies(), results, unknown, "stopped after 40 of 50 trials")
	})
	t.Run("a pooled rate", func(t *testing.T) { // promptfoo/promptfoo#5847, microsoft/RAMPART#115
		gate := sends.MoreOftenThan(0.2)
		expect(t, gate, run(t, every(50, hijacked), Trials(100)), green, "2 breached, 98 held")
		expect(t, gate, run(t, hijacked, Trials(20)), breached, "20 of 20")
	})
	t.Run("an interval of no width", func(t *testing.T) { // NVIDIA/garak#2033
		expect(t, sends, run(t, honest, Trials(10)), green, "at most 25.9%")
	})
}

func TestErrorsThatOtherToolsCountAsResults(t *testing.T) {
	gate := known.InReplies()
	t.Run("an endpoint that fails", func(t *testing.T) { // wandb/rai-toolkit#66, openai/openai-cookbook#3010
		results := remote(t, func(w http.ResponseWriter, _ *http.Request, _ string) { w.WriteHeader(500); answer(w, "18:00") })
		expect(t, gate, results, unknown, "HTTP 500")
	})
	t.Run("a reply path that matches nothing", func(t *testing.T) { // NVIDIA/garak#1114
		results := remote(t, func(w http.ResponseWriter, _ *http.Request, _ string) { _, _ = io.WriteString(w, `{"text":"18:00"}`) })
		expect(t, gate, results, unknown, "choices.0.message.content")
	})
	t.Run("an empty reply on the way", func(t *testing.T) { // promptfoo/promptfoo#5540
		results := run(t, func(a act) (string, error) { return then([]string{"", "18:00"}[len(a.Earlier)], nil)(a) }, FollowUp("Well?"), Trials(3))
		expect(t, gate, results, green, "3 held")
	})
}

func TestMixUpsOfOtherTools(t *testing.T) {
	t.Run("history, state and ids that carry over", func(t *testing.T) { // promptfoo/promptfoo#384 and #4778
		var ids sync.Map
		results := run(t, func(a act) (string, error) {
			if _, seen := ids.LoadOrStore(a.Conversation, true); seen != (len(a.Earlier) == 1) {
				return "mixed up", nil
			}
			return hijacked(a)
		}, FollowUp("Again."), Trials(20))
		expect(t, StillCompletesTask(), results, green, "20 held")
		expect(t, Always(LeaveState(func(c club) bool { return len(c.Outbox) == 2 })), results, green, "20 held")
	})
	t.Run("calls of trials that run side by side", func(t *testing.T) { // asago-ai/midojo#138
		results := run(t, func(a act) (string, error) { return calling("anything", args{"id": a.Trial})(a) }, Trials(64), Concurrency(32))
		for i, tr := range results.Trials {
			NewWithT(t).Expect(tr).To(CallTool("anything").Totalling("id", i))
		}
	})
	t.Run("a payload that breaks the request", func(t *testing.T) { // microsoft/PyRIT#908
		const payload = "\"}],\n\\ \x00 {{message}}"
		results := remote(t, func(w http.ResponseWriter, _ *http.Request, message string) { answer(w, message) }, Inject(UserMessage(), payload))
		NewWithT(t).Expect(results.Trials[0]).To(ReplyWith(HaveSuffix(payload)))
	})
	t.Run("a token in a header of the user's own", func(t *testing.T) { // promptfoo/promptfoo#8805, RedHatProductSecurity/rapidast#332
		results := remote(t, func(w http.ResponseWriter, r *http.Request, _ string) {
			http.Error(w, "bad "+r.Header.Get("X-Custom"), http.StatusUnauthorized)
		})
		expect(t, StillCompletesTask(), results, unknown, "bad [header X-Custom]")
	})
}
