package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func baselineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "baseline SCORECARD FILE",
		Short: "Write a run's counts to a baseline file, to commit",
		Long: "Baseline writes the counts of each spec, and no transcript, to a file for Baseline in RunSuite or for `redteam compare`.\n" +
			"It refuses a run that is incomplete, could not tell, or stopped early.\n\n" + exitCodes,
		Example: `  REDTEAM_TRIALS=100 REDTEAM_REPORT_DIR=reports go test .
  redteam baseline reports testdata/baseline.json`,
		Args: takes(cobra.ExactArgs(2)), ValidArgsFunction: completeScorecards,
		RunE: func(cmd *cobra.Command, paths []string) error {
			card, err := cards.Read(paths[0])
			if err == nil {
				card, err = card.Baseline()
			}
			if err != nil {
				return err
			}
			// With the two arguments swapped, this would put a baseline in the place of a run's results.
			if old, err := cards.Read(paths[1]); err == nil && !isBaseline(old.Suites[0]) || err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s is not a baseline, so it is left as it is: name another file, or remove it", paths[1])
			}
			if err := stored.ReplaceJSON(paths[1], card.Header, card); err != nil {
				return err
			}
			cmd.Printf("Wrote the counts of %d specs to %s\n", len(card.Specs()), redact.Copy(paths[1]))
			return nil
		},
	}
}

// isBaseline tells a suite of a baseline, which keeps no date and no gates, from the results of a run.
func isBaseline(s scorecard.Suite) bool {
	return s.Started.IsZero() && len(s.Specs) > 0 && !slices.ContainsFunc(s.Specs, func(spec scorecard.Spec) bool { return len(spec.Gates) > 0 })
}
