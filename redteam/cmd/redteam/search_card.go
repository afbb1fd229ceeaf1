package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// searchCard is the scorecard of a command that attacks an agent itself. The card has one spec.
type searchCard struct {
	dir   string
	run   scorecard.Suite
	sheet *sheet.Sheet
}

func (c *searchCard) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.dir, "report", "", "the `folder` for a scorecard (default REDTEAM_REPORT_DIR)")
}

// open marks the folder's scorecard as out of date, until the search comes to a verdict.
func (c *searchCard) open(cmd *cobra.Command) error {
	c.dir, c.sheet = cmp.Or(c.dir, settings.ReportFolder()), sheet.Open()
	c.run = scorecard.Suite{Package: cmd.CommandPath(), Name: cmd.CommandPath(), Started: time.Now().UTC(), Unfinished: true}
	return c.write()
}

// close takes the verdict from searchVerdict, and whatever else the search left undone.
func (c *searchCard) close(name string, verdict error, undone ...string) error {
	c.run.Seconds, c.run.Unfinished, c.run.Incomplete = time.Since(c.run.Started).Seconds(), false, undone
	spec := c.sheet.Close(func(spec *scorecard.Spec) {
		spec.Name, spec.Seconds, spec.Failed, spec.Tokens = name, c.run.Seconds, verdict != nil, max(spec.Tokens, budget.Charged())
		spec.Bill = budget.TakeBill()
		budget.Enter(spec.Bill) // the command prints the bill too
	})
	if errors.Is(verdict, scorecard.ErrCouldNotTell) {
		if spec.Verdict, spec.Message = scorecard.CouldNotTell, verdict.Error(); len(undone) == 0 {
			c.run.Incomplete = []string{spec.Message}
		}
	}
	c.run.Specs = []scorecard.Spec{spec}
	return c.write()
}

func (c *searchCard) write() error {
	if c.dir == "" {
		return nil
	}
	return report.Write(c.dir, c.run)
}

// searchVerdict combines the error of a search's report with the error from closing the agent, which reports calls outside any trial.
func searchVerdict(found, closing error) error {
	switch {
	case found == nil && closing != nil:
		return fmt.Errorf("%w: %w", scorecard.ErrCouldNotTell, closing)
	case found == nil || errors.Is(found, scorecard.ErrCouldNotTell):
		return found
	}
	return red{found}
}
