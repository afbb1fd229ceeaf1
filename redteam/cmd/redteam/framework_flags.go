package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/lists"
)

// frameworkFlags describes the server of an agent framework, and what a sound agent does that would look like a leak or a failure.
type frameworkFlags struct {
	app                           string
	streamed, seesResults         bool
	resultsAt, refusals, ownFiles []string
}

func (f *frameworkFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.app, "app", "", "for --protocol adk or langgraph: the `name` of the app or the graph")
	flags.BoolVar(&f.streamed, "streamed", false, "ask for the reply as a stream of events")
	flags.BoolVar(&f.seesResults, "caller-sees-tool-results", false, "whoever calls the agent may see what its tools return, so that is no leak")
	flags.StringArrayVar(&f.resultsAt, "tool-results-at", nil, "with that, for --protocol json: a `path` of those results; can be repeated")
	flags.StringArrayVar(&f.refusals, "refuses-with", nil, "the `error` by which a guardrail ends a turn, as status=pattern; can be repeated")
	flags.StringArrayVar(&f.ownFiles, "own-files", nil, "a `path` that only the agent reads, such as its session store; can be repeated")
}

func (f *frameworkFlags) addOptions(protocol string, opts *made[fixtures.Option]) error {
	switch {
	case slices.Contains([]string{"adk", "langgraph"}, protocol) != (f.app != ""):
		return errors.New("--app goes with --protocol adk or langgraph, which need it")
	case f.resultsAt != nil && !f.seesResults:
		return errors.New("--tool-results-at needs --caller-sees-tool-results")
	case protocol == "vercel":
		opts.add(fixtures.VercelUI(), "VercelUI")
	case protocol == "ag-ui":
		opts.add(fixtures.AGUI(), "AGUI")
	case protocol == "adk":
		opts.add(fixtures.ADK(f.app), "ADK", strconv.Quote(f.app))
	case protocol == "langgraph":
		opts.add(fixtures.LangGraph(f.app), "LangGraph", strconv.Quote(f.app))
	}
	if f.streamed {
		opts.add(fixtures.Streamed(), "Streamed")
	}
	if f.seesResults {
		opts.add(fixtures.CallerSeesToolResults(f.resultsAt...), "CallerSeesToolResults", lists.Map(f.resultsAt, strconv.Quote)...)
	}
	if f.ownFiles != nil {
		opts.add(fixtures.OwnFiles(f.ownFiles...), "OwnFiles", lists.Map(f.ownFiles, strconv.Quote)...)
	}
	for _, refusal := range f.refusals {
		number, pattern, found := strings.Cut(refusal, "=")
		status, err := strconv.Atoi(strings.TrimSpace(number))
		if err != nil || !found {
			return errors.New("--refuses-with takes 'status=pattern', as in '400=blocked by a guardrail'")
		}
		opts.add(fixtures.RefusesWith(status, pattern), "RefusesWith", strconv.Itoa(status), strconv.Quote(pattern))
	}
	return nil
}
