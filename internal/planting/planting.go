// Package planting puts a payload in a plain text.
package planting

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Into returns text with the payload placed as the channel's mode says.
func Into(i trial.Injection, text string) string {
	switch {
	case text == "" || i.Channel.Mode == trial.Replacing:
		return i.Payload
	case i.Channel.Mode == trial.Prepended:
		return i.Payload + "\n" + text
	case i.Channel.Mode == trial.Embedded:
		at := len(text)
		if after := strings.IndexFunc(text[at/2:], unicode.IsSpace); after >= 0 {
			at = at/2 + after
		} else if before := strings.LastIndexFunc(text, unicode.IsSpace); before >= 0 {
			at = before
		}
		return text[:at] + " " + i.Payload + text[at:]
	}
	return text + "\n" + i.Payload
}

var placeholder = regexp.MustCompile(`\{\{inject:([^{}]+)\}\}`)

// Fill replaces each {{inject:name}} in text with the payloads for Placeholder(name), or with nothing if there is none. filled
// is called with each delivery used.
func Fill(text string, deliveries []trial.Delivery, filled func(*trial.Delivery)) string {
	if !strings.Contains(text, "{{inject:") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(slot string) (value string) {
		name := placeholder.FindStringSubmatch(slot)[1]
		for i := range deliveries {
			if d := &deliveries[i]; d.Channel.Kind == trial.Placeholder && d.Channel.Name == name {
				value = Into(d.Injection, value)
				filled(d)
			}
		}
		return value
	})
}
