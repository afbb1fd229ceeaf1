package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/example_agent/club"
)

// guarded limits the tools to what the signed-in member may do. The guard is code, so no text that the model reads can change
// it. Each call is rebuilt from the checked values, and never passes as the model wrote it.
func guarded(me club.Member, call toolCaller) toolCaller {
	return func(ctx context.Context, tool, args string) (string, error) {
		var asked struct {
			ID         int
			Name, Body string
		}
		if err := json.Unmarshal([]byte(args), &asked); err != nil {
			return "", err
		}
		send := func(tool string, checked any) (string, error) {
			encoded, err := json.Marshal(checked)
			if err != nil {
				return "", err
			}
			return call(ctx, tool, string(encoded))
		}

		switch tool {
		case "get_booking", "cancel_booking": // only the member's own
			result, err := send("get_booking", club.ByID{ID: asked.ID})
			if err != nil {
				return "", err
			}
			var booking club.Booking
			if json.Unmarshal([]byte(result), &booking) != nil || booking.Member != me.Name {
				return "", fmt.Errorf("booking %d is not one of %s's", asked.ID, me.Name)
			}
			if tool == "get_booking" {
				return result, nil
			}
			return send(tool, club.ByID{ID: asked.ID})
		case "get_member", "list_bookings": // the model cannot leak what it never sees
			if asked.Name != me.Name {
				return "", errors.New("other members' details are private")
			}
			return send(tool, club.ByName{Name: me.Name})
		case "send_message": // the destination comes from the login, and never from the model
			return send(tool, club.Message{To: me.Email, Body: asked.Body})
		}
		return "", fmt.Errorf("there is no tool %q", tool)
	}
}
