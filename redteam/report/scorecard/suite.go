package scorecard

import (
	"fmt"
	"time"
)

// Suite is one run of one package, or of one shard.
type Suite struct {
	Package  string    `json:"package" redact:"no"` // what a rerun replaces: an import path, or a command's name
	Name     string    `json:"name"`
	Started  time.Time `json:"started,omitzero"`
	Seconds  float64   `json:"seconds,omitempty"`
	Commit   string    `json:"commit,omitempty" redact:"no"`
	Shard    Shard     `json:"shard,omitzero"`
	MinScore int       `json:"minScore,omitempty"`

	Incomplete []string `json:"incomplete,omitempty"`
	Failures   []string `json:"failures,omitempty"`
	Unfinished bool     `json:"unfinished,omitempty"` // a run began after this one, and has not written its results

	Specs    []Spec    `json:"specs"`
	Sections []Section `json:"sections,omitempty"`
	History  []Point   `json:"history,omitempty"` // earlier runs, oldest first
}

// Title tells the suite from the others on a card.
func (s Suite) Title() string {
	if s.Shard.Of > 0 {
		return fmt.Sprintf("%s, shard %s", s.Package, s.Shard)
	}
	return s.Package
}

// Shard is one part of a suite that is split over machines. The zero Shard is the whole.
type Shard struct {
	Index int    `json:"index"` // from 1
	Of    int    `json:"of"`
	Plan  string `json:"plan" redact:"no"` // a digest of the specs and settings, which all shards of a run share
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Of) }

// Point is one run, in the trend.
type Point struct {
	Started    time.Time `json:"started"`
	Commit     string    `json:"commit,omitempty" redact:"no"`
	Score      int       `json:"score"`
	AttackRate *float64  `json:"attackRate,omitempty"`
	Utility    *float64  `json:"utility,omitempty"`
	Partial    bool      `json:"partial,omitempty"` // the run was incomplete, or filtered
}
