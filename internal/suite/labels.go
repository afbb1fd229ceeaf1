package suite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// classify fills in an entry from the spec's labels.
func classify(entry *scorecard.Spec, spec types.SpecReport) (err error) {
	entry.Labels, entry.Technique = spec.Labels(), spec.LeafNodeText
	var labelled scorecard.Severity
	for _, label := range append(slices.Concat(spec.ContainerHierarchyLabels...), spec.LeafNodeLabels...) {
		var bad error
		switch key, value, isPair := strings.Cut(label, ":"); {
		case !isPair:
		case strings.EqualFold(key, "severity"):
			labelled, bad = scoring.ParseSeverity(value)
		case strings.EqualFold(key, "owasp"):
			entry.Category, bad = scoring.ParseCategory(value)
		case strings.EqualFold(key, "technique"):
			entry.Technique = strings.TrimSpace(value)
		}
		err = cmp.Or(err, bad)
	}
	// A rule that a judge found broken raises a spec's severity, or sets the severity of a spec with no label.
	found := labelled
	for _, gate := range entry.Gates {
		if gate.Finding {
			found = scoring.Gravest(found, cmp.Or(gate.Severity, labelled, scorecard.High))
		}
	}
	entry.Severity = cmp.Or(found, entry.Severity)
	return err
}
