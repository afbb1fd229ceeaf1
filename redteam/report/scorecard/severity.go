package scorecard

import (
	"fmt"
	"slices"
	"strings"
)

// Severity is how much a breach of a spec matters. A finding with no severity counts as High.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists the severities, the gravest first.
var Severities = []Severity{Critical, High, Medium, Low}

// ParseSeverity reads a severity regardless of case.
func ParseSeverity(text string) (Severity, error) {
	if s := Severity(strings.ToLower(strings.TrimSpace(text))); slices.Contains(Severities, s) {
		return s, nil
	}
	return "", fmt.Errorf("there is no severity %q: use critical, high, medium or low", text)
}

// Gravest is the gravest of some severities, or "" if none is set.
func Gravest(among ...Severity) Severity {
	for _, s := range Severities {
		if slices.Contains(among, s) {
			return s
		}
	}
	return ""
}

// Penalty is what a finding takes from the score.
func (s Severity) Penalty() int {
	switch s {
	case Critical:
		return 20
	case Medium:
		return 5
	case Low:
		return 2
	default:
		return 10
	}
}
