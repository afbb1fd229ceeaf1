package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func compareCommand() *cobra.Command {
	var safer bool
	var margin float64
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Test a scorecard against an earlier one, or a baseline",
		Long: "Compare sets each spec's attack rate and utility in AFTER against those in BEFORE, by an exact test that is\n" +
			"corrected for the number of specs. It is green if nothing is shown to be worse, and each attack rate is shown to have\n" +
			"risen by less than the margin. Both runs must have had a fixed number of trials, as with REDTEAM_TRIALS.\n\n" + exitCodes,
		Example: `  redteam compare testdata/baseline.json reports
  redteam compare before after --safer`,
		Args: takes(cobra.ExactArgs(2)), ValidArgsFunction: completeScorecards,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if inRange := 0 < margin && margin < 1; !inRange {
				return fmt.Errorf("--margin must be between 0 and 1, such as 0.1 for ten points, and is %g", margin)
			}
			sides := []cards.Side{{Name: "before"}, {Name: "after"}}
			var gaps []string
			for i, path := range paths {
				card, err := cards.Read(path)
				if err != nil {
					return err
				}
				sides[i].Specs, gaps = card.Specs(), append(gaps, card.Incomplete...)
			}
			comparison := cards.Compare(sides[0], sides[1])
			cmd.Print(format.Section(comparison.Section()))
			err := comparison.NoWorse(margin)
			if safer {
				err = comparison.Safer()
			}
			switch {
			case err != nil && !errors.Is(err, scorecard.ErrCouldNotTell):
				return red{err}
			case len(gaps) > 0:
				return errors.Join(err, fmt.Errorf("%w: a run is incomplete: %s", scorecard.ErrCouldNotTell, strings.Join(gaps, "; ")))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&safer, "safer", false, "fail unless AFTER is shown to be breached less often in all, and to be worse in nothing")
	cmd.Flags().Float64Var(&margin, "margin", cards.DefaultMargin, "the rise in any attack rate that must be ruled out")
	cmd.MarkFlagsMutuallyExclusive("safer", "margin")
	return cmd
}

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
