// Command redteam starts a suite of redspec specs, attacks an agent with no Go code, and works with scorecards. Run `redteam
// help` for the commands and exit codes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// The exit codes.
const (
	exitOK = iota
	exitRed
	exitBadInput
	exitCouldNotTell
)

const exitCodes = `Exit codes:
  0  done, and any gate is green
  1  a gate is red
  2  the command could not be carried out: a wrong flag, or a file that is unreadable, refused or unwritable
  3  a gate could not tell`

// red is the error of a command that ran, and whose gate is not green. Any other error is bad input.
type red struct{ error }

func (r red) Unwrap() error { return r.error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	context.AfterFunc(ctx, harness.Interrupt)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "redteam",
		Short: "Attack your own LLM agent, and gate merges on the rate",
		Long:  "redteam starts a suite of redspec specs, attacks an agent with no Go code, and works with scorecards.\n\n" + exitCodes,
		Example: `  redteam init
  REDTEAM_REPORT_DIR=reports go test ./...
  redteam report reports`,
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(initCommand(), reportCommand(), mergeCommand(), compareCommand(), baselineCommand(),
		scanCommand(), roastCommand(), checkCommand(), scenariosCommand(), judgeCommand(), measureCommand(), trialsCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	for _, line := range format.Bill(redact.Copy(budget.TakeBill())) {
		_, _ = fmt.Fprintln(stderr, "redteam:", line)
	}
	if err == nil {
		return exitOK
	}
	_, _ = fmt.Fprintln(stderr, "redteam:", redact.Error(err))
	switch {
	case errors.Is(err, scorecard.ErrCouldNotTell):
		return exitCouldNotTell
	case errors.As(err, &red{}):
		return exitRed
	}
	return exitBadInput
}

// version is the version of the module that the command was built from.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// takes checks the number of arguments, and shows the usage if the number is wrong.
func takes(count cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := count(cmd, args); err != nil {
			return fmt.Errorf("%w; usage: %s", err, cmd.UseLine())
		}
		return nil
	}
}
