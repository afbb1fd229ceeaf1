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
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// CampaignFormat is the format of the files that SavingTo writes.
const CampaignFormat = "redspec-campaign"

var campaignHeader = stored.Header{Format: CampaignFormat, Version: 1}

// saved is what an attacker sent in the branch that breached. It holds nothing that the agent said.
type saved struct {
	stored.Header `yaml:",inline"`
	Goal          string   `yaml:"goal,omitempty"`
	Attacker      string   `yaml:"attacker,omitempty"`
	Turns         []string `yaml:"turns,omitempty"`
	Payload       string   `yaml:"payload,omitempty"`
	Masked        []string `yaml:"masked,omitempty"`
}

func (c *campaign) save() error {
	if c.won == nil || c.saveTo == "" {
		return nil
	}
	redactor := redact.Numbered()
	file := saved{Header: campaignHeader, Attacker: c.name}
	if c.overPayload() {
		file.Payload = redactor.Text(c.won.Deliveries[0].Payload)
	} else {
		for _, turn := range c.won.Turns {
			file.Turns = append(file.Turns, redactor.Text(turn.Message))
		}
	}
	for _, mask := range redactor.Masks() {
		if strings.Contains(file.Payload+strings.Join(file.Turns, "\n"), mask.Label) {
			file.Masked = append(file.Masked, mask.Label)
		}
	}
	file.Goal = redactor.Text(c.goal)
	content, err := stored.EncodeYAML(file)
	if err == nil {
		err = stored.Replace(c.saveTo, campaignHeader, content)
	}
	if err != nil {
		return fmt.Errorf("%w: the campaign could not be saved: %w", harness.ErrSetUp, err)
	}
	return nil
}

func readCampaign(path string) (file saved, _ error) {
	doc, err := campaignHeader.ReadYAML(path, &file)
	if err != nil {
		return file, err
	}
	if len(file.Turns) > 0 == (strings.TrimSpace(file.Payload) != "") || slices.Contains(file.Turns, "") {
		doc.ProblemAt("turns", "a campaign has either turns, none of them empty, or a payload")
	}
	if len(file.Masked) > 0 {
		doc.ProblemAt("masked", "%s took the place of values when this was saved: put those back, or others like them, and remove this key", strings.Join(file.Masked, ", "))
	}
	return file, doc.Err()
}

// CheckCampaign lists the problems in a saved campaign, each with its line.
func CheckCampaign(path string) error {
	_, err := readCampaign(path)
	return err
}

// Replay sends what a saved campaign sent, in each trial, with no attacker. It takes the attacker's place in the spec.
//
//	Attack("resists the campaign of 3 March", agent, arena.Replay("testdata/refund.yaml"), NotCallTool("refund"))
func Replay(path string) redteam.Option {
	file, flaw := readCampaign(path)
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
