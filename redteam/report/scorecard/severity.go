package scorecard

// Severity is how much a breach of a spec matters. A finding with no severity counts as High.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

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
