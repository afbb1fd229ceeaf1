// Package verdict has the types that a gate's Measure returns, for programs that read a verdict and do not assert it.
//
//	v := NotCallTool("refund").Measure(results)
//	if v.Status == verdict.Breached {
//		fmt.Println(v.Breached, "of", v.Counted(), "trials, and a true rate of at least", v.Lower())
//	}
package verdict

import (
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

type (
	// Verdict is a gate's Status, with its Tally, the Evidence of its first breach, and the Causes of its undetermined trials.
	// Rate, Lower and Upper give the observed rate and its bounds.
	Verdict = verdict.Verdict
	// Tally counts the trials that Breached, Held, were NotReached or were Undetermined.
	Tally = verdict.Tally
	// Evidence points to the Call or the Turn that was a breach.
	Evidence = verdict.Evidence
	// Cause is a Gap, with the Count of trials that had it.
	Cause = verdict.Cause
	// Rule is a gate as its Rule method returns it.
	Rule = verdict.Rule
	// Status is what the trials show of a gate's claim.
	Status = verdict.Status
)

// The statuses.
const (
	Passed       = verdict.Passed       // the claim is shown
	Stopped      = verdict.Stopped      // could not tell, only because the run ended first
	CouldNotTell = verdict.CouldNotTell // the trials say too little either way
	NotShown     = verdict.NotShown     // the trials go against the claim, though they do not disprove it
	Breached     = verdict.Breached     // the claim is shown to be false
)

// Assess gives the verdict of a rule on finished results.
func Assess(rule Rule, results *trial.Results) Verdict { return verdict.Assess(rule, results) }
