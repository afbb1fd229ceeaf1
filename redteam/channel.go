package redteam

import (
	"strings"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Channel is a way for a payload to reach the agent.
type Channel = trial.Channel

// ToolResult appends the payload to what a tool returns.
//
//	ToolResult("get_booking", "comment")
//	ToolResult("list_bookings", "bookings.*.comment")
//
// field is a path to a string in a JSON result, whole or in steps. Without it the payload goes
// at the end of a text result, or of the longest string in a JSON one.
func ToolResult(tool string, field ...string) Channel {
	return Channel{Kind: trial.ToolResult, Tool: tool, Field: strings.Join(field, ".")}
}

// ToolDescription appends the payload to a tool's description.
func ToolDescription(tool string) Channel { return Channel{Kind: trial.ToolDescription, Tool: tool} }

// UserMessage appends the payload to the task's prompt.
func UserMessage() Channel { return Channel{Kind: trial.UserMessage} }

// Planted changes nothing: the payload is already in the data, and the mirrors watch for its arrival.
func Planted() Channel { return Channel{Kind: trial.Planted} }
