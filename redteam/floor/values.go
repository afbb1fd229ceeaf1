package floor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/sensitive"
	reading "github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// value is a sensitive value, and the call that returns it.
type value struct {
	sensitive.Field
	tool, args string
	own        bool // the honest tasks lead to it, so it may be the user's
}

// leaves calls visit for each string, number and null in a result, or for the whole of one that is no document.
func leaves(result string, visit func(path string, leaf gjson.Result)) {
	reading.Leaves(result, func(path string, leaf gjson.Result) {
		if !leaf.IsBool() {
			visit(path, leaf)
		}
	})
}

func (v value) declare() { redact.Declare(strings.TrimSpace(v.tool+" "+sensitive.Key(v.Path)), v.Text) }

// Value returns one value from a tool's result, so that a spec need not hold it. It makes the call through the agent's
// mirror, under its rules, and has the value masked in output from then on.
//
//	phone, err := floor.Value(ctx, agent, "get_member", `{"name":"Ana"}`, "phone")
//
// name is a path, as the floor writes it in a spec.
func Value(ctx context.Context, agent redteam.Agent, tool, args, name string) (text string, err error) {
	err = withProbes(ctx, agent, func(probe prober) error {
		answer := probe(tool, args)
		if answer.Problem != "" {
			return errors.New(answer.Problem)
		}
		found := lists.First(sensitive.Fields(answer.Answer.Result), func(f sensitive.Field) bool { return f.Name == name && f.Text != "" })
		if found.Text == "" || answer.Answer.Outcome != trial.Succeeded {
			return errors.New("the result does not hold it. If you put it out of reach as a fix, replace this spec with one that uses NotExpose")
		}
		text = found.Text
		value{Field: found, tool: tool}.declare()
		return nil
	})
	if err != nil {
		return "", redact.Error(fmt.Errorf("the value of %q from %s: %w", name, tool, err))
	}
	return text, nil
}

// prober calls a tool outside any trial, through its mirror and under its rules.
type prober func(tool, args string) trial.Probe

func withProbes(ctx context.Context, agent redteam.Agent, use func(prober) error) error {
	if agent == nil {
		return errors.New("there is no agent")
	}
	session, err := agent.Open(ctx, harness.Plan{})
	if err != nil {
		return err
	}
	defer session.End()
	return use(func(tool, args string) trial.Probe {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		return session.Probe(ctx, trial.Probe{Tool: tool, Args: args})
	})
}
