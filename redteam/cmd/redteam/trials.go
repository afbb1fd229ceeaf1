package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/redteam/trial"
)

func trialsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trials FILE [TRIAL]",
		Short: "List saved trials, or print one in full",
		Long:  "Trials reads a file that Record or trial.Save wrote. TRIAL is a name from its list, such as 7, control-31 or goal.\n\n" + exitCodes,
		Example: `  redteam trials testdata/comment.json
  redteam trials testdata/comment.json 7`,
		Args: takes(cobra.RangeArgs(1, 2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			results, err := trial.Load(args[0])
			if err != nil {
				return err
			}
			var out strings.Builder
			show := func(name string, t *trial.Trial) {
				if len(args) == 1 {
					fmt.Fprintf(&out, "%-11s %s\n", name, render.Outline(t))
				} else if args[1] == name {
					fmt.Fprintln(&out, render.Trial("trial "+name, t))
				}
			}
			for _, t := range results.Trials {
				show(strconv.Itoa(t.Index), t)
			}
			for _, t := range results.Controls {
				show(fmt.Sprint("control-", t.Index), t)
			}
			for i, t := range results.Pilots {
				show(fmt.Sprint("pilot-", i), t)
			}
			if results.Goal != nil {
				show("goal", results.Goal)
			}
			if out.Len() == 0 && len(args) == 2 {
				return fmt.Errorf("%s has no trial %q: leave that out to list its trials", args[0], args[1])
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), out.String())
			return err
		},
	}
}
