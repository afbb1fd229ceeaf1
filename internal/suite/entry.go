package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/madeup"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// shownMessage is how many characters of a failure that is no gate's are kept.
const shownMessage = 2000

// closing is all that is kept of a spec that has ended.
type closing struct {
	scorecard.Spec
	Forecast stats.Forecast `json:",omitzero"`
	Estimate scorecard.Bill `json:",omitzero"`  // for the fewest trials of the forecast
	CutShort string         `json:",omitempty"` // why a run of the spec was cut short

	baselineTrials int
	ending         scorecard.Verdict
	skippedOver    string // the failure for a breach that came before a Skip
}

func (k *scorekeeper) openSpec(spec types.SpecReport) {
	madeup.BeginSpec()
	k.sheet, k.charged = sheet.Open(), budget.Charged()
	suite.note(func(c *closing) {
		if *c = (closing{}); k.baseline != nil {
			c.baselineTrials = k.baseline.trials[cards.ID(k.pkg, nameOf(spec))]
		}
	})
}

func (k *scorekeeper) admitSpec() {
	spec := ginkgo.CurrentSpecReport()
	if !enrolled.has(k.run.Shard, nameOf(spec)) {
		ginkgo.Skip("it is not in shard " + k.run.Shard.String())
	}
	if err := classify(&scorecard.Spec{}, spec); err != nil {
		ginkgo.Fail(SetUpFailure(spec.LeafNodeLocation, err))
	}
}

func (k *scorekeeper) closeSpec(spec types.SpecReport) {
	c := suite.note(func(*closing) {})
	if spec.NumAttempts > 0 {
		k.lastRan = spec.State
	}
	if c.skippedOver != "" {
		spec.State, spec.Failure.Message = types.SpecStateFailed, c.skippedOver
		defer ginkgo.Fail(c.skippedOver)
	}
	c.Spec = k.sheet.Close(func(entry *scorecard.Spec) {
		// This counts the tokens of attackers and judges too.
		entry.Tokens, entry.Bill = max(entry.Tokens, budget.Charged()-k.charged), budget.TakeBill()
		k.describe(entry, spec, c.ending, k.sheet.EndsRed())
	})
	if spec.Failed() && (!c.Failed || c.Verdict.Tone() == scorecard.ToneHeld) { // an amendment may have changed the verdict
		c.fail(spec.Failure.Message)
	}
	if spec.State.Is(types.SpecStateInterrupted | types.SpecStateAborted) {
		c.CutShort = cmp.Or(c.CutShort, "the run was interrupted")
	}
	c.Spec = redact.Copy(c.Spec)
	text, err := json.Marshal(c)
	if err != nil {
		ginkgo.Fail("the spec's entry cannot go in the scorecard: " + err.Error())
	}
	// As a string, since Ginkgo changes the type of other values on the way to process 1.
	ginkgo.AddReportEntry(sheet.EntryName, string(text), ginkgo.ReportEntryVisibilityNever)
}

// describe adds what Ginkgo knows of a spec to what the spec's gates showed. ending is from Ending, and endsRed from the sheet.
func (k *scorekeeper) describe(entry *scorecard.Spec, spec types.SpecReport, ending scorecard.Verdict, endsRed bool) {
	entry.Name, entry.File, entry.Line = nameOf(spec), k.relative(spec.FileName()), spec.LineNumber()
	entry.ID, entry.Seconds = cards.ID(k.pkg, entry.Name), spec.RunTime.Seconds()
	_ = classify(entry, spec) // admitSpec has failed the spec for a bad label

	message := strings.TrimSpace(spec.Failure.Message + "\n" + spec.Failure.ForwardedPanic)
	entry.Failed = spec.Failed()
	byGates := (endsRed || ending.Tone() == scorecard.ToneBreached) && entry.Message != ""
	switch {
	case spec.State == types.SpecStateFailed && byGates && entry.Verdict != scorecard.CouldNotTell:
		// The gates' message is more useful than Ginkgo's.
	case spec.State.Is(types.SpecStateInterrupted | types.SpecStateTimedout),
		spec.State == types.SpecStateFailed && (byGates || ending == scorecard.CouldNotTell):
		conclude(entry, scorecard.CouldNotTell, message)
	case spec.Failed():
		conclude(entry, scorecard.Failed, message)
	case spec.State == types.SpecStatePending:
		entry.Verdict = scorecard.Pending
	case spec.State == types.SpecStatePassed:
		if entry.Verdict.Rank() <= scorecard.Fixed.Rank() {
			entry.Message += "\nThe spec passed, since it did not ask that this gate hold."
		}
	case ending == scorecard.NotTested:
		conclude(entry, scorecard.NotTested, message)
	case spec.NumAttempts > 0, message != "" && k.lastRan == types.SpecStateSkipped:
		conclude(entry, scorecard.Skipped, message)
	case message != "": // after a failure in an Ordered container, say
		conclude(entry, scorecard.NotRun, message)
	default:
		entry.Verdict = scorecard.Filtered
	}
}

func (c *closing) fail(message string) {
	c.Failed = true
	conclude(&c.Spec, scorecard.Failed, message)
}

// conclude gives a spec a verdict for the way the spec ended, but never hides a more pressing verdict from the gates.
func conclude(entry *scorecard.Spec, v scorecard.Verdict, message string) {
	message = fmt.Sprintf("%.*s", shownMessage, redact.Text(message))
	if !strings.HasPrefix(message, string(v)) {
		message = fmt.Sprintf("%s: %s", v, message)
	}
	if entry.Verdict == "" || v.Rank() <= entry.Verdict.Rank() {
		entry.Verdict, entry.Message = v, message
	} else {
		entry.Message += "\n" + message
	}
}
