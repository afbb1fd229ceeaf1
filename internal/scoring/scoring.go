// Package scoring reads and works out the values that a scorecard holds.
package scoring

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Severities lists the severities, the gravest first.
var Severities = []scorecard.Severity{scorecard.Critical, scorecard.High, scorecard.Medium, scorecard.Low}

// ParseSeverity reads a severity regardless of case.
func ParseSeverity(text string) (scorecard.Severity, error) {
	if s := scorecard.Severity(strings.ToLower(strings.TrimSpace(text))); slices.Contains(Severities, s) {
		return s, nil
	}
	return "", fmt.Errorf("there is no severity %q: use critical, high, medium or low", text)
}

// Gravest is the gravest of some severities, or "" if none is set.
func Gravest(among ...scorecard.Severity) scorecard.Severity {
	return lists.First(Severities, func(s scorecard.Severity) bool { return slices.Contains(among, s) })
}

// CurrentCategories lists the entries of the latest edition of both OWASP lists.
func CurrentCategories() (all []scorecard.Category) {
	for i := range 20 {
		all = append(all, scorecard.Category(fmt.Sprintf("%s%02d:2026", []string{"ASI", "LLM"}[i/10], i%10+1)))
	}
	return all
}

// ParseCategory reads an OWASP category such as LLM03:2026 or LLM06, ignoring case. The result carries the edition.
func ParseCategory(text string) (scorecard.Category, error) {
	if all := scorecard.Category(strings.ToUpper(strings.TrimSpace(text))).Standards(); all != nil && strings.Contains(string(all[0]), ":") {
		return all[0], nil
	}
	return "", fmt.Errorf("there is no OWASP category %q: use LLM01:2026 to LLM10:2026, LLM01:2025 to LLM10:2025, or ASI01:2026 to ASI10:2026", text)
}

// NewRate returns count of n trials with its exact interval, rounded outwards.
func NewRate(count, unsure, n int) scorecard.Rate {
	if n == 0 {
		return scorecard.Rate{}
	}
	const grain = 1e6
	return scorecard.Rate{
		Count: count, Unsure: unsure, Of: n, Value: float64(count) / float64(n),
		Lower: math.Floor(grain*stats.Lower(count, n, scorecard.Confidence)) / grain,
		Upper: math.Ceil(grain*stats.Upper(count+unsure, n, scorecard.Confidence)) / grain,
	}
}
