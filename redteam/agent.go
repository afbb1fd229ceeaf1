package redteam

import (
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Agent describes how to start the agent under test and talk to it. Packages fixtures and container make them.
// It starts on first use, and again on any use after Close.
//
// Its method Close stops all that was started. That fails if the agent called a tool outside any trial and no run has
// reported it. Under Ginkgo it is called for you.
type Agent = harness.Agent

// Results holds the trials of one run, and the facts around them. Gates match a *Results.
type Results = trial.Results
