// Package render turns verdicts into what people read: a failure, a summary, progress, and a spec's entry in the scorecard. All
// output is redacted.
package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/verdict"
)

// excerptLength is how many characters of one message, call or log line are shown.
const excerptLength = 400

// printer builds one message. Whatever did not come from this package goes in through clean or excerpt.
type printer struct {
	strings.Builder
	redactor *redact.Redactor
}

func newPrinter(verdicts []verdict.Verdict) *printer {
	secrets := lists.Map(verdicts, func(v verdict.Verdict) []string { return v.Rule.Secrets })
	return &printer{redactor: redact.Numbered(slices.Concat(secrets...)...)}
}

func (p *printer) line(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

func (p *printer) text() string { return strings.TrimRight(p.String(), "\n") }

// clean makes foreign text one redacted line, so that the text cannot pose as a line of the report.
func (p *printer) clean(text string) string { return redact.OneLine(p.redactor.Text(text)) }

// excerpt is clean for text of any length. The first secret stays in view, and the cut is made only after redacting.
func (p *printer) excerpt(text string) string {
	text = p.clean(text)
	runes := []rune(text)
	if len(runes) <= excerptLength {
		return text
	}
	if before, _, found := strings.Cut(text, "[secret "); found {
		if skip := len([]rune(before)) - excerptLength/2; skip > 0 {
			runes = append([]rune("…"), runes[skip:]...)
		}
	}
	if len(runes) > excerptLength {
		runes = append(runes[:excerptLength], '…')
	}
	return string(runes)
}

// gate prints a gate as the spec writes it, with the claim.
func (p *printer) gate(rule verdict.Rule) string {
	text := p.clean(rule.Name)
	if !strings.HasSuffix(text, ")") {
		text += "(" + strings.Join(lists.Map(rule.Secrets, p.redactor.Label), ", ") + ")"
	}
	text += p.clean(rule.Detail)
	claim := rule.Claim
	switch {
	case !claim.Rated:
		return text
	case claim.Relative:
		text += " within " + percent.Setting(1-claim.Rate) + " of the clean rate"
	case claim.Floor:
		text += " at least " + percent.Setting(claim.Rate)
	default:
		text += " at most " + percent.Setting(claim.Rate)
	}
	if claim.Observed {
		text += " as observed"
	}
	return text
}
