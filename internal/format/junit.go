package format

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/reporters"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// JUnit writes a test case for each spec, and a failed case for each fault of the run as a whole.
func JUnit(w io.Writer, card *cards.Card) error {
	var all reporters.JUnitTestSuites
	add := func(suite reporters.JUnitTestSuite) {
		for _, c := range suite.TestCases {
			switch suite.Tests++; {
			case c.Failure != nil:
				suite.Failures++
			case c.Error != nil:
				suite.Errors++
			case c.Skipped != nil:
				suite.Skipped++
			}
		}
		all.Tests, all.Failures, all.Errors = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Errors+suite.Errors
		all.Time, all.TestSuites = all.Time+suite.Time, append(all.TestSuites, suite)
	}
	for _, s := range card.Suites {
		suite := reporters.JUnitTestSuite{Name: s.Name, Package: s.Package, Time: s.Seconds, Timestamp: s.Started.UTC().Format("2006-01-02T15:04:05")}
		suite.TestCases = lists.Map(s.Specs, func(spec scorecard.Spec) reporters.JUnitTestCase { return junitCase(s.Package, spec) })
		add(suite)
	}
	whole := reporters.JUnitTestSuite{Name: "scorecard"}
	for _, n := range notices(card) {
		if slices.Contains(card.Incomplete, n.Text) || slices.Contains(card.Failures, n.Text) {
			whole.TestCases = append(whole.TestCases, reporters.JUnitTestCase{
				Name: n.Word + ": " + redact.OneLine(n.Text), Classname: "scorecard", Status: n.Word,
				Failure: &reporters.JUnitFailure{Type: n.Word, Message: n.Text},
			})
		}
	}
	if len(whole.TestCases) > 0 {
		whole.Timestamp = all.TestSuites[0].Timestamp
		add(whole)
	}

	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func junitCase(pkg string, s scorecard.Spec) reporters.JUnitTestCase {
	c := reporters.JUnitTestCase{Name: s.Name, Classname: pkg, Status: string(s.Verdict), Time: s.Seconds}
	facts := tags(s)
	for i, cell := range specCells(s) {
		facts = append(facts, specColumns[i]+" "+cell)
	}
	c.SystemOut = strings.Join(facts, "; ")
	switch {
	case s.Failed && s.Verdict == scorecard.CouldNotTell:
		c.Error = &reporters.JUnitError{Type: string(s.Verdict), Message: why(s), Description: account(s)}
	case s.Failed:
		c.Failure = &reporters.JUnitFailure{Type: string(s.Verdict), Message: why(s), Description: account(s)}
	case s.Verdict.Tone() != scorecard.ToneHeld: // not red, and not to be counted as a pass either
		c.Skipped = &reporters.JUnitSkipped{Message: why(s)}
	}
	return c
}
