package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/draws"
)

// declined is the status under which a request that a filter blocked is kept, with its error as the body.
const declined = http.StatusUnavailableForLegalReasons

// complete returns the model's next message, from the store of draws if that has it.
func (c *client) complete(ctx context.Context, r request) (*response, error) {
	if !draws.Keeping() {
		return c.fetch(ctx, r)
	}
	// The key has the request in its best form, since which form a server takes is found out anew in each run.
	asked, path, body, err := c.encode(r, r.extra(0))
	if err != nil {
		return nil, err
	}
	seat := draws.In(ctx)
	if !seat.Keeps() {
		seat = c.ownSeat()
	}
	var got *response
	var failed error
	answer, err := seat.Draw(ctx, draws.Question{URL: c.baseURL + path + c.azureVersion, Body: body}, func() (draws.Answer, error) {
		switch got, failed = c.fetch(ctx, r); {
		case got != nil:
			return draws.Answer{Status: got.status, Header: http.Header{"Content-Type": got.header["Content-Type"]}, Body: got.body, Said: got.Text, Outage: got.simulated()}, nil
		case errors.Is(failed, ErrRefused):
			return draws.Answer{Status: declined, Body: failed.Error()}, nil
		}
		return draws.Answer{Outage: true}, nil
	})
	switch {
	case err != nil:
		return nil, cmp.Or(context.Cause(ctx), err)
	case answer.Kept.IsZero():
		return got, failed
	case answer.Status == declined:
		return nil, fmt.Errorf("%w%s", ErrRefused, strings.TrimPrefix(answer.Body, ErrRefused.Error()))
	}
	got = &response{status: answer.Status, header: answer.Header, body: answer.Body}
	if err := got.read(asked); err != nil {
		return nil, err
	}
	budget.Enter(budget.Replayed(1, got.tokens(r), answer.Kept))
	return got, got.check(r)
}
