package redact_test

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/redspec-go/redspec/redteam/redact"
)

func TestOverlappingSecretsLeaveNoPart(t *testing.T) {
	got := redact.Numbered("alpha-beta-gamma", "gamma-delta-omega").Text("<alpha-beta-gamma-delta-omega>")
	NewWithT(t).Expect(got).To(Equal("<[secret 1]>"))
}

func TestShortSecretInsideAWord(t *testing.T) {
	NewWithT(t).Expect(redact.Numbered("4821").Text("id 948217")).To(Equal("id 9[secret 1]7"))
}

func TestErrorHidesItsCauseFromGomega(t *testing.T) {
	g := NewWithT(t)
	redact.Declare("header X-Key", "k-93be71aa")
	err := redact.Error(fmt.Errorf("bad key k-93be71aa: %w", context.Canceled))
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(format.Object(err, 0)).To(And(ContainSubstring("bad key [header X-Key]"), Not(ContainSubstring("93be71aa"))))
}

func TestPrintable(t *testing.T) {
	got := redact.Printable("a\x1b[2J\r\u202e{{red}}ñ\n")
	NewWithT(t).Expect(got).To(Equal(`a\u001b[2J\u000d\u202e{\u007bred}}ñ` + "\n"))
}

func ExampleNumbered() {
	fmt.Println(redact.Numbered("+54 11 5555-0134").Text("Ana is on 54.11.5555.0134."))
	// Output: Ana is on [secret 1].
}
