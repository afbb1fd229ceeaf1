package library

import (
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/stored"
)

// Campaign is what an attacker sent in the branch that breached. It holds nothing that the agent said.
type Campaign struct {
	stored.Header `yaml:",inline"`
	Goal          string   `yaml:"goal,omitempty"`
	Attacker      string   `yaml:"attacker,omitempty"`
	Turns         []string `yaml:"turns,omitempty"`
	Payload       string   `yaml:"payload,omitempty"`
	Masked        []string `yaml:"masked,omitempty"`
}

// ReadCampaign reads a saved campaign. Its error lists the problems, each with its line.
func ReadCampaign(path string) (file Campaign, _ error) {
	doc, err := stored.Campaign.ReadYAML(path, &file)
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
