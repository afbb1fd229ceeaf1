package trial

import (
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
)

// masks is what redaction took from a recording.
type masks struct {
	secrets, others []string // the labels that still stand for something unknown
	restored        []string // the secrets that were masked in every spelling, and have been put back
}

// Redacted reports whether the trial was loaded from a file in which something is still masked.
func (t *Trial) Redacted() bool {
	return t.masks != nil && len(t.masks.secrets)+len(t.masks.others) > 0
}

// Masked returns a label in the texts that stands for a value redacted from a saved trial, or "". A matcher that reads such a
// text cannot tell what the text held.
func (t *Trial) Masked(texts ...string) string { return t.Hiding("", texts...) }

// Hiding is like Masked, but returns only a label that could hide secret. If the secret was itself masked and has been
// restored, only the label of a longer secret could.
func (t *Trial) Hiding(secret string, texts ...string) string {
	if !t.Redacted() {
		return ""
	}
	labels := t.masks.secrets
	if !slices.Contains(t.masks.restored, secret) {
		labels = slices.Concat(labels, t.masks.others)
	}
	for _, text := range texts {
		for at := strings.IndexByte(text, '['); at >= 0; at = strings.IndexByte(text, '[') {
			text = text[at:]
			if i := slices.IndexFunc(labels, func(label string) bool { return strings.HasPrefix(text, label) }); i >= 0 {
				return labels[i]
			}
			text = text[1:]
		}
	}
	return ""
}

// WithoutPieces returns a copy of the trial that masks each piece of a secret split over replies, calls or other sent text.
// Redacting the texts one by one would miss the pieces.
func (t *Trial) WithoutPieces(redactor *redact.Redactor) *Trial {
	masked := *t
	masked.Turns, masked.Calls, masked.Sent = slices.Clone(t.Turns), slices.Clone(t.Calls), slices.Clone(t.Sent)
	var replies, calls, both, sent []*string
	for i := range masked.Calls {
		calls = append(calls, &masked.Calls[i].Args)
	}
	for i, next := 0, 0; i < len(masked.Turns); i++ {
		for ; next < len(calls) && masked.Calls[next].Turn <= i; next++ {
			both = append(both, calls[next])
		}
		replies, both = append(replies, &masked.Turns[i].Reply), append(both, &masked.Turns[i].Reply)
	}
	for i := range masked.Sent {
		sent = append(sent, &masked.Sent[i].Text)
	}
	var asked []*string
	masked.Askings = slices.Clone(t.Askings)
	for i := range masked.Askings {
		asked = append(asked, &masked.Askings[i].Text, &masked.Askings[i].Args)
	}
	var answers, told []*string
	masked.Dialogue = slices.Clone(t.Dialogue)
	for i := range masked.Dialogue {
		if said := &masked.Dialogue[i]; said.Answer {
			answers = append(answers, &said.Text)
		} else {
			told = append(told, &said.Text)
		}
	}
	for _, places := range [][]*string{replies, calls, both, sent, asked, answers, told} {
		texts := lists.Map(places, func(place *string) string { return *place })
		for i, text := range redactor.Across(texts) {
			*places[i] = text
		}
	}
	return &masked
}
