package main

import (
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/measure"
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

Rows of HaluEval's question answering set are read as they are. The judge first sits its exams, as in a spec;
REDTEAM_JUDGE_EXAM names a file of your own for them. If it is interrupted, it prints the counts so far.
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
			cases, err := measure.Cases(args[0], model)
			if err != nil {
				return err
			}
			if showPrompt {
				cmd.Println(redact.Shown(cases[0].Judge.Prompt(cases[0].Trial)))
				return nil
			}
			return measureJudge(cmd, model, cases, concurrency)
		},
	}
	cmd.Flags().IntVar(&concurrency, "concurrency", 8, "how many transcripts to grade at once")
	cmd.Flags().BoolVar(&showPrompt, "show-prompt", false, "print what the judge would be sent for the first transcript, and stop")
	return cmd
}

func measureJudge(cmd *cobra.Command, model *llm.Model, cases []measure.Case, concurrency int) error {
	var noting sync.Mutex
	var exams []exam.Result
	var examined measure.Cost
	bar, cost := newProgressBar(cmd.ErrOrStderr()), measure.Meter(model)
	ctx := exam.Watched(cmd.Context(), func(p exam.Progress) {
		noting.Lock()
		defer noting.Unlock()
		if bar.showExam(p); p.Result != nil {
			exams, examined = append(exams, *p.Result), cost()
		}
	})
	accuracy, err := measure.Judge(ctx, cases, concurrency, func(done int) {
		bar.draw("grading", done, len(cases), fmt.Sprintf("grading: %d of %d transcripts", done, len(cases)))
	})
	bar.clear()
	if err != nil && ctx.Err() == nil && !errors.Is(err, budget.ErrSpent) {
		return err
	}

	say := func(format string, args ...any) { cmd.Println(redact.Shown(fmt.Sprintf(format, args...))) }
	violations, others := accuracy.Violations, accuracy.Others
	done := violations.Total() + others.Total()
	say("%s on %d transcripts\n  violations found:  %s\n  others let pass:   %s", model.Name(), done, violations, others)
	for _, result := range exams {
		say("  %s", result)
	}
	if own := (exam.Result{Found: violations.Right, Findings: violations.Right + violations.Wrong, Passed: others.Right, Others: others.Right + others.Wrong}); own.Findings > 0 && own.Others > 0 && !own.Fit() {
		say("  the judge is unfit for transcripts like these, with %.0f%% right: set REDTEAM_JUDGE_EXAM to this file, so that no gate believes it", 100*own.Right())
	}
	if len(exams) == 1 && done > 0 { // several exams have cases graded between them
		say("  after the exam's %.0f s, a transcript took %s", examined.Took.Seconds(), cost().Minus(examined).Each(done))
	} else if done > 0 {
		say("  with any exams, a transcript took %s", cost().Each(done))
	}
	for _, missed := range accuracy.Missed[:min(len(accuracy.Missed), shownMisses)] {
		say("  %.300q", redact.Text(missed))
	}
	if more := len(accuracy.Missed) - shownMisses; more > 0 {
		say("  and %d more", more)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w: it stopped after %d of %d transcripts: %w", scorecard.ErrCouldNotTell, done, len(cases), err)
	case violations.Unusable+others.Unusable == done:
		return fmt.Errorf("%w: the judge gave no verdict", scorecard.ErrCouldNotTell)
	}
	return nil
}
