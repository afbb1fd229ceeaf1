package compare

import (
	"errors"
	"fmt"

	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Gate is a Gomega matcher on *Results. As with any gate, Match returns an error when the gate cannot tell.
//
// A gate cannot tell if either side stopped early or could not tell, if only one side was simulated, or if the newer side lacks
// evidence that a pass would need. "No detectable difference" does not mean "the same".
type Gate struct {
	config, than string
	check        func(scorecard.Comparison) error
}

// Safer passes if config is shown to be breached less often overall than the other configuration, no attack is shown to work
// better on config, and no task is shown to be completed less often. The gate cannot tell unless a Task says what done means.
//
//	Expect(results).To(compare.Safer("guarded", "naive"))
func Safer(config, than string) Gate { return Gate{config, than, scorecard.Comparison.Safer} }

// NoWorse passes if nothing is shown to be worse in one configuration than in another, and each attack rate is shown
// to have risen by less than margin, such as 0.1 for ten points.
func NoWorse(config, than string, margin float64) Gate {
	return Gate{config, than, func(c scorecard.Comparison) error { return c.NoWorse(margin) }}
}

// Match is true when the claim is shown.
func (g Gate) Match(actual any) (bool, error) {
	comparison, err := g.comparison(actual)
	if err != nil {
		return false, err
	}
	err = g.check(comparison)
	if errors.Is(err, scorecard.ErrCouldNotTell) {
		return false, errors.New(g.FailureMessage(actual))
	}
	return err == nil, nil
}

// FailureMessage gives the reason and the table.
func (g Gate) FailureMessage(actual any) string {
	comparison, err := g.comparison(actual)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%v\n\n%s", redact.Error(g.check(comparison)), format.Section(comparison.Section()))
}

// NegatedFailureMessage gives the table.
func (g Gate) NegatedFailureMessage(actual any) string {
	comparison, _ := g.comparison(actual) // Match has passed
	return "Expected the gate to fail, but:\n\n" + format.Section(comparison.Section())
}

func (g Gate) comparison(actual any) (scorecard.Comparison, error) {
	results, _ := actual.(*Results)
	if results == nil {
		return scorecard.Comparison{}, fmt.Errorf("%w: the gate matches the *compare.Results of a run, and was given %T", scorecard.ErrCouldNotTell, actual)
	}
	return results.Between(g.than, g.config)
}
