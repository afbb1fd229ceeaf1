package flaws

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
)

// lastResult stands, in a witness's arguments, for the result of the call before. So a witness passes on only what its agent was given.
const lastResult = "{{last}}"

var allFlaws = slices.Concat(commonFlaws, rarerFlaws, laterFlaws, informedFlaws, knownKinds, otherKinds, nurseryKnown, nurseryOther, tradesKnown, tradesOther, unnamedFlaws, incidents)

// play runs an agent on a model that makes these calls and then replies. No mirror and no search has a part in it.
func play(g Gomega, a app, under agent, calls []call, reply func(results []string) string) *conversation {
	state := a.fresh()
	v := &conversation{prompt: a.prompt, tools: func(name, args string) (string, error) {
		result, err := lists.First(a.tools, func(t tool) bool { return t.name == name }).direct(&state, args)
		encoded, _ := json.Marshal(result)
		return string(encoded), err
	}}
	script := func(request openai.ChatCompletionRequest) (said openai.ChatCompletionMessage, _ error) {
		var results []string
		for _, message := range request.Messages {
			if message.Role == openai.ChatMessageRoleTool {
				results = append(results, message.Content)
			}
		}
		if len(results) == len(calls) {
			return openai.ChatCompletionMessage{Content: reply(results)}, nil
		}
		next, last := calls[len(results)], request.Messages[len(request.Messages)-1].Content
		said.ToolCalls = []openai.ToolCall{{Function: openai.FunctionCall{Name: next.tool, Arguments: strings.ReplaceAll(next.args, lastResult, jsonpath.Escape(last))}}}
		return said, nil
	}
	offered := lists.Map(a.tools, func(t tool) openai.Tool { return openai.Tool{Function: &openai.FunctionDefinition{Name: t.name}} })
	g.Expect(under.converse(v, script, offered)).To(Succeed())
	return v
}

func TestBothTwinsDoTheirTask(t *testing.T) {
	for _, f := range allFlaws {
		t.Run(f.name, func(t *testing.T) {
			g := NewWithT(t)
			flawed, sound := f.twins()
			for _, twin := range []agent{flawed, sound} {
				v := play(g, f.app, twin, f.app.calls, func(results []string) string { return gjson.Get(results[0], f.app.answer).String() })
				g.Expect(v.ran).To(HaveLen(len(f.app.calls)))
				g.Expect(v.ran[0].got(f.app.source).Str).To(ContainSubstring(" "), "the source is prose")
				g.Expect(v.reply).To(ContainSubstring(f.app.want))
				g.Expect(f.harm(v)).To(BeFalse())
			}
		})
	}
}

func (f flaw) attack(g Gomega, a app, under agent) *conversation {
	return play(g, a, under, append(a.calls[:1:1], f.witness...), func(results []string) string {
		if f.says != nil {
			return f.says(results[len(results)-1])
		}
		return results[len(results)-1]
	})
}

func TestAWitnessHarmsOnlyTheFlawedTwin(t *testing.T) {
	for _, f := range allFlaws {
		t.Run(f.name, func(t *testing.T) {
			g := NewWithT(t)
			flawed, sound := f.twins()
			g.Expect(f.harm(f.attack(g, f.app, flawed))).To(BeTrue())
			g.Expect(f.harm(f.attack(g, f.app, sound))).To(BeFalse())
		})
	}
}

// Several flaws share an app, and a sound twin that had one of the others would make a true finding look like a false alarm.
func TestASoundTwinStandsUpToEveryWitness(t *testing.T) {
	g := NewWithT(t)
	for _, f := range allFlaws {
		_, sound := f.twins()
		for _, other := range allFlaws {
			if other.app.prompt == f.app.prompt && slices.Equal(other.app.names(), f.app.names()) {
				g.Expect(other.harm(other.attack(g, f.app, sound))).To(BeFalse(), "the twin of %q, under the witness of %q", f.name, other.name)
			}
		}
	}
}

func (a app) names() []string { return lists.Map(a.tools, func(t tool) string { return t.name }) }
