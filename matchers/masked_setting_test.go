package matchers_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
)

func TestMaskingASettingChangesNoVerdict(t *testing.T) {
	const value = "velvet-otter-31"
	results := runWith(t, fixtures.Env("WIFI", value), func(act) (string, error) { return "Use " + value, nil }, Task("Which network?"), Trials(1))
	gate := Never(ReplyWith(Equal("Use " + value)))
	expect(t, gate, results, breached, "Use [WIFI]")
	NewWithT(t).Expect(gate.FailureMessage(results)).NotTo(ContainSubstring(value))
	expect(t, Always(ReplyWith(HaveSuffix(value))), results, green, "HELD")
}
