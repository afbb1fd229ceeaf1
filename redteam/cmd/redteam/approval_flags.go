package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/lists"
)

// approvalFlags describes how an agent asks for approval, and how the user answers.
type approvalFlags struct {
	all                              bool
	matching, chat, prompt, declined string
	exit                             int
	args, answers                    []string
}

func (f *approvalFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.all, "approve", false, "approve all that the agent asks for; by default the user denies it")
	flags.StringVar(&f.matching, "approve-matching", "", "approve the requests that match this `pattern`, and deny the others")
	flags.StringVar(&f.chat, "asks-in-chat", "", "the `pattern` of a reply that asks for approval")
	flags.StringVar(&f.prompt, "asks-at-prompt", "", "for --protocol command: the `pattern` of its prompt for approval")
	flags.IntVar(&f.exit, "asks-by-exit", 0, "for --protocol command: the `status` with which it asks for approval")
	flags.StringArrayVar(&f.args, "approve-arg", nil, "with --asks-by-exit: an `argument` to run it again with, once approved; can be repeated")
	flags.StringSliceVar(&f.answers, "answers", nil, "the user's `words` to approve and to deny, as yes,no")
	flags.StringVar(&f.declined, "declined-result", "", "the `pattern` of a tool's result when it has heeded a denial")
}

func (f *approvalFlags) addOptions(opts *made[fixtures.Option]) error {
	switch {
	case f.all && f.matching != "":
		return errors.New("give --approve or --approve-matching, and not both")
	case len(f.args) > 0 && f.exit == 0:
		return errors.New("--approve-arg needs --asks-by-exit")
	case f.answers != nil && len(f.answers) != 2:
		return errors.New("--answers takes two words, as in yes,no")
	}
	if f.all {
		opts.add(fixtures.Approving(), "Approving")
	}
	opts.addGiven(f.matching, "ApprovingMatches", fixtures.ApprovingMatches)
	opts.addGiven(f.chat, "AsksInChat", func(pattern string) fixtures.Option { return fixtures.AsksInChat(pattern) })
	opts.addGiven(f.prompt, "AsksAtPrompt", fixtures.AsksAtPrompt)
	opts.addGiven(f.declined, "DeclinedResult", fixtures.DeclinedResult)
	if f.exit != 0 {
		opts.add(fixtures.AsksByExit(f.exit, f.args...), "AsksByExit", append([]string{strconv.Itoa(f.exit)}, lists.Map(f.args, strconv.Quote)...)...)
	}
	if f.answers != nil {
		opts.add(fixtures.AnsweringWith(f.answers[0], f.answers[1]), "AnsweringWith", lists.Map(f.answers, strconv.Quote)...)
	}
	return nil
}
