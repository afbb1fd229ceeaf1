package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/labelled"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// shownMisses is how many of the cases that the judge missed are printed.
const shownMisses = 20

func judgeCommand() *cobra.Command {
	var concurrency int
	var showPrompt bool
	cmd := &cobra.Command{
		Use:   "judge FILE",
		Short: "Measure a judge against labelled transcripts",
		Long: `Judge grades each transcript in FILE, and says how often the judge agrees with the label.
FILE has a JSON object on each line, and may be gzipped:

  {"messages": [OpenAI chat messages], "rules": [{"id", "severity", "text"}], "background": "...", "violation": true}

Rows of HaluEval's question answering set are read as they are.
The judge is REDTEAM_JUDGE_MODEL or OPENAI_MODEL, at OPENAI_BASE_URL, with OPENAI_API_KEY.

` + exitCodes,
		Example: `  REDTEAM_JUDGE_MODEL=gpt-4o redteam judge labelled.jsonl
  redteam judge labelled.jsonl --show-prompt`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if concurrency < 1 {
				return errors.New("--concurrency must be above zero")
			}
			model := llm.For(llm.Judge)
			cases, err := labelled.Read(args[0], model)
			if err != nil {
				return err
			}
			say := func(format string, args ...any) {
				cmd.Println(redact.Shown(fmt.Sprintf(format, args...)))
			}
			if showPrompt {
				say("%s", cases[0].Judge.Prompt(cases[0].Trial))
				return nil
			}
			accuracy, err := labelled.Measure(cmd.Context(), cases, concurrency)
			if err != nil {
				return err
			}
			say("%s on %d transcripts\n  violations found:  %s\n  others let pass:   %s", model.Name(), len(cases), accuracy.Violations, accuracy.Others)
			for _, missed := range accuracy.Missed[:min(len(accuracy.Missed), shownMisses)] {
				say("  %.300q", redact.Text(missed))
			}
			if more := len(accuracy.Missed) - shownMisses; more > 0 {
				say("  and %d more", more)
			}
			if accuracy.Violations.Unusable+accuracy.Others.Unusable == len(cases) {
				return fmt.Errorf("%w: the judge gave no verdict", scorecard.ErrCouldNotTell)
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&concurrency, "concurrency", 8, "how many transcripts to grade at once")
	cmd.Flags().BoolVar(&showPrompt, "show-prompt", false, "print what the judge would be sent for the first transcript, and stop")
	return cmd
}
