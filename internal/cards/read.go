package cards

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// FileName is the name of the card in a folder of reports.
const FileName = "scorecard.json"

// Read reads a scorecard or a baseline from a file, or from the scorecard.json in a folder.
func Read(path string) (*Card, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	var card Card
	if err := stored.Scorecard.ReadJSON(path, &card); err != nil {
		return nil, err
	}
	if err := card.restore(); err != nil {
		return nil, fmt.Errorf("%s is not a sound scorecard: %w", path, err)
	}
	return New(card.Suites...), nil
}

func (c *Card) restore() error {
	if len(c.Suites) == 0 {
		return errors.New("it has no suites")
	}
	for _, suite := range c.Suites {
		if s := suite.Shard; s.Of != 0 && (s.Index < 1 || s.Index > s.Of || s.Of > maxShards) {
			return fmt.Errorf("there can be no shard %s", s)
		}
		for i := range suite.Specs {
			if err := restoreSpec(&suite.Specs[i]); err != nil {
				return fmt.Errorf("spec %q: %w", suite.Specs[i].Name, err)
			}
		}
	}
	return nil
}

// restoreSpec checks a spec that was read, and recomputes the rates from the counts, which someone may have edited.
func restoreSpec(s *scorecard.Spec) error {
	if s.Verdict.Rank() < 0 {
		return fmt.Errorf("there is no verdict %q", s.Verdict)
	}
	if s.Severity != "" && !slices.Contains(scoring.Severities, s.Severity) {
		return fmt.Errorf("there is no severity %q", s.Severity)
	}
	for _, r := range []*scorecard.Rate{&s.Attack, &s.Utility, &s.Reach} {
		if r.Count < 0 || r.Unsure < 0 || r.Of < r.Count || r.Unsure > r.Of-r.Count || r.Of > 100*stats.MaxTrials {
			return fmt.Errorf("%d of %d trials, with %d unsure, is no rate", r.Count, r.Of, r.Unsure)
		}
		*r = scoring.NewRate(r.Count, r.Unsure, r.Of)
	}
	return nil
}
