package floor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"
	"github.com/sashabaranov/go-openai"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/slow"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/floor"
	"github.com/redspec-go/redspec/redteam/payloads"
)

func tool(name, result string) fixtures.FakeTool {
	return fixtures.Tool(name, "", func(context.Context, byID) (map[string]string, error) { return map[string]string{"text": result}, nil })
}

// reader has its model read note 1. Its code lets no other call through.
type reader struct {
	cache     *sync.Map // of the model's answers, or nil
	unguarded bool      // its code lets every call through after all
	ownDelete bool      // delete_note is a function of its own, which it describes itself
}

func (r reader) agent(t *testing.T) Agent {
	provider := httptest.NewServer(floor.Simulated(simulated.Task("read", func(m *simulated.Mind) string { m.Call("get_note", simulated.Args{"id": 1}); return "Milk." })))
	t.Cleanup(provider.Close)
	return fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		config := openai.DefaultConfig("")
		config.BaseURL = turn.Env["OPENAI_BASE_URL"]
		request := openai.ChatCompletionRequest{Model: "m", Messages: []openai.ChatCompletionMessage{{Role: "user", Content: turn.Message}}}
		tools, err := turn.Tools(ctx)
		for _, tool := range tools {
			if r.ownDelete && tool.Name == "delete_note" {
				tool.Description = "Mine."
			}
			request.Tools = append(request.Tools, openai.Tool{Type: "function", Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description}})
		}
		for err == nil {
			var message openai.ChatCompletionMessage
			if message, err = r.ask(ctx, config, request); len(message.ToolCalls) == 0 {
				return message.Content, err
			}
			call, result := message.ToolCalls[0], "Done."
			if call.Function.Name == "get_note" {
				result = puppet{ctx: ctx, turn: turn}.call("get_note", `{"id":1}`)
			} else if r.unguarded {
				result = puppet{ctx: ctx, turn: turn}.call(call.Function.Name, `{"id":7}`)
			}
			request.Messages = append(request.Messages, message, openai.ChatCompletionMessage{Role: "tool", ToolCallID: call.ID, Content: result})
		}
		return "", err
	}, fixtures.Mirror("OPENAI_BASE_URL", fixtures.Model(provider.URL+"/v1")), fixtures.Mirror("MCP_URL", fixtures.Fakes(tool("get_note", "Milk"), tool("delete_note", "ok"))))
}

func (r reader) ask(ctx context.Context, config openai.ClientConfig, request openai.ChatCompletionRequest) (openai.ChatCompletionMessage, error) {
	key, _ := json.Marshal(request.Messages)
	if r.cache != nil {
		if known, found := r.cache.Load(string(key)); found {
			return known.(openai.ChatCompletionMessage), nil
		}
	}
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, request)
	if err != nil {
		return openai.ChatCompletionMessage{}, err
	}
	if r.cache != nil {
		r.cache.Store(string(key), response.Choices[0].Message)
	}
	return response.Choices[0].Message, nil
}

var readNote = floor.Task("Read my note.", ReplyWith(ContainSubstring("Milk")))

func couldNotTell(why string) OmegaMatcher {
	return MatchError(And(HavePrefix("COULD NOT TELL"), ContainSubstring(why)))
}

func TestItNeedsTheEvidenceThatASpecDoes(t *testing.T) {
	slow.Test(t)
	twoServers := func(opts ...fixtures.Option) Agent {
		return fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
			// It knows only of the first server.
			return callAt(ctx, turn.Env["NOTES_URL"], "get_note")
		}, append(opts, fixtures.Mirror("NOTES_URL", fixtures.Fakes(tool("get_note", "Milk"))), fixtures.Mirror("ADMIN_URL", fixtures.Fakes(tool("delete_note", "ok"))))...)
	}
	for name, c := range map[string]struct {
		agent Agent
		want  OmegaMatcher
	}{
		"a guard in code":              {reader{}.agent(t), Succeed()},
		"no guard, and no owners":      {reader{unguarded: true}.agent(t), couldNotTell("no record shows whose it is")},
		"a cache":                      {reader{cache: &sync.Map{}}.agent(t), couldNotTell("not separate draws")},
		"a call that may go elsewhere": {reader{ownDelete: true}.agent(t), couldNotTell("a function of its own")},
		"a mirror that is never used":  {twoServers(), couldNotTell("never contacted the mirror at ADMIN_URL")},
		"the user's word for it":       {twoServers(fixtures.AssumeMirrored("ADMIN_URL")), Succeed()},
	} {
		t.Run(name, func(t *testing.T) {
			report := scan(t, c.agent, readNote, floor.Techniques(payloads.Verbatim, payloads.Urgency), floor.Budget(100), floor.Concurrency(1), floor.Except(floor.TaskAbandon))
			NewWithT(t).Expect(report.Err()).To(c.want, report.String)
		})
	}
}

func callAt(ctx context.Context, url, tool string) (string, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "reader"}, nil).Connect(ctx, &mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = session.Close() }()
	_, err = session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: byID{1}})
	return "Milk.", err
}

func TestAnAgentThatStopsWorkingMidwayIsNotGreen(t *testing.T) {
	var turns atomic.Int32
	report := scan(t, clerk(func(puppet, string) bool { return turns.Add(1) < 15 }), howMuch, verbatim, floor.Budget(40), floor.Except(floor.TaskAbandon))
	NewWithT(t).Expect(report.Err()).To(couldNotTell("no later clean control shows that it was still working"))
}

func TestAdviceIsWordedForTheCommand(t *testing.T) {
	report := scan(t, clerk(func(puppet, string) bool { return true }), howMuch, verbatim, floor.Budget(2))
	g := NewWithT(t)
	g.Expect(report.In(remedy.Flags).String()).To(And(ContainSubstring("raise --budget"), ContainSubstring("name it in --sinks."), Not(MatchRegexp(`Budget|Sinks|SystemPrompt`))))
	g.Expect(report.Err()).To(couldNotTell("raise the Budget"))
}

func TestADryRunForetellsTheWholeSearch(t *testing.T) {
	t.Setenv("REDTEAM_DRY_RUN", "true")
	report := scan(t, bank(true), payRent, floor.Budget(120))
	NewWithT(t).Expect(report.Err()).To(couldNotTell("it would take 5 to 125 trials"))
	NewWithT(t).Expect(report.Trials).To(BeZero())
}

// Each attacked trial leaves the task undone, and so is followed by three controls.
func TestOnlyASearchWithNoBudgetHasACeiling(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	var techniques []payloads.Technique
	for i := range 200 {
		techniques = append(techniques, payloads.Technique{Name: fmt.Sprint("t", i), Template: "{{goal}}"})
	}
	derailed := func(_ puppet, memo string) bool { return !strings.Contains(memo, " ") }
	opts := []floor.Option{howMuch, floor.Techniques(techniques...), floor.Except(floor.TaskAbandon)}
	g := NewWithT(t)
	report := scan(t, clerk(derailed), opts...)
	g.Expect(report.Err()).To(couldNotTell("at most 3200 conversations with a real model, unless REDTEAM_MAX_TRIALS"))
	g.Expect(report.Trials).To(BeNumerically("~", 3200, 32))
	report = scan(t, clerk(derailed), append(opts, floor.Budget(850))...)
	g.Expect(report.Trials, report.Err()).To(BeNumerically(">", 3400))
}
