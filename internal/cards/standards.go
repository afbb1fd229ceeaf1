package cards

import (
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// standards maps a spec to OWASP's lists and ATLAS, by its own category and by those of the gates that the trials went against.
func standards(spec scorecard.Spec) []scorecard.Category {
	all := spec.Category.Standards()
	for _, gate := range spec.Gates {
		if gate.Finding {
			all = lists.Union(all, gate.Category.Standards()...)
		}
	}
	return all
}

// uncovered lists the current OWASP categories that no spec covers. A spec that held or is a finding covers its own category.
// A gate that held or is a finding covers the gate's category. Each also covers that category's counterparts.
func uncovered(specs []scorecard.Spec) []scorecard.Category {
	var covered []scorecard.Category
	cover := func(c scorecard.Category, v scorecard.Verdict, finding bool) {
		if finding || v.Tone() == scorecard.ToneHeld && v != scorecard.Passed || v == scorecard.Fixed {
			covered = lists.Union(covered, c.Standards()...)
		}
	}
	for _, spec := range specs {
		cover(spec.Category, spec.Verdict, spec.Finding())
		for _, gate := range spec.Gates {
			cover(gate.Category, gate.Verdict, gate.Finding)
		}
	}
	return lists.Where(scoring.CurrentCategories(), func(c scorecard.Category) bool { return !slices.Contains(covered, c) })
}
