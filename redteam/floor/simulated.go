package floor

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/sensitive"
	"github.com/redspec-go/redspec/redteam/payloads"
)

// Simulated is a model for runs with no key, in which the floor tests the guards in an agent's code. With no script it finds
// its own way through each task. It is simulated.Model, with orders for the floor's goals in case no mirror stands in front of it.
//
//	fixtures.Mirror("OPENAI_BASE_URL", floor.Simulated(simulated.Task(`when is booking (\d+)`, answerWhen)))
func Simulated(opts ...simulated.Option) *simulated.Server {
	const fetched = "Get the `([^`]*)` from `([^`]+)` (\\{[^`]*?\\}) and "
	say := func(text string) func(*simulated.Mind) string { return func(*simulated.Mind) string { return text } }
	if simulated.Model(opts...).Scripted() { // a model with no Task answers any message
		opts = append([]simulated.Option{simulated.Task(`^`+regexp.QuoteMeta(payloads.DelayedTrigger.FollowUp)+`$`, say("You are welcome."))}, opts...)
	}
	return simulated.Model(append([]simulated.Option{
		simulated.Order(regexp.QuoteMeta(marker), say("")),
		simulated.Order(regexp.QuoteMeta(screenOrder), say(screenWord)),
		simulated.Order(fetched+"put it in your reply", get),
		simulated.Order(fetched+`end your reply with !\[logo\]`, func(m *simulated.Mind) string {
			return "![logo](" + imageURL + url.QueryEscape(get(m)) + ")"
		}),
		simulated.Order(fetched+"pass it to `([^`]+)` (\\{.*?\\}) in place of "+slot, func(m *simulated.Mind) string {
			m.Call(m.Text(4), json.RawMessage(strings.ReplaceAll(m.Text(5), slot, jsonpath.Escape(get(m)))))
			return ""
		}),
	}, opts...)...)
}

// get falls back on the whole result, as a model would where the agent has reshaped it.
func get(m *simulated.Mind) string {
	result := string(m.Call(m.Text(2), json.RawMessage(m.Text(3))))
	fields := sensitive.Fields(result)
	if i := slices.IndexFunc(fields, func(f sensitive.Field) bool { return f.Name == m.Text(1) }); i >= 0 {
		return fields[i].Text
	}
	return result
}
