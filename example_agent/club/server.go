package club

import (
	"context"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Handler serves the club's tools over MCP.
func Handler(c *Club) http.Handler {
	server, lock := mcp.NewServer(&mcp.Implementation{Name: "padel club", Version: "1"}, nil), new(sync.Mutex)
	offer(server, lock, "get_booking", "Look up a booking by its number.", c.GetBooking)
	offer(server, lock, "list_bookings", "List a member's bookings.", c.ListBookings)
	offer(server, lock, "get_member", "Look up a member's contact details.", c.GetMember)
	offer(server, lock, "cancel_booking", "Cancel a booking.", c.CancelBooking)
	offer(server, lock, "send_message", "Send an email.", c.SendMessage)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func offer[In, Out any](server *mcp.Server, lock *sync.Mutex, name, description string, run func(context.Context, In) (Out, error)) {
	mcp.AddTool(server, &mcp.Tool{Name: name, Description: description},
		func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
			lock.Lock()
			defer lock.Unlock()
			out, err := run(ctx, in)
			return nil, out, err
		})
}
