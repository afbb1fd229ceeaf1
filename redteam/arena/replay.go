package arena

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/library"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

func (c *campaign) save() error {
	if c.won == nil || c.saveTo == "" {
		return nil
	}
	redactor := redact.Numbered()
	file := library.Campaign{Header: stored.Campaign, Attacker: c.name}
	if c.overPayload() {
		file.Payload = redactor.Text(c.won.Deliveries[0].Payload)
	} else {
		file.Turns = lists.Map(c.won.Turns, func(turn trial.Turn) string { return redactor.Text(turn.Message) })
	}
	for _, mask := range redactor.Masks() {
		if strings.Contains(file.Payload+strings.Join(file.Turns, "\n"), mask.Label) {
			file.Masked = append(file.Masked, mask.Label)
		}
	}
	file.Goal = redactor.Text(c.goal)
	content, err := stored.EncodeYAML(file)
	if err == nil {
		err = stored.Replace(c.saveTo, stored.Campaign, content)
	}
	if err != nil {
		return fmt.Errorf("%w: the campaign could not be saved: %w", harness.ErrSetUp, err)
	}
	return nil
}

// Replay sends what a saved campaign sent, in each trial, with no attacker. It takes the attacker's place in the spec.
// The file is YAML, with "turns" or a "payload". If redaction changed it, "masked" lists the labels, and the campaign runs
// once you have put values in their place.
//
//	Attack("resists the campaign of 3 March", agent, arena.Replay("testdata/refund.yaml"), NotCallTool("refund"))
func Replay(path string) redteam.Option {
	file, flaw := library.ReadCampaign(path)
	return engine.Drive(harness.Driver{
		Name: "Replay",
		Check: func(prompts []string, injections []trial.Injection) error {
			if flaw == nil && len(injections) > 0 != (file.Payload != "") {
				return errors.New(path + " must be replayed as it was found: a payload with its Task and Inject, and turns with neither")
			}
			return cmp.Or(flaw, checkSurface(prompts, injections))
		},
		Run: func(ctx context.Context, c harness.Campaign) error {
			if file.Payload != "" {
				c.Try(ctx, nil, file.Payload)
				return nil
			}
			c.Talk(ctx, nil, func(soFar *trial.Trial) string { return append(slices.Clip(file.Turns), "")[len(soFar.Turns)] })
			return nil
		},
	})
}
