package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
)

var formats = map[string]format.Writer{
	"text": format.Text, "md": format.Markdown, "html": format.HTML, "sarif": format.SARIF, "junit": format.JUnit, "json": format.JSON,
}

func reportCommand() *cobra.Command {
	var p publisher
	var name string
	var gated bool
	names := slices.Sorted(maps.Keys(formats))
	cmd := &cobra.Command{
		Use:   "report SCORECARD",
		Short: "Print a scorecard, or write it in every format",
		Long: "Report prints a scorecard.json, or the one in a folder. It exits with 0 whatever the scorecard says,\n" +
			"unless you give --gate or --min-score.\n\n" + exitCodes,
		Example: `  redteam report reports
  redteam report reports --format md >> "$GITHUB_STEP_SUMMARY"
  redteam report reports --gate --min-score 80
  redteam report tonight --earlier monday --earlier tuesday --out site`,
		Args: takes(cobra.ExactArgs(1)), ValidArgsFunction: completeScorecards,
		RunE: func(cmd *cobra.Command, args []string) error {
			if formats[name] == nil {
				return fmt.Errorf("there is no format %q: use one of %s", name, strings.Join(names, ", "))
			}
			card, err := cards.Read(args[0])
			if err != nil {
				return err
			}
			return p.publish(cmd, card, formats[name], gated)
		},
	}
	p.addFlags(cmd)
	cmd.Flags().StringVarP(&name, "format", "f", "text", "what to print: "+strings.Join(names, ", "))
	cmd.Flags().BoolVar(&gated, "gate", false, "fail unless the run passed")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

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
