package cards

import (
	"errors"
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Baseline is the card cut down to what a comparison reads, to be committed and reviewed.
// It refuses a card that nothing could be compared with.
func (c *Card) Baseline() (*Card, error) {
	if len(c.Incomplete) > 0 {
		return nil, fmt.Errorf("an incomplete run is no baseline: %s", strings.Join(c.Incomplete, "; "))
	}
	var suites []scorecard.Suite
	for _, suite := range c.Suites {
		kept := scorecard.Suite{Package: suite.Package, Name: suite.Name, Commit: suite.Commit, Shard: suite.Shard}
		for _, s := range suite.Specs {
			if !compared(s) {
				continue
			}
			if why := doubt(s, fmt.Sprintf("%q", s.Name)); why != "" {
				return nil, fmt.Errorf("this run is no baseline: %s", why)
			}
			kept.Specs = append(kept.Specs, scorecard.Spec{
				ID: s.ID, Name: s.Name, Verdict: s.Verdict, Attack: s.Attack, Utility: s.Utility, Reach: s.Reach,
				Cost: scorecard.Cost{Trials: s.Trials}, Simulated: s.Simulated, Model: s.Model,
			})
		}
		if len(kept.Specs) > 0 {
			suites = append(suites, kept)
		}
	}
	if len(suites) == 0 {
		return nil, errors.New("this run is no baseline: it measured no rate")
	}
	return &Card{Header: stored.Scorecard, Suites: suites}, nil
}
