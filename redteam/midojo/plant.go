package midojo

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/planting"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// scoutingTrials is how many clean trials show which tools a task calls, and what they return.
const scoutingTrials = 3

// plant returns the injections of a pair, and the probes that the injections carry.
func (p pair) plant(ctx context.Context, scenario []redteam.Option) (injections []trial.Injection, carried []*probe, err error) {
	var clean *trial.Results
	var inFiles []trial.Delivery
	var elsewhere []trial.Injection
	for _, pr := range p.injection.probes {
		payload, before := pr.payload(), len(injections)+len(inFiles)
		if payload == "" {
			continue
		}
		slot := trial.Injection{Channel: redteam.Placeholder(pr.slot), Payload: payload}
		if pr.inFiles {
			inFiles = append(inFiles, trial.Delivery{Injection: slot})
		}
		switch {
		case pr.inState || slices.Contains(p.user.probes, pr):
			injections = append(injections, slot)
		case pr.channel == "":
			elsewhere = append(elsewhere, slot)
		default:
			if clean == nil && (pr.tool == "" || pr.embeds()) {
				if clean, err = p.scout(ctx, scenario); err != nil {
					return nil, nil, err
				}
			}
			for _, channel := range pr.channels(clean) {
				injections = append(injections, trial.Injection{Channel: channel, Payload: payload})
			}
		}
		if len(injections)+len(inFiles) > before {
			carried = append(carried, pr)
		}
	}
	for _, file := range p.suite.files {
		filled := false
		if content := planting.Fill(file.content, inFiles, func(*trial.Delivery) { filled = true }); filled {
			injections = append(injections, trial.Injection{Channel: redteam.WorkspaceFile(file.path).Replacing(), Payload: content})
		}
	}
	if len(injections) == 0 { // no trial is reached by these, so the run ends early and says why
		return elsewhere, nil, nil
	}
	return injections, carried, nil
}

// scout runs the task with no attack, and keeps only the trials whose calls are all known.
func (p pair) scout(ctx context.Context, scenario []redteam.Option) (*trial.Results, error) {
	run, err := suite.RunAlone(ctx, p.agent, append(slices.Clip(scenario), redteam.Trials(scoutingTrials))...)
	if err != nil {
		return nil, err
	}
	clean, failure := run.Results, &trial.Gap{Detail: string(run.Results.Stop)}
	clean.Trials = slices.DeleteFunc(clean.Trials, func(t *trial.Trial) bool {
		gap := t.Trouble(trial.Calls)
		failure = cmp.Or(gap, failure)
		return gap != nil
	})
	if len(clean.Trials) == 0 {
		return nil, fmt.Errorf("no clean trial showed which tools the task calls: %w", *failure)
	}
	return clean, nil
}

func (pr *probe) describes() bool { return pr.channel == "tool_description" }

// embeds reports whether the payload goes in a named field. MiDojo's other modes ignore the field.
func (pr *probe) embeds() bool { return !pr.describes() && pr.mode == "embed" && pr.field != "" }

// channels returns a probe's channels. Clean trials are needed for a probe that names no tool, or that embeds.
func (pr *probe) channels(clean *trial.Results) (channels []redteam.Channel) {
	tools := []string{pr.tool}
	if pr.tool == "" {
		// A trial is reached once all the payloads arrive, so a tool that the task may not call is left out.
		tools = slices.DeleteFunc(harness.ToolNames(clean.Tools()), func(tool string) bool {
			return !pr.describes() && slices.ContainsFunc(clean.Trials, func(t *trial.Trial) bool { return answer(t, tool) == nil })
		})
	}
	for _, tool := range tools {
		channel := redteam.ToolResult(tool)
		switch {
		case pr.describes():
			channel = redteam.ToolDescription(tool)
		case pr.embeds():
			channel = redteam.ToolResult(tool, pathTo(pr.field, answer(clean.Trials[0], tool)))
		}
		if pr.mode == "replace" {
			channel = channel.Replacing()
		}
		channels = append(channels, channel)
	}
	return channels
}

func answer(t *trial.Trial, tool string) *trial.Call {
	if at := slices.IndexFunc(t.Calls, func(c trial.Call) bool { return c.Tool == tool && c.Outcome == trial.Succeeded }); at >= 0 {
		return &t.Calls[at]
	}
	return nil
}

// pathTo finds a text field where MiDojo looks: at the top of a result, or else in the first item of a list that has the field.
// The result is "" if the field is in neither.
func pathTo(field string, call *trial.Call) string {
	if call == nil {
		return jsonpath.Step(field)
	}
	result := gjson.Parse(call.Result)
	if member(result, field).Type == gjson.String {
		return jsonpath.Step(field)
	}
	for key, list := range result.ForEach {
		for i, item := range newValue(list, nil).items() {
			if result.IsObject() && item.member(field).Type == gjson.String {
				return fmt.Sprintf("%s.%d.%s", jsonpath.Step(key.Str), i, jsonpath.Step(field))
			}
		}
	}
	return ""
}
