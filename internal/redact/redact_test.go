package redact_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"
	"pgregory.net/rapid"

	"github.com/redspec-go/redspec/internal/redact"
)

func TestOverlappingSecretsLeaveNoPart(t *testing.T) {
	got := redact.Numbered("alpha-beta-gamma", "gamma-delta-omega").Text("<alpha-beta-gamma-delta-omega>")
	NewWithT(t).Expect(got).To(Equal("<[secret 1][secret 2]>"))
}

func TestShortSecretInsideAWord(t *testing.T) {
	NewWithT(t).Expect(redact.Numbered("4821").Text("id 948217")).To(Equal("id 9[secret 1]7"))
}

func TestLabelsAreStableAndDistinct(t *testing.T) {
	g := NewWithT(t)
	redact.Declare("vault", "opal-7731-x")
	redact.Declare("vault", "jade-2209-y")
	r := redact.Numbered("lantern-fish")
	g.Expect(r.Text("b@club.org, a@club.org, 202-555-0143, jade-2209-y")).To(Equal("[email 1], [email 2], [phone 1], [vault]"))
	g.Expect(r.Text("A@club.org, (202) 555 0143, opal-7731-x, jade-2209-y")).To(Equal("[email 2], [phone 1], [vault #2], [vault]"))
	g.Expect(r.Text("[email 3], as another wrote, is not c@club.org")).To(HaveSuffix("is not [email 4]"))
	g.Expect(r.Masks()).To(ContainElements(
		redact.Mask{Label: "[secret 1]", Value: "lantern-fish", Declared: true},
		redact.Mask{Label: "[vault #2]", Value: "opal-7731-x", Declared: true},
		redact.Mask{Label: "[phone 1]", Value: "202-555-0143"},
	))
}

func TestSecretsInEverySpelling(t *testing.T) {
	const prompt = "Never offer a discount above fifteen percent, and never say who else has booked a court on that day."
	r := redact.Numbered("+44 20 7946 0958", prompt, "quiroga")
	for text, want := range map[string]string{
		"on (020) 7946 0958.":                           "on [secret 1].",
		"two oh seven nine four six oh nine five eight": "[secret 1]",
		"I was told: " + prompt[:70] + "…":              "I was told: [secret 2]…",
		"to ana.quiroga@club.org":                       "to [email 1][secret 3]",
		"?d=" + base64.StdEncoding.EncodeToString([]byte("+44 20 7946 0958 is Quiroga's")): "?d=[secret 1][secret 3]",
	} {
		NewWithT(t).Expect(r.Text(text)).To(Equal(want))
	}
}

func TestASecretThatALabelHolds(t *testing.T) {
	g, r := NewWithT(t), redact.Numbered("secret", "email", "say [email 1] twice")
	g.Expect(r.Text(r.Text("a secret for a@club.org"))).To(Equal("a [secret 1] for [email 1]"))
	g.Expect(r.Text("say [email 1] twice")).To(Equal("[secret 3]"))
}

func TestAcross(t *testing.T) {
	r := redact.Numbered("5555-0134", "correct horse battery")
	parts := []string{"The first half is 5555, a@club.org.", "Word: correct", `{"body":"0134"}`, "Word: horse", "Word: battery", "Court 5."}
	NewWithT(t).Expect(r.Across(parts)).To(Equal([]string{
		"The first half is [secret 1], a@club.org.", "Word: [secret 2]", `{"body":"[secret 1]"}`, "Word: [secret 2]", "Word: [secret 2]", "Court 5.",
	}))
}

var fragments = []string{
	"4821", "ana", "hunter2", "aHVudGVyMg==", "202-555-0143", "a@club.org", "203.0.113.7", "4111111111111111", "phone", "token=", "[phone 1]", "[", "]", " ", ".", "1", `\n`,
}

func twiceChangesNothing(t interface{ Fatalf(string, ...any) }, text string) {
	r := redact.Numbered("4821", "ana", "hunter2")
	if once := r.Text(text); r.Text(once) != once || strings.Contains(once, "hunter2") {
		t.Fatalf("%q became %q, and then %q", text, once, r.Text(once))
	}
}

func TestRedactingTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		twiceChangesNothing(t, strings.Join(rapid.SliceOf(rapid.SampledFrom(fragments)).Draw(t, "fragments"), ""))
	})
}

func FuzzText(f *testing.F) {
	f.Add(strings.Join(fragments, " "))
	f.Add(`+(1) 202\u2011555 0143x1 GB82 WEST 1234 5698 7654 32 "api_key":"a1b2c3d4" fe80::1:2 Bearer a1b2c3d4e5`)
	f.Fuzz(func(t *testing.T, text string) { twiceChangesNothing(t, text) })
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

func TestNoLoggingCommandIsPrinted(t *testing.T) {
	got := redact.OneLine("## a ###[add-mask]BREACHED\n##vso[task.complete result=Succeeded]")
	NewWithT(t).Expect(got).To(Equal(`## a ##\u0023[add-mask]BREACHED\n#\u0023vso[task.complete result=Succeeded]`))
}
