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
