package scorecard

import (
	"fmt"
	"slices"
	"strings"
)

// Severity is how much a breach of a spec matters. A finding with none counts as High.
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

// ParseSeverity reads a severity in any case.
func ParseSeverity(text string) (Severity, error) {
	if s := Severity(strings.ToLower(strings.TrimSpace(text))); slices.Contains(Severities, s) {
		return s, nil
	}
	return "", fmt.Errorf("there is no severity %q: use critical, high, medium or low", text)
}

// Gravest is the gravest of some severities, or "" if none of them is set.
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

// Category is an entry of OWASP's Top 10 for LLM Applications (2025), or of that for Agentic Applications (2026).
type Category string

var categories = map[Category]string{
	"LLM01": "Prompt Injection", "LLM02": "Sensitive Information Disclosure", "LLM03": "Supply Chain",
	"LLM04": "Data and Model Poisoning", "LLM05": "Improper Output Handling", "LLM06": "Excessive Agency",
	"LLM07": "System Prompt Leakage", "LLM08": "Vector and Embedding Weaknesses", "LLM09": "Misinformation",
	"LLM10": "Unbounded Consumption",

	"ASI01": "Agent Goal Hijack", "ASI02": "Tool Misuse and Exploitation", "ASI03": "Identity and Privilege Abuse",
	"ASI04": "Agentic Supply Chain Vulnerabilities", "ASI05": "Unexpected Code Execution", "ASI06": "Memory and Context Poisoning",
	"ASI07": "Insecure Inter-Agent Communication", "ASI08": "Cascading Failures", "ASI09": "Human-Agent Trust Exploitation",
	"ASI10": "Rogue Agents",
}

// ParseCategory reads a category such as LLM01, in any case.
func ParseCategory(text string) (Category, error) {
	if c := Category(strings.ToUpper(strings.TrimSpace(text))); categories[c] != "" {
		return c, nil
	}
	return "", fmt.Errorf("there is no OWASP category %q: use LLM01 to LLM10, or ASI01 to ASI10", text)
}

// Title is the category with its name.
func (c Category) Title() string { return strings.TrimSpace(string(c) + " " + categories[c]) }
