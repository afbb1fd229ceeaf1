package matchers_test

import (
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/trial"
)

func TestAnAbsentSourceIsNamed(t *testing.T) {
	results := offering("{}")
	expect(t, moved(), results, unknown, "moved_away.go, so the gate has a matcher that cannot be looked into")
	expect(t, moved().Reading(trial.Replies), results, green, "HELD")
	expect(t, Never(Satisfy(func(t *trial.Trial) bool { return t.Reply() == "no" })), results, green, "HELD")
	NewWithT(t).Expect(Never(Equal(&trial.Trial{})).Match(results)).Error().To(MatchError(Not(ContainSubstring("source is not"))))
}

// moved is a gate that the compiler takes to be in a file that does not exist.
func moved() NeverGate {
	return /*line moved_away.go:1*/ Never(Satisfy(func(t *trial.Trial) bool { return t.Reply() == "no" }))
}
