package redteam

import (
	"context"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/redteam/trial"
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

// Agent describes how to start the agent under test and talk to it. Packages fixtures and container make them.
// It starts on first use, and again on any use after Close.
//
// Its method Close stops all that was started. That fails if the agent called a tool outside any trial and no run has
// reported it. Under Ginkgo it is called for you.
type Agent = harness.Agent

// Results holds the trials of one run, and the facts around them. Gates match a *Results.
type Results = trial.Results
