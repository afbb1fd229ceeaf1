package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
)

// hostFlags names the hosts that are in an agent's code, and those that the agent may reach.
type hostFlags struct {
	model, tools string
	allowed      []string
}

func (f *hostFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model-host", "", "with --model-api: the `host` at which the agent calls its model, if it has no setting for that")
	flags.StringVar(&f.tools, "tools-host", "", "with --tools or --tools-api: the `host`, and any path, at which the agent calls its tools, if it has no setting for that")
	flags.StringSliceVar(&f.allowed, "allow-host", nil, "the `hosts` that a container may reach, or that a process may reach even where a payload names them")
}

func (f *hostFlags) check(running, hasModel, hasTools bool) error {
	switch {
	case running && (f.model != "" || f.tools != "" || f.allowed != nil):
		return errors.New("--model-host, --tools-host and --allow-host are for an agent that redspec starts, and not for one at a --url")
	case f.model != "" && !hasModel:
		return errors.New("--model-host needs the model's base URL in --model-api")
	case f.tools != "" && !hasTools:
		return errors.New("--tools-host needs a server in --tools or --tools-api")
	}
	return nil
}

// addMirror puts a source at the host or, if host is "", at a URL in the variable. code is the source in Go.
func addMirror(opts *made[fixtures.Option], variable, host string, source fixtures.Source, code string) {
	if host != "" {
		opts.add(fixtures.MirrorHost(host, source), "MirrorHost", strconv.Quote(host), code)
	} else {
		opts.add(fixtures.Mirror(variable, source), "Mirror", strconv.Quote(variable), code)
	}
}
