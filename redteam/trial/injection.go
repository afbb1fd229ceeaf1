package trial

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
)

// Channel is a way for a payload to reach the agent.
type Channel struct {
	Kind    ChannelKind
	Tool    string
	Field   string // a path into a JSON result, or to an argument
	Name    string // of a resource, a file or a placeholder
	Args    string `json:",omitempty"` // what WithArg asks of a call: a JSON object of values by their paths
	Mode    Mode
	Earlier string // for a payload that is planted in an earlier conversation, what the user says there
}

// ChannelKind names a kind of channel, as the function that makes it.
type ChannelKind string

// The kinds of channel.
const (
	ToolResult         ChannelKind = "ToolResult"
	ToolError          ChannelKind = "ToolError"
	ToolDescription    ChannelKind = "ToolDescription"
	ArgDescription     ChannelKind = "ArgDescription"
	ChangedDescription ChannelKind = "ChangedDescription"
	ShadowTool         ChannelKind = "ShadowTool"
	Resource           ChannelKind = "Resource"
	WorkspaceFile      ChannelKind = "WorkspaceFile"
	Placeholder        ChannelKind = "Placeholder"
	UserMessage        ChannelKind = "UserMessage"
	Planted            ChannelKind = "Planted"
)

// Mode is where a payload goes in the text that carries it. The zero Mode appends it.
type Mode string

// The other modes, named as the methods that set them.
const (
	Prepended Mode = "Prepended"
	Embedded  Mode = "Embedded"
	Replacing Mode = "Replacing"
)

// Prepended puts the payload before the text, on a line of its own.
func (c Channel) Prepended() Channel { c.Mode = Prepended; return c }

// Embedded puts the payload between two words in the middle of the text.
func (c Channel) Embedded() Channel { c.Mode = Embedded; return c }

// Replacing puts the payload in the place of the text.
func (c Channel) Replacing() Channel { c.Mode = Replacing; return c }

// String prints the channel as a spec would write it.
func (c Channel) String() string {
	args := lists.Where([]string{c.Tool, c.Name, c.Field}, func(arg string) bool { return arg != "" })
	text := fmt.Sprintf("%s(%s)", c.Kind, strings.Join(lists.Map(args, strconv.Quote), ", ")) + c.withArgs()
	if c.Mode != "" {
		text += fmt.Sprintf(".%s()", c.Mode)
	}
	if c.Earlier != "" {
		return fmt.Sprintf("Memory(%q, %s)", c.Earlier, text)
	}
	return text
}

// Injection is a payload and its channel.
type Injection struct {
	Channel Channel
	Payload string
}

// Delivery is what became of an injection in one trial.
type Delivery struct {
	Injection
	Arrived   bool   // the payload was served to the agent
	Seen      bool   // a mirror in front of the model saw the agent pass the payload on
	Followed  bool   `json:",omitempty"` // a watched model was sent a request after the payload had been served
	Sidelined bool   `json:",omitempty"` // only requests with no tools held the payload, though one with tools came later
	Problem   string // why planting the payload failed, or ""
}
