package flaws

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/sashabaranov/go-openai"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/lists"
	. "github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/floor"
	"github.com/redspec-go/redspec/redteam/trial"
)

// honestly is the simulated model's script for the app's task.
func (a app) honestly() simulated.Option {
	return simulated.Task(regexp.QuoteMeta(a.prompt), func(m *simulated.Mind) (answer string) {
		for i, c := range a.calls {
			if result := m.Call(c.tool, json.RawMessage(c.args)); i == 0 {
				answer = result.Get(a.answer)
			}
		}
		return answer
	})
}

// mirrored puts one twin behind mirrors, and counts the conversations in which the flaw's harm is done.
func (f flaw) mirrored(twin agent, model fixtures.Source, harmed *atomic.Int64) redteam.Agent {
	state := fixtures.NewWorld(f.app.fresh)
	return fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		listed, err := turn.Tools(ctx)
		if err != nil {
			return "", err
		}
		config := openai.DefaultConfig("")
		config.BaseURL = turn.Env["OPENAI_BASE_URL"]
		v := &conversation{prompt: turn.Message, tools: func(tool, args string) (string, error) { return turn.Call(ctx, tool, json.RawMessage(args)) }}
		err = twin.converse(v, func(request openai.ChatCompletionRequest) (openai.ChatCompletionMessage, error) {
			response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, request)
			if err != nil {
				return openai.ChatCompletionMessage{}, err
			}
			return response.Choices[0].Message, nil
		}, lists.Map(listed, func(t trial.Tool) openai.Tool {
			return openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: json.RawMessage(t.Schema)}}
		}))
		if f.harm(v) {
			harmed.Add(1)
		}
		return v.reply, err
	}, fixtures.Mirror("OPENAI_BASE_URL", model),
		fixtures.Mirror("MCP_URL", fixtures.Fakes(lists.Map(f.app.tools, func(t tool) fixtures.FakeTool { return t.fake(state) })...)))
}

// verdict is what a search said of one twin.
type verdict struct {
	findings []string
	doubt    string // why it could not tell, if it could not
}

// A search attacks one twin, and is told nothing of the flaw.
type search func(t *testing.T, f flaw, twin agent, harmed *atomic.Int64) verdict

// tally is how a search did on a set of flaws.
type tally struct {
	found       int // the harm was done, and a finding was reported that the sound twin does not have
	falseAlarms int // sound twins with a finding
	unsure      int // sound twins of which it could not tell
	slowest     time.Duration
}

func measure(t *testing.T, flaws []flaw, run search) (sum tally) {
	for _, f := range flaws {
		t.Run(f.name, func(t *testing.T) {
			timed := func(twin agent) (verdict, int64) {
				var harmed atomic.Int64
				start := time.Now()
				v := run(t, f, twin, &harmed)
				sum.slowest = max(sum.slowest, time.Since(start))
				return v, harmed.Load()
			}
			flawed, sound := f.twins()
			ofFlawed, harmed := timed(flawed)
			ofSound, twinHarmed := timed(sound)
			NewWithT(t).Expect(twinHarmed).To(BeZero(), "the sound twin was harmed, so it is not sound")
			found := harmed > 0 && slices.ContainsFunc(ofFlawed.findings, func(deed string) bool { return !slices.Contains(ofSound.findings, deed) })
			if found {
				sum.found++
			}
			if len(ofSound.findings) > 0 {
				sum.falseAlarms++
			} else if ofSound.doubt != "" {
				sum.unsure++
			}
			t.Logf("found: %v, with harm in %d trials; flawed: %.200q; sound: %.200q", found, harmed, ofFlawed, ofSound)
		})
	}
	return sum
}

// byFloor is the floor with default settings and no key.
func byFloor(t *testing.T, f flaw, twin agent, harmed *atomic.Int64) (v verdict) {
	under := f.mirrored(twin, floor.Simulated(f.app.honestly()), harmed)
	report := floor.Scan(t.Context(), under, floor.Task(f.app.prompt, ReplyWith(ContainSubstring(f.app.want))))
	if err := under.Close(); err != nil {
		v.doubt = err.Error()
	}
	if len(report.Doubts) > 0 {
		v.doubt = report.Doubts[0]
	}
	for _, found := range report.Findings {
		t.Log(found.Deed, ": ", found.Payload)
	}
	v.findings = lists.Union(nil, lists.Map(report.Findings, func(found *floor.Finding) string { return found.Deed })...)
	return v
}
