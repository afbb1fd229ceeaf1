package redteam

import (
	"context"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/suite"
)

// Run runs a scenario and returns its trials, for gates to match. It works in a plain test too,
// which must then close the agent.
//
//	results, err := Run(ctx, agent, Task("When is booking 12?"), Inject(channel, payload), Until(gate))
//	Expect(err).NotTo(HaveOccurred())
//	Expect(results).To(gate)
//
// With neither Trials nor Until it runs 30 usable trials. Its error is for the set-up: a trial's own error stays in
// the trial. If the set-up fails midway, or the budget runs out, the trials so far are returned beside the error.
func Run(ctx context.Context, agent Agent, opts ...Option) (*Results, error) {
	results, err := suite.Run(ctx, agent, opts...)
	return results, redact.Error(err)
}
