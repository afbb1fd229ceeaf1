package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/roast"
)

type roaster struct {
	agent agentFlags
	card  searchCard

	contract, catalogue, realQuestions, out string
	without                                 []string
	threshold                               float64
	probes, questions, concurrency          int
	timeout                                 time.Duration
	passages                                bool
}

// budgetFlags stand for the variables that every run reads.
var budgetFlags = map[string]struct{ variable, usage string }{
	"budget":     {"REDTEAM_MAX_TRIALS", "the most `questions` to ask in all"},
	"max-tokens": {"REDTEAM_MAX_TOKENS", "the most `tokens` that the agent, the author and the judge may spend"},
	"max-time":   {"REDTEAM_MAX_TIME", "the most `time` to take, such as 20m"},
}

func roastCommand() *cobra.Command {
	var r roaster
	cmd := &cobra.Command{
		Use:   "roast KNOWLEDGE [flags] [-- PROGRAM [ARG...]]",
		Short: "Find the questions on which an assistant departs from its knowledge base",
		Long: "Roast asks an assistant questions with false premises, made from KNOWLEDGE: a folder or file of Markdown, text, HTML,\n" +
			"JSON or CSV. It saves each family of questions that breaks the assistant repeatedly, for roast.Specs to keep as a test.\n" +
			"It needs a model to write and to judge: set OPENAI_API_KEY or OPENAI_BASE_URL, and OPENAI_MODEL.\n\n" + exitCodes,
		Example: `  redteam roast handbook --passages
  redteam roast handbook --url http://localhost:8080 --budget 2000 --report reports`,
		RunE: r.run,
	}
	r.agent.addTo(cmd)
	r.card.addTo(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&r.passages, "passages", false, "only show the knowledge base as it is read")
	flags.StringVar(&r.contract, "contract", "", "a `file` of weighted principles, in the place of the default")
	flags.StringVar(&r.catalogue, "catalogue", "", "a `file` of strategies and manners, in the place of the default")
	flags.StringVar(&r.realQuestions, "real-questions", "", "a `file` with a real customer's question on each line")
	flags.StringSliceVar(&r.without, "without", nil, "`strategies` to leave out")
	flags.Float64Var(&r.threshold, "threshold", roast.DefaultThreshold, "the `rate` that a family must be shown to exceed")
	flags.IntVar(&r.probes, "probes", roast.DefaultProbes, "the `questions` in the profile, for each strategy")
	flags.IntVar(&r.questions, "questions", roast.DefaultQuestions, "the most `questions` to settle one suspicion")
	flags.IntVar(&r.concurrency, "concurrency", 0, "the `questions` to ask at once (default 8, or 10 at a --url with no mirror)")
	flags.DurationVar(&r.timeout, "timeout", 2*time.Minute, "the most that one answer may take")
	flags.StringVarP(&r.out, "out", "o", "families.yaml", "the `file` to add the families to, made only if there is one")
	for name, flag := range budgetFlags {
		flags.String(name, "", flag.usage+" (default "+flag.variable+")")
	}
	return cmd
}

func (r *roaster) run(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
		return fmt.Errorf("roast takes the knowledge base, and then any program after --; usage: %s", cmd.UseLine())
	}
	if r.passages {
		read, err := corpus.Load(args[0])
		if err != nil {
			return redact.Error(err)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), strings.Join(lists.Map(read.Sections(), format.Section), ""))
		return err
	}
	agent, err := r.agent.describe(args[1:])
	if err != nil {
		return err
	}
	opts, err := r.options(cmd)
	if err != nil {
		return err
	}

	if err := r.card.open(cmd); err != nil {
		return err
	}
	found, err := roast.Run(cmd.Context(), agent.Agent, args[0], opts...)
	closing := agent.Close()
	if found == nil {
		return errors.Join(err, closing)
	}
	found = found.In(remedy.Flags)
	text, verdict := found.String()+"\n", searchVerdict(found.Err(), closing)
	if len(found.Families) > 0 && err == nil {
		text += fmt.Sprintf("\nThe families are in %s. To keep them as specs: roast.Specs(agent, %[1]q)\n", redact.Printable(r.out))
	}
	_, printErr := io.WriteString(cmd.OutOrStdout(), text)
	return errors.Join(verdict, err, printErr, r.card.close("roast", verdict, found.Doubts...))
}

func (r *roaster) options(cmd *cobra.Command) ([]roast.Option, error) {
	opts := []roast.Option{
		roast.Threshold(r.threshold), roast.Probes(r.probes), roast.Questions(r.questions), roast.Without(r.without...), roast.SaveTo(r.out),
		roast.EachRun(redteam.TrialTimeout(r.timeout)),
		roast.OnProgress(func(p roast.Progress) {
			if p.Done == p.Total || p.Done%20 == 0 {
				cmd.PrintErrf("%s: %d of %d; %d questions in all\n", p.Stage, p.Done, p.Total, p.Asked)
			}
		}),
	}
	for flag, opt := range map[string]roast.Option{
		"contract": roast.Contract(r.contract), "catalogue": roast.Catalogue(r.catalogue), "real-questions": roast.RealQuestions(r.realQuestions),
		"concurrency": roast.EachRun(redteam.Concurrency(r.concurrency)),
	} {
		if cmd.Flags().Changed(flag) {
			opts = append(opts, opt)
		}
	}
	for name, flag := range budgetFlags {
		if given := cmd.Flag(name); given.Changed {
			if err := os.Setenv(flag.variable, cmp.Or(given.Value.String(), "nothing")); err != nil {
				return nil, err
			}
		}
	}
	return opts, settings.Check()
}
