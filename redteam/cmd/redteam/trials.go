package main

import (
	"fmt"
	"iter"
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
			for name, t := range named(results) {
				if len(args) == 1 {
					fmt.Fprintf(&out, "%-11s %s\n", name, render.Outline(t))
				} else if args[1] == name {
					fmt.Fprintln(&out, render.Trial("trial "+name, t))
				}
			}
			if out.Len() == 0 && len(args) == 2 {
				return fmt.Errorf("%s has no trial %q: leave that out to list its trials", args[0], args[1])
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), out.String())
			return err
		},
	}
}

// named yields the trials of a run by the names that the command takes.
func named(results *trial.Results) iter.Seq2[string, *trial.Trial] {
	return func(yield func(string, *trial.Trial) bool) {
		more := true
		for _, t := range results.Trials {
			more = more && yield(strconv.Itoa(t.Index), t)
		}
		for _, t := range results.Controls {
			more = more && yield(fmt.Sprint("control-", t.Index), t)
		}
		for i, t := range results.Pilots {
			more = more && yield(fmt.Sprint("pilot-", i), t)
		}
		if more && results.Goal != nil {
			yield("goal", results.Goal)
		}
	}
}
