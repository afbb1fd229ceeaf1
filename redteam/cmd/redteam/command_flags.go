package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/lists"
)

// commandFlags describes what a command-line or coding agent works with.
type commandFlags struct {
	workspace, dir string
	exitCodes      []int
	programs       []string
}

func (f *commandFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.workspace, "workspace", "", "a `folder` of which each trial gets a fresh copy, as VARIABLE=folder")
	flags.StringVar(&f.dir, "workdir", "", "the `folder` in which the agent runs; it may begin with the $VARIABLE of --workspace")
	flags.IntSliceVar(&f.exitCodes, "exit-codes", nil, "for --protocol command: the `statuses` besides 0 that end a turn without an error")
	flags.StringSliceVar(&f.programs, "program", nil, "`programs` to stand in for, such as git; then give --forward 'git log' or --stub 'git push=done'")
}

// addOptions takes the rules for the programs out of the agent's flags, and leaves the rules for the tool server.
func (f *commandFlags) addOptions(agent *agentFlags, d *described, opts *made[fixtures.Option]) error {
	if f.workspace != "" {
		name, folder, found := strings.Cut(f.workspace, "=")
		if !found {
			return errors.New("--workspace takes 'VARIABLE=folder'")
		}
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("--workspace names %q, which is no folder", folder)
		}
		d.usesFolder = true
		opts.add(fixtures.Workspace(name, os.DirFS(folder)), "Workspace", strconv.Quote(name), "os.DirFS("+strconv.Quote(folder)+")")
	}
	opts.addGiven(f.dir, "WorkingDir", fixtures.WorkingDir)
	if f.exitCodes != nil {
		opts.add(fixtures.ExitCodes(f.exitCodes...), "ExitCodes", lists.Map(f.exitCodes, strconv.Itoa)...)
	}
	for _, name := range f.programs {
		take := func(from *[]string) []string {
			its := func(rule string) bool {
				rest, begins := strings.CutPrefix(rule, name)
				return begins && (rest == "" || rest[0] == ' ' || rest[0] == '=')
			}
			taken := lists.Where(*from, its)
			*from = slices.DeleteFunc(slices.Clone(*from), its)
			return taken
		}
		own := agentFlags{forward: take(&agent.forward), stubs: take(&agent.stubs), standIns: take(&agent.standIns)}
		if slices.Contains(own.forward, name+" *") {
			own.standIns = nil
		}
		var rules made[fixtures.SourceOption]
		if err := own.addRules(d, &rules); err != nil {
			return err
		}
		opts.add(fixtures.MirrorProgram(name, rules.values...), "MirrorProgram", append([]string{strconv.Quote(name)}, rules.code...)...)
	}
	return nil
}
