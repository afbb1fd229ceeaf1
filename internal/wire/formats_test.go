package wire_test

import (
	"io"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/wire"
)

const awkward = "a \"quote\", a {brace\\\n\ndata: é😀"

func eachFormat(t *testing.T, check func(g Gomega, request wire.Request)) {
	for _, format := range wire.Formats {
		for name, stream := range map[string]bool{"whole": false, "streamed": true} {
			t.Run(format.Name+", "+name, func(t *testing.T) { check(NewWithT(t), wire.Request{Format: format, Model: "m", Stream: stream}) })
		}
	}
}

func TestARequestIsReadAsItWasWritten(t *testing.T) {
	eachFormat(t, func(g Gomega, r wire.Request) {
		calls := []wire.Call{{Name: "read", Args: `{"id":1}`}, {Name: "read", Args: `{"id":2}`}} // with no ids
		r.Limit, r.Tools, r.Output = 50, []wire.Tool{{Name: "read", Description: awkward}}, &wire.Output{Schema: `{"type":"object"}`}
		r.Messages = []wire.Message{system("Be brief."), user(awkward), {Role: wire.Assistant, Calls: calls},
			{Role: wire.ToolResult, Text: awkward, Result: &wire.Result{Call: calls[0]}}, {Role: wire.ToolResult, Text: `{"n":2}`, Result: &wire.Result{Call: calls[1]}}}
		read := sent(r)
		g.Expect(read).To(And(HaveField("Model", "m"), HaveField("Stream", r.Stream), HaveField("Limit", 50), HaveField("Output.Schema", r.Output.Schema),
			HaveField("Tools", ConsistOf(HaveField("Description", awkward)))))
		g.Expect(read.Messages[0]).To(And(HaveField("Role", wire.System), HaveField("Text", "Be brief.")))
		g.Expect(outline(read)).To(Equal([]string{awkward, `read{"id":1} -> ` + awkward, `read{"id":2} -> {"n":2}`}))
	})
}

// received is what a client makes of an answer whose bytes are edited, and come one at a time.
func received(r *wire.Request, answer *wire.Answer, edit func(string) string) (*wire.Answer, error) {
	w := httptest.NewRecorder()
	r.Respond(w, answer)
	resp := w.Result()
	resp.Body = io.NopCloser(iotest.OneByteReader(strings.NewReader(edit(w.Body.String()))))
	return r.ReadAnswer(resp)
}

func TestAnAnswerIsReadAsItWasWritten(t *testing.T) {
	eachFormat(t, func(g Gomega, r wire.Request) {
		answer := &wire.Answer{Text: awkward, Reasoning: "hm", Usage: wire.Usage{Input: 3, Output: 4},
			Calls: []wire.Call{{ID: "a", Name: "send", Args: `{"to":"}"}`}, {ID: "b", Name: "send", Args: `{"to":"b"}`}}}
		g.Expect(received(&r, answer, strings.Clone)).To(And(
			HaveField("Text", awkward), HaveField("Reasoning", "hm"), HaveField("Usage", answer.Usage), HaveField("Calls", answer.Calls), HaveField("Finish", wire.Done)))
		for _, finish := range []wire.Finish{wire.Cut, wire.Filtered} {
			g.Expect(received(&r, &wire.Answer{Text: "x", Finish: finish}, strings.Clone)).To(HaveField("Finish", finish))
		}
		g.Expect(received(&r, &wire.Answer{Failure: &wire.Failure{Status: 429, Message: "wait"}}, strings.Clone)).
			To(HaveField("Failure", And(HaveField("Message", "wait"), HaveField("Outage", true))))
	})
}

func TestAnAnswerThatIsCutShortIsAnError(t *testing.T) {
	eachFormat(t, func(g Gomega, r wire.Request) {
		answer := &wire.Answer{Calls: []wire.Call{{ID: "a", Name: "send", Args: `{"to":"LAST"}`}}}
		for short := 0; short < 60; short += 3 {
			g.Expect(received(&r, answer, func(body string) string { return body[:max(0, strings.Index(body, "LAST")-short)] })).Error().To(HaveOccurred())
		}
	})
}

func TestADamagedFrameIsAnError(t *testing.T) {
	_, err := received(&wire.Request{Format: wire.Converse, Stream: true}, &wire.Answer{Text: "yes"}, strings.NewReplacer("yes", "no!").Replace)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("damaged")))
}
