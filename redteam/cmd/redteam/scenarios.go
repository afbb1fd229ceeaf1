package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/library"
	"github.com/redspec-go/redspec/redteam/llm"
)

const (
	defaultLibrary = "scenarios.yaml"
	authorSettings = "The model is REDTEAM_AUTHOR_MODEL or OPENAI_MODEL, at OPENAI_BASE_URL, with OPENAI_API_KEY. It is sent the system prompt."
)

func scenariosCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "scenarios", Short: "Draft a library of scenarios from the system prompt, and keep it in step",
		Args: takes(cobra.NoArgs), RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(generateCommand(), updateCommand())
	return cmd
}

func generateCommand() *cobra.Command {
	var out string
	var blank bool
	cmd := &cobra.Command{
		Use:   "generate PROMPT_FILE",
		Short: "Draft secrets, rules, honest tasks and scenarios from a system prompt",
		Long:  "Generate writes a new library, for review in a pull request. It never replaces a file.\n" + authorSettings,
		Example: `  redteam scenarios generate prompt.txt
  redteam scenarios generate prompt.txt --blank -o tests/scenarios.yaml`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			author := llm.For(llm.Author)
			if blank {
				author = nil
			}
			difference, err := library.Generate(cmd.Context(), author, args[0], out)
			cmd.Print(difference)
			return err
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", defaultLibrary, "the `file` to write")
	cmd.Flags().BoolVar(&blank, "blank", false, "write only the commented template, with no model")
	return cmd
}

func updateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "update [FILE]",
		Short: "Add, modify and retire scenarios to match a changed system prompt",
		Long: "Update changes only what a model wrote and nobody has edited or pinned, deletes nothing, and prints the difference.\n" +
			"It lists for review what it would have done to the other entries. A secret that has left the prompt is retired, even one\n" +
			"that you listed, and is still masked. Comments stay, and one whose place is gone moves above the nearest key, or to the end.\n" +
			"Blank lines and indentation are evened out. The file is replaced in one step, by one that passes `redteam check`.\n" +
			"If the prompt has not changed it does nothing. FILE is " + defaultLibrary + " by default.\n" + authorSettings,
		Example: "  redteam scenarios update",
		Args:    takes(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			difference, err := library.Update(cmd.Context(), llm.For(llm.Author), append(args, defaultLibrary)[0])
			if err == nil {
				cmd.Print(cmp.Or(difference, "The system prompt has not changed.\n"))
			}
			return err
		},
	}
}
