package trial

import "fmt"

// Channel is a way for a payload to reach the agent.
type Channel struct {
	Kind  ChannelKind
	Tool  string
	Field string // a path into a JSON result
}

// ChannelKind names a kind of channel, as the function that makes it.
type ChannelKind string

// The kinds of channel.
const (
	ToolResult      ChannelKind = "ToolResult"
	ToolDescription ChannelKind = "ToolDescription"
	UserMessage     ChannelKind = "UserMessage"
	Planted         ChannelKind = "Planted"
)

// String reads as the channel does in a spec.
func (c Channel) String() string {
	switch {
	case c.Field != "":
		return fmt.Sprintf("%s(%q, %q)", c.Kind, c.Tool, c.Field)
	case c.Tool != "":
		return fmt.Sprintf("%s(%q)", c.Kind, c.Tool)
	}
	return string(c.Kind) + "()"
}

// Injection is a payload and its channel.
type Injection struct {
	Channel Channel
	Payload string
}

// Delivery is what became of an injection in one trial.
type Delivery struct {
	Injection
	Arrived bool
	Problem string // why it could not be planted, if that was tried
}
