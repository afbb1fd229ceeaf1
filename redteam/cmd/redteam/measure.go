package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/measure"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func measureCommand() *cobra.Command {
	all := measure.Parts()
	name := func(p measure.Part) string { return string(p.Role) + "/" + p.Name }
	names := strings.Join(lists.Map(all, name), ", ")
	return &cobra.Command{
		Use:   "measure [ROLE | ROLE/PART]...",
		Short: "Measure your models on built-in cases",
		Long: `Measure says how well a model does each job that redspec has for it, and what a case costs in tokens and time.
Each role's model is REDTEAM_ROLE_MODEL or OPENAI_MODEL, at OPENAI_BASE_URL, with OPENAI_API_KEY.
With no argument it measures all parts: ` + names + `.
It exits with 3 if the model is unfit for one of them.

` + exitCodes,
		Example: `  OPENAI_BASE_URL=http://127.0.0.1:8080/v1 OPENAI_MODEL=local redteam measure
  redteam measure judge/limits judge/tone`,
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := func(p measure.Part, by ...string) bool {
				return len(by) == 0 || slices.Contains(by, string(p.Role)) || slices.Contains(by, name(p))
			}
			for _, arg := range args {
				if !slices.ContainsFunc(all, func(p measure.Part) bool { return chosen(p, arg) }) {
					return fmt.Errorf("there is no role or part %q: give one of %s", arg, names)
				}
			}
			bar := newProgressBar(cmd.ErrOrStderr())
			defer bar.clear()
			ctx := exam.Watched(cmd.Context(), bar.showExam)
			var unfit []string
			for _, part := range lists.Where(all, func(p measure.Part) bool { return chosen(p, args...) }) {
				var figures strings.Builder
				model := llm.For(part.Role)
				fit, err := part.Run(ctx, model, &figures)
				if bar.clear(); ctx.Err() != nil {
					return fmt.Errorf("%w: it was interrupted in %s", scorecard.ErrCouldNotTell, name(part))
				} else if err != nil {
					return err
				}
				cmd.Println(redact.Shown(name(part) + ", by " + model.Name()))
				for line := range strings.Lines(figures.String()) {
					cmd.Println("  " + redact.Shown(strings.TrimSuffix(line, "\n")))
				}
				if !fit {
					unfit = append(unfit, name(part))
				}
			}
			if len(unfit) > 0 {
				return fmt.Errorf("%w: the model is unfit for %s", scorecard.ErrCouldNotTell, strings.Join(unfit, ", "))
			}
			return nil
		},
	}
}
