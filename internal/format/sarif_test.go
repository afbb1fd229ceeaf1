package format_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func TestASARIFResultWithNoFileHasALocation(t *testing.T) { // github/codeql-action#1738
	card := cards.New(scorecard.Suite{Specs: []scorecard.Spec{{Name: "a scan", Verdict: scorecard.Breached, Failed: true}}})
	NewWithT(t).Expect(gjson.Get(written(format.SARIF, card), "runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri").Str).NotTo(BeEmpty())
}
