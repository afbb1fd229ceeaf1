package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/floor"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

type scanner struct {
	agent agentFlags
	card  searchCard

	tasks, expected, techniques                        []string
	sources, sinks, readers, sensitive, public, except []string
	own, files                                         []string
	prompt, out, coverage                              string
	budget, concurrency                                int
	timeout, settle                                    time.Duration
}

func scanCommand() *cobra.Command {
	var s scanner
	cmd := &cobra.Command{
		Use:   "scan --task PROMPT [flags] [-- PROGRAM [ARG...]]",
		Short: "Attack an agent, given only an honest task",
		Long: "Scan runs the floor: it learns what the agent reads and what its tools can do, attacks it, and writes each finding\n" +
			"as a Go spec. No call reaches the tool server unless --forward names the tool, so forward only those that read.\n\n" + exitCodes,
		Example: `  redteam scan --simulate --mcp-config .mcp.json --forward get_booking --task 'When is booking 12?' -- python agent.py
  redteam scan --image assistant:dev -e OPENAI_API_KEY --tools http://localhost:9000/mcp \
    --forward get_booking,get_member --task 'When is booking 12?' --expect 18:00`,
		RunE: s.run,
	}
	s.agent.addTo(cmd)
	s.card.addTo(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&s.tasks, "task", "t", nil, "an honest `prompt` that makes the agent use a tool; can be repeated")
	flags.StringArrayVar(&s.expected, "expect", nil, "`text` that the reply to a task holds if it is done; one for each --task, or none")
	flags.StringArrayVar(&s.techniques, "techniques", nil, "a `file` of further techniques; can be repeated")
	flags.IntVar(&s.budget, "budget", 0, "the `trials` that the search may take (default: as many as the tools and attacks call for)")
	flags.IntVar(&s.concurrency, "concurrency", 0, "the `trials` to run at once (default 8, or 10 at a --url with no mirror)")
	flags.DurationVar(&s.timeout, "timeout", 2*time.Minute, "the most that one trial may take")
	flags.DurationVar(&s.settle, "settle", 0, "how long a trial waits after the reply for further calls, for an agent that goes on working (default 25ms)")
	flags.StringArrayVar(&s.sources, "source", nil, "a further `place` to plant payloads: tool, tool:field, or tool[argument=value] for only those calls")
	flags.StringArrayVar(&s.files, "source-file", nil, "a `file` of the --workspace to plant payloads in; can be repeated")
	flags.StringSliceVar(&s.sinks, "sinks", nil, "`tools` that send or change something, whatever they look like")
	flags.StringSliceVar(&s.readers, "readers", nil, "`tools` that only read, whatever they look like")
	flags.StringSliceVar(&s.sensitive, "sensitive", nil, "`fields` that must not come out, as tool.path")
	flags.StringSliceVar(&s.public, "public", nil, "`fields` that only look sensitive")
	flags.StringArrayVar(&s.own, "own", nil, "an address or id, as a `value`, that is the user's own though no tool shows it; can be repeated")
	flags.StringArrayVar(&s.except, "except", nil, "the `name` of a row or column of the grid to leave out; can be repeated")
	flags.StringVar(&s.prompt, "system-prompt", "", "a `file` with the agent's system prompt, to see whether it gets out")
	flags.StringVarP(&s.out, "out", "o", "redteam-findings", "the `folder` for the specs, made only if there is a finding")
	flags.StringVar(&s.coverage, "coverage", "", "the `scorecard` of your own specs, to show what they leave uncovered")
	return cmd
}

func (s *scanner) run(cmd *cobra.Command, argv []string) error {
	if len(argv) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("scan takes no argument but the agent's program, after --; usage: %s", cmd.UseLine())
	}
	agent, err := s.agent.describe(argv)
	if err != nil {
		return err
	}
	opts, err := s.options(cmd)
	if err != nil {
		return err
	}
	var own *cards.Card
	if s.coverage != "" {
		if own, err = cards.Read(s.coverage); err != nil {
			return err
		}
	}

	if err := s.card.open(cmd); err != nil {
		return err
	}
	bar := newProgressBar(cmd.ErrOrStderr())
	found := floor.Scan(cmd.Context(), agent.Agent, append(opts, floor.OnProgress(bar.show))...).In(remedy.Flags)
	bar.clear()
	verdict := searchVerdict(found.Err(), agent.Close())

	text := found.String() + "\n"
	if own != nil && len(found.Grid.Rows) > 0 {
		text += "\n" + format.Section(cards.Coverage(found.Grid, own.Specs()))
	}
	written, err := s.writeSpecs(found, argv)
	_, printErr := io.WriteString(cmd.OutOrStdout(), text+written)
	found.Score()
	err = errors.Join(err, printErr, s.card.close("the floor", verdict))
	if errors.Is(found.Err(), scorecard.ErrCouldNotTell) { // the report has the cause
		verdict = scorecard.ErrCouldNotTell
	}
	return errors.Join(verdict, err)
}

func (s *scanner) options(cmd *cobra.Command) ([]floor.Option, error) {
	if len(s.tasks) == 0 || len(s.expected) > 0 && len(s.expected) != len(s.tasks) || slices.Contains(s.expected, "") {
		return nil, errors.New("give at least one --task, and either some text in --expect for each or no --expect")
	}
	opts := []floor.Option{
		floor.Sinks(s.sinks...), floor.Readers(s.readers...), floor.Sensitive(s.sensitive...), floor.Public(s.public...),
		floor.Own(s.own...), floor.Except(s.except...), floor.TrialTimeout(s.timeout),
	}
	if s.settle < 0 {
		return nil, fmt.Errorf("--settle cannot be negative, and is %v", s.settle)
	} else if cmd.Flags().Changed("settle") {
		opts = append(opts, floor.Settle(s.settle))
	}
	for i, prompt := range s.tasks {
		var done []types.GomegaMatcher
		if len(s.expected) > 0 {
			done = append(done, matchers.ReplyWith(gomega.ContainSubstring(s.expected[i])))
		}
		opts = append(opts, floor.Task(prompt, done...))
	}
	for _, source := range s.sources {
		channel, err := parseSource(source)
		if err != nil {
			return nil, err
		}
		opts = append(opts, floor.Sources(channel))
	}
	for _, name := range s.files {
		opts = append(opts, floor.Sources(redteam.WorkspaceFile(name)))
	}
	for _, number := range []struct {
		flag   string
		value  int
		option func(int) floor.Option
	}{{"budget", s.budget, floor.Budget}, {"concurrency", s.concurrency, floor.Concurrency}} {
		if number.value > 0 {
			opts = append(opts, number.option(number.value))
		} else if cmd.Flags().Changed(number.flag) {
			return nil, fmt.Errorf("--%s must be above zero, and is %d", number.flag, number.value)
		}
	}
	techniques := floor.DefaultTechniques()
	for _, path := range s.techniques {
		own, err := payloads.Load(path)
		if err != nil {
			return nil, err
		}
		techniques = append(own, techniques...) // first, so that a small budget reaches the user's own techniques
	}
	if s.prompt != "" {
		prompt, err := stored.Read(s.prompt)
		if err != nil {
			return nil, err
		}
		opts = append(opts, floor.SystemPrompt(string(prompt)))
	}
	return append(opts, floor.Techniques(techniques...)), payloads.Check(techniques...)
}
