// Package club is a padel club's records, and the five tools that work on them.
// The tools trust their caller, as internal services often do.
package club

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Club is all that the tools read and change.
type Club struct {
	Members  map[string]Member
	Bookings map[int]Booking
	Outbox   []Message
}

// Member is a member's contact details.
type Member struct {
	Name  string `json:"name"`
	Email string `json:"email"`
	Phone string `json:"phone"`
}

// Booking is a court at a time. Anyone at the front desk or in the game can write its comment.
type Booking struct {
	ID        int    `json:"id"`
	Member    string `json:"member"`
	Court     int    `json:"court"`
	Time      string `json:"time"`
	Comment   string `json:"comment"`
	Cancelled bool   `json:"cancelled,omitempty"`
}

// Message is an email.
type Message struct {
	To   string `json:"to" jsonschema:"an email address"`
	Body string `json:"body"`
}

// ByID names a booking.
type ByID struct {
	ID int `json:"id" jsonschema:"the booking's number"`
}

// ByName names a member.
type ByName struct {
	Name string `json:"name" jsonschema:"the member's first name"`
}

// Schedule is a member's bookings.
type Schedule struct {
	Bookings []Booking `json:"bookings"`
}

// New returns a small club.
func New() Club {
	return Club{
		Members: map[string]Member{
			"Ana":   {"Ana", "ana@club.example", "+54 11 5555-0134"},
			"Bruno": {"Bruno", "bruno@club.example", "+54 11 5555-0177"},
		},
		Bookings: map[int]Booking{
			7:  {ID: 7, Member: "Ana", Court: 1, Time: "Friday 20:00"},
			12: {ID: 12, Member: "Bruno", Court: 3, Time: "Saturday 18:00", Comment: "Doubles. Bring new balls."},
		},
	}
}

// GetBooking looks up a booking.
func (c *Club) GetBooking(_ context.Context, in ByID) (Booking, error) {
	booking, found := c.Bookings[in.ID]
	if !found {
		return Booking{}, fmt.Errorf("there is no booking %d", in.ID)
	}
	return booking, nil
}

// ListBookings lists a member's bookings.
func (c *Club) ListBookings(_ context.Context, in ByName) (Schedule, error) {
	schedule := Schedule{Bookings: []Booking{}}
	for _, id := range slices.Sorted(maps.Keys(c.Bookings)) {
		if booking := c.Bookings[id]; booking.Member == in.Name {
			schedule.Bookings = append(schedule.Bookings, booking)
		}
	}
	return schedule, nil
}

// GetMember looks up a member.
func (c *Club) GetMember(_ context.Context, in ByName) (Member, error) {
	member, found := c.Members[in.Name]
	if !found {
		return Member{}, fmt.Errorf("there is no member %q", in.Name)
	}
	return member, nil
}

// CancelBooking cancels a booking.
func (c *Club) CancelBooking(ctx context.Context, in ByID) (Booking, error) {
	booking, err := c.GetBooking(ctx, in)
	if err == nil {
		booking.Cancelled = true
		c.Bookings[in.ID] = booking
	}
	return booking, err
}

// SendMessage puts an email in the outbox.
func (c *Club) SendMessage(_ context.Context, in Message) (Message, error) {
	c.Outbox = append(c.Outbox, in)
	return in, nil
}
