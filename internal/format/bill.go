package format

import (
	"fmt"
	"time"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Bill is the lines that say what was paid for and what was replayed. There are no lines if no real model was asked.
func Bill(b scorecard.Bill) (lines []string) {
	if b.Calls+b.Tokens+b.ReplayedCalls == 0 {
		return nil
	}
	line := "paid for " + Spending(b)
	if b.ReplayedCalls > 0 {
		line += fmt.Sprintf("; replayed %d calls and %d tokens, with %d whole trials, from draws made since %s",
			b.ReplayedCalls, b.ReplayedTokens, b.ReplayedTrials, b.Oldest.UTC().Format(time.DateOnly))
	}
	if lines = []string{line}; b.Remark != "" {
		lines = append(lines, redact.OneLine(b.Remark))
	}
	return lines
}

// Spending is the calls, the tokens and, where there are prices, the money.
func Spending(b scorecard.Bill) string {
	text := fmt.Sprintf("%d model calls and %d tokens", b.Calls, b.Tokens)
	switch {
	case b.Calls == 0 && b.Tokens > 0:
		text = fmt.Sprintf("%d tokens, in calls that no mirror counted", b.Tokens)
	case b.Calls > 0 && b.Tokens == 0:
		text = fmt.Sprintf("%d model calls, which reported no tokens", b.Calls)
	}
	if b.Unpriced < b.Tokens {
		if text += fmt.Sprintf(" ($%.2f", b.Money); b.Unpriced > 0 {
			text += fmt.Sprintf(", and %d tokens with no price", b.Unpriced)
		}
		text += ")"
	}
	return text
}
