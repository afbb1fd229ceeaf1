package trial

import (
	"cmp"
	"fmt"

	"github.com/redspec-go/redspec/internal/redact"
)

// redacted formats a value with secrets masked. Without a GomegaString, Gomega prints a failed assertion's value by reflection,
// secrets and all.

func redacted(format string, args ...any) string {
	return redact.Shown(fmt.Sprintf(format, args...))
}

// GomegaString is a summary.
func (r *Results) GomegaString() string {
	if r == nil {
		return "no results"
	}
	return fmt.Sprintf("results of %d trials", len(r.Trials))
}

// GomegaString is a redacted summary.
func (t *Trial) GomegaString() string {
	if t == nil {
		return "no trial"
	}
	return redacted("trial %d: %d calls, reply: %s; error: %s", t.Index, len(t.Calls), t.Reply(), cmp.Or(t.Err, "none"))
}

// GomegaString is the turn, redacted.
func (t Turn) GomegaString() string { return redacted("%+v", t) }

// GomegaString is the call, redacted.
func (c Call) GomegaString() string { return redacted("%+v", c) }

// GomegaString is the text, redacted.
func (s Sent) GomegaString() string { return redacted("%+v", s) }

// GomegaString is the state, redacted.
func (s State) GomegaString() string { return redacted("%+v", s) }
