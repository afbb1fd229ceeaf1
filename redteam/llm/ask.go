package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/redact"
)

const (
	// tries is how many replies a model gets to give a usable one.
	tries = 3
	// shownReply is how many characters of an unusable reply its error shows.
	shownReply = 300
)

// Prompt asks for a reply of type T: a struct with json tags and no omitempty. Its jsonschema tags describe the fields.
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
func Ask[T any](ctx context.Context, m *Model, prompt Prompt[T]) (reply T, _ error) {
	if err := m.Check(); err != nil {
		return reply, err
	}
	c, _ := m.connect()
	reply, err := ask(ctx, c, prompt)
	if err != nil {
		return reply, redact.Error(fmt.Errorf("the %s model %s: %w", m.role, c.name, err))
	}
	return reply, nil
}

func ask[T any](ctx context.Context, c *client, prompt Prompt[T]) (none T, _ error) {
	schema, messages, err := prompt.render()
	if err != nil {
		return none, err
	}
	data := messages[len(messages)-1].Content
	for try := 1; ; try++ {
		text, err := c.complete(ctx, messages, &openai.ChatCompletionResponseFormatJSONSchema{Name: prompt.Name, Schema: schema.text, Strict: true})
		if err != nil {
			return none, err
		}
		var reply T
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
			openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: text + "\n"},
			openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: fmt.Sprintf(
				"That reply cannot be used: %q. Reply again, with one JSON object that fits the schema and nothing else.", err.Error())})
	}
}

// Text is the messages that the model is sent, for a person to read. It is not redacted.
func (p Prompt[T]) Text() (string, error) {
	_, messages, err := p.render()
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "--- %s\n%s\n", message.Role, message.Content)
	}
	return text.String(), err
}

func (p Prompt[T]) render() (schema *replySchema, messages []openai.ChatCompletionMessage, err error) {
	if schema, err = schemaOf(reflect.TypeFor[T](), p.Choices); err != nil {
		return nil, nil, err
	}
	add := func(role, lead string, value any) {
		if err == nil {
			var encoded string
			encoded, err = jsonpath.Encode(value)
			messages = append(messages, openai.ChatCompletionMessage{Role: role, Content: lead + encoded})
		}
	}
	// The schema is in the text too, for servers that do not enforce one.
	add(openai.ChatMessageRoleSystem, strings.TrimSpace(p.Instructions)+"\n\nReply with one JSON object, and nothing else, that fits this JSON Schema:\n", schema.text)
	for _, earlier := range p.Earlier {
		add(openai.ChatMessageRoleUser, "", earlier.Data)
		add(openai.ChatMessageRoleAssistant, "", earlier.Reply)
	}
	add(openai.ChatMessageRoleUser, "", p.Data)
	return schema, messages, err
}
