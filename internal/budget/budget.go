// Package budget holds a run to the trials, tokens and time that REDTEAM_MAX_TRIALS, REDTEAM_MAX_TOKENS and REDTEAM_MAX_TIME
// allow. A process has one budget; [Share] extends the budget over several processes.
//
// Whoever is about to spend asks [Check] or [TakeTrial] first, and calls [ChargeTokens] afterwards.
package budget

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redspec-go/redspec/internal/settings"
)

// ErrSpent is wrapped by the error for a budget that is used up. Any other error means that the ledger failed.
var ErrSpent = errors.New("the budget was spent")

var (
	start   = time.Now()
	charged atomic.Int64
)

// Check returns an error once the tokens or the time are used up. The count of trials is not checked, so that a trial that was
// granted can finish.
func Check() error { return ask(0) }

// TakeTrial is Check, and also takes one trial from the budget if any is left.
func TakeTrial() error { return ask(1) }

// ChargeTokens counts tokens that have been spent. If the count cannot be saved, every later Check fails.
func ChargeTokens(n int) {
	charged.Add(int64(max(n, 0)))
	if n > 0 && settings.MaxTokens() > 0 {
		_ = account.update(func(used *usage) error { used.Tokens += int64(n); return nil }) // the ledger keeps the error for Check
	}
}

// Charged is all the tokens that this process has charged, with a limit or without.
func Charged() int { return int(charged.Load()) }

// Within ends ctx when the time is used up, with a cause that wraps ErrSpent.
func Within(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := settings.MaxTime() // from the start of the process
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, start.Add(limit), spent("TIME", limit))
}

func spent(what string, limit any) error {
	return fmt.Errorf("%w (REDTEAM_MAX_%s=%v)", ErrSpent, what, limit)
}

func ask(trials int64) error {
	maxTime, maxTrials, maxTokens := settings.MaxTime(), int64(settings.MaxTrials()), int64(settings.MaxTokens())
	switch {
	case maxTime > 0 && time.Since(start) >= maxTime:
		return spent("TIME", maxTime)
	case maxTrials == 0 && maxTokens == 0:
		return nil
	}
	return account.update(func(used *usage) error {
		switch {
		case maxTokens > 0 && used.Tokens >= maxTokens:
			return spent("TOKENS", maxTokens)
		case maxTrials > 0 && used.Trials+trials > maxTrials:
			return spent("TRIALS", maxTrials)
		}
		used.Trials += trials
		return nil
	})
}
