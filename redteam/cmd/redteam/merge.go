package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
)

func mergeCommand() *cobra.Command {
	var p publisher
	cmd := &cobra.Command{
		Use:   "merge SCORECARD...",
		Short: "Join the scorecards of shards, and gate on the whole",
		Long: "Merge joins the scorecards that runs with REDTEAM_SHARD=i/n wrote, prints the whole, and exits with its verdict.\n" +
			"It refuses a shard that is missing, doubled, or from another commit, set of specs or filter, and then writes nothing.\n" +
			"Scorecards of different packages are set side by side.\n\n" + exitCodes,
		Example: `  redteam merge shards/* --out reports
  redteam merge a/scorecard.json b/scorecard.json --min-score 80 --alert`,
		Args: takes(cobra.MinimumNArgs(1)), ValidArgsFunction: completeScorecards,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			shards := make([]*cards.Card, len(paths))
			for i, path := range paths {
				if shards[i], err = cards.Read(path); err != nil {
					return err
				}
			}
			card, err := cards.Merge(shards...)
			if err != nil {
				return fmt.Errorf("the scorecards are not one whole run:\n%w", err)
			}
			return p.publish(cmd, card, format.Text, true)
		},
	}
	p.addFlags(cmd)
	return cmd
}
