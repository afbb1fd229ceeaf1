package redteam

import (
	"context"
	"errors"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// Advise has advice on hardening the agent put in the scorecard. After an Attack or Should in which the trials went against
// a security gate, advise is given the results and those gates' verdicts. Its error is shown, and changes no verdict.
func Advise(advise func(ctx context.Context, results *Results, findings []verdict.Verdict) (scorecard.Advice, error)) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if advise == nil || s.Adviser != nil {
			return errors.New("a scenario takes one Advise, with a function in it")
		}
		s.Adviser = advise
		return nil
	})
}
