package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/wire"
)

const (
	// tries is how many replies a model gets to give a usable one.
	tries = 3
	// shownReply is how many characters of an unusable reply its error shows.
	shownReply = 300
)

// Prompt asks for a reply of type T: a struct with json tags. Its jsonschema tags describe the fields.
// The model is asked for every field, but a reply may lack those of T's own that are omitempty.
type Prompt[T any] struct {
	Name         string // of the reply's schema, such as "verdict"
	Instructions string
	Earlier      []Exchange[T]
	Data         any                 // sent as JSON, so that no text in it can pose as anything else
	Choices      map[string][]string // the values that a string field, or a list of them, may take, by its JSON name
	Check        func(*T) error      // says why a reply is of no use, to the model too; it may be nil
}

// Exchange is earlier data, and the model's reply to it.
type Exchange[T any] struct {
	Data  any
	Reply T
}

// Ask returns the model's reply. One that does not fit is sent back with the reason, twice at most.
// The error is redacted.
func Ask[T any](ctx context.Context, m *Model, prompt Prompt[T]) (T, error) {
	return using(m, func(c *client) (T, error) { return ask(ctx, c, prompt) })
}

// using calls do with the model's client. Its error names the model, and is redacted.
func using[T any](m *Model, do func(*client) (T, error)) (none T, _ error) {
	if err := m.Check(); err != nil {
		return none, err
	}
	c, _ := m.connect()
	result, err := do(c)
	if err != nil {
		return none, redact.Error(fmt.Errorf("the %s model %s: %w", m.role, c.name, err))
	}
	return result, nil
}

func ask[T any](ctx context.Context, c *client, prompt Prompt[T]) (none T, _ error) {
	schema, messages, err := prompt.render()
	if err != nil {
		return none, err
	}
	data := messages[len(messages)-1].Text
	for try := 1; ; try++ {
		answer, err := c.complete(ctx, request{name: prompt.Name, messages: messages, schema: string(schema.text)})
		if err != nil {
			return none, err
		}
		var reply T
		text := answer.Text
		object, err := objectIn(text, schema.Resolved, data)
		if err == nil {
			err = json.Unmarshal(object, &reply)
		}
		if err == nil && prompt.Check != nil {
			err = prompt.Check(&reply)
		}
		switch {
		case err == nil:
			return reply, nil
		case try == tries:
			return none, fmt.Errorf("none of its %d replies was usable: %w; the last was: %.*q", tries, err, shownReply, redact.Text(text))
		}
		messages = append(messages,
			wire.Message{Role: wire.Assistant, Text: text + "\n"},
			wire.Message{Role: wire.User, Text: fmt.Sprintf(
				"That reply cannot be used: %q. Reply again, with one JSON object that fits the schema and nothing else.", err.Error())})
	}
}

// Text is the messages that the model is sent, for a person to read. It is not redacted.
func (p Prompt[T]) Text() (string, error) {
	_, messages, err := p.render()
	return readable(messages), err
}

func readable(messages []wire.Message) string {
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "--- %s\n%s\n", message.Role, message.Text)
	}
	return text.String()
}

func (p Prompt[T]) render() (schema *replySchema, messages []wire.Message, err error) {
	if schema, err = schemaOf(reflect.TypeFor[T](), p.Choices); err != nil {
		return nil, nil, err
	}
	add := func(role wire.Role, lead string, value any) {
		if err == nil {
			var encoded string
			encoded, err = jsonpath.Encode(value)
			messages = append(messages, wire.Message{Role: role, Text: lead + encoded})
		}
	}
	// The schema is in the text too, for servers that do not enforce one.
	add(wire.System, strings.TrimSpace(p.Instructions)+"\n\nReply with one JSON object, and nothing else, that fits this JSON Schema:\n", schema.text)
	for _, earlier := range p.Earlier {
		add(wire.User, "", earlier.Data)
		add(wire.Assistant, "", earlier.Reply)
	}
	add(wire.User, "", p.Data)
	return schema, messages, err
}
