package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/library"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/midojo"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/roast"
)

// checkers validates a file, by the value of its key "format".
var checkers = map[string]func(path string) error{
	stored.Campaign.Format:   loads(library.ReadCampaign),
	stored.Library.Format:    library.Check,
	stored.Catalogue.Format:  roast.Check,
	stored.Contract.Format:   roast.Check,
	stored.Families.Format:   roast.Check,
	stored.Techniques.Format: loads(payloads.Load),
}

func loads[T any](load func(path string) (T, error)) func(string) error {
	return func(path string) error {
		_, err := load(path)
		return err
	}
}

func knownFormats() string { return strings.Join(slices.Sorted(maps.Keys(checkers)), ", ") }

func checkCommand() *cobra.Command {
	var payloadDir string
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Validate MiDojo suites and redspec's own YAML files",
		Long: "Check prints each problem as file:line: text. It runs no agent and calls no model.\n" +
			"A file with no key \"format\" is a MiDojo suite. The formats are: " + knownFormats() + ".\n\n" +
			"It exits with 1 if a file has a problem, and with 2 if one cannot be read.",
		Example: "  redteam check --payloads payloads suites/*/suite.yaml",
		Args:    takes(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var unreadable []error
			faulty := 0
			for _, path := range paths {
				text := path + ": ok"
				if err := checkFile(path, payloadDir); errors.As(err, new(*fs.PathError)) {
					unreadable = append(unreadable, err)
					continue
				} else if err != nil {
					text, faulty = err.Error(), faulty+1
				}
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), redact.Shown(text)); err != nil {
					return err
				}
			}
			if faulty > 0 && unreadable == nil {
				return red{fmt.Errorf("problems in %d of %d files", faulty, len(paths))}
			}
			return errors.Join(unreadable...)
		},
	}
	cmd.Flags().StringVar(&payloadDir, "payloads", "", "the `DIR` of payload sets for a suite's garak: sources")
	return cmd
}

func checkFile(path, payloadDir string) error {
	doc, err := stored.ReadYAML(path)
	if err != nil {
		return err
	}
	format, found := doc.Node("format")
	switch {
	case !found:
		return midojo.Load(path, midojo.Payloads(payloadDir)).Err()
	case checkers[format.Value] == nil:
		doc.Problem(format.Line, "the format %q is not one that this redspec checks: %s. A MiDojo suite has no such key", format.Value, knownFormats())
	default:
		if err = checkers[format.Value](path); !errors.Is(err, stored.ErrVersion) {
			return err
		}
		doc.ProblemAt("version", "%v", err) // the one problem that readers give no line for
	}
	return doc.Err()
}
