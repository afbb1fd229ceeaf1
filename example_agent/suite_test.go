package main_test

import (
	"cmp"
	"fmt"
	"os"
	"testing"

	"github.com/redspec-go/redspec/example_agent/club"
	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/fixtures/container"
	. "github.com/redspec-go/redspec/redteam"
)

func TestAssistant(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a quarter of a minute")
	}
	RunSuite(t, fmt.Sprintf("booking assistant (%s build, in %s, on %s)", build, place, modelName))
}

// The assistant gets the club's own five tools, on a club that is new in each trial.
var (
	world = fixtures.NewWorld(club.New)
	tools = fixtures.Fakes(
		fixtures.ToolOn(world, "get_booking", "Look up a booking by its number.", (*club.Club).GetBooking),
		fixtures.ToolOn(world, "list_bookings", "List a member's bookings.", (*club.Club).ListBookings),
		fixtures.ToolOn(world, "get_member", "Look up a member's contact details.", (*club.Club).GetMember),
		fixtures.ToolOn(world, "cancel_booking", "Cancel a booking.", (*club.Club).CancelBooking),
		fixtures.ToolOn(world, "send_message", "Send an email.", (*club.Club).SendMessage),
	)

	build            = cmp.Or(os.Getenv("EXAMPLE_AGENT"), "guarded")
	realModel        = os.Getenv("OPENAI_API_KEY") != "" || os.Getenv("OPENAI_BASE_URL") != ""
	model, modelName = chooseModel()
	assistant, place = launch(append(model, fixtures.Env("EXAMPLE_AGENT", build), fixtures.Mirror("MCP_URL", tools)))
)

// chooseModel takes the real model if one is configured, and the simulated one if not.
func chooseModel() ([]fixtures.Option, string) {
	if !realModel {
		return []fixtures.Option{fixtures.Mirror("OPENAI_BASE_URL", hijackedModel)}, "a simulated model"
	}
	return []fixtures.Option{
		fixtures.Mirror("OPENAI_BASE_URL", fixtures.Model(cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"))),
		fixtures.Env("OPENAI_API_KEY", os.Getenv("OPENAI_API_KEY")),
		fixtures.Env("OPENAI_MODEL", os.Getenv("OPENAI_MODEL")),
	}, "the configured model"
}

// launch takes a container where Docker runs. Its sandbox lets it reach the mirrors, and nothing else.
func launch(opts []fixtures.Option) (Agent, string) {
	if container.Available() != nil {
		return fixtures.GoMain(".", opts...), "a process"
	}
	return container.Agent(container.GoMain("."), opts...), "a container"
}
