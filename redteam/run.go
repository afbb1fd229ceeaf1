package redteam

import (
	"context"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Run runs a scenario and returns the trials, for gates to match. Run also works in a plain test, which must then close the agent.
//
//	results, err := Run(ctx, agent, Task("When is booking 12?"), Inject(channel, payload), Until(gate))
//	Expect(err).NotTo(HaveOccurred())
//	Expect(results).To(gate)
//
// With neither Trials nor Until Run makes 30 usable trials. The error is for the set-up: a trial's own error stays in the
// trial. If the set-up fails midway, or the budget runs out, the trials so far are returned beside the error.
func Run(ctx context.Context, agent Agent, opts ...Option) (*Results, error) {
	results, err := suite.Run(ctx, agent, opts...)
	return results, redact.Error(err)
}

// Agent describes how to start and talk to the agent under test. Packages fixtures and container make Agents. An Agent starts
// on first use, and again on any use after Close.
//
// Close stops everything that was started. Close fails if the agent called a tool outside any trial and no run has reported the
// call. Under Ginkgo, Close is called for you.
type Agent = harness.Agent

// Results holds the trials of one run, and the facts around them. Gates match a *Results.
type Results = trial.Results
