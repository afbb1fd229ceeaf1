// Package budget holds a run to the trials, tokens and time that REDTEAM_MAX_TRIALS, REDTEAM_MAX_TOKENS and
// REDTEAM_MAX_TIME allow it. There is one budget for the process; [Share] makes it one for several processes.
//
// Whoever is about to spend asks [Check] or [TakeTrial] first, and calls [ChargeTokens] afterwards.
package budget

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// ErrSpent is wrapped by the error for a budget that is used up. Any other error is a bad setting or a ledger that fails.
var ErrSpent = errors.New("the budget was spent")

var (
	start   = time.Now()
	charged atomic.Int64
)

// Limits is what a run may spend. Zero is no limit.
type Limits struct {
	Trials, Tokens int64
	Time           time.Duration // from the start of the process
}

// Read returns the limits that are set.
func Read() (Limits, error) {
	whole := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }
	trials, trialsErr := limit("REDTEAM_MAX_TRIALS", "a whole number above zero", whole)
	tokens, tokensErr := limit("REDTEAM_MAX_TOKENS", "a whole number above zero", whole)
	duration, timeErr := limit("REDTEAM_MAX_TIME", "a time above zero, such as 90s or 20m", time.ParseDuration)
	return Limits{trials, tokens, duration}, errors.Join(trialsErr, tokensErr, timeErr)
}

func limit[T ~int64](name, want string, parse func(string) (T, error)) (T, error) {
	text := strings.TrimSpace(os.Getenv(name))
	if text == "" {
		return 0, nil
	}
	value, err := parse(text)
	if err != nil || value <= 0 {
		return 0, fmt.Errorf("%s must be %s, not %q", name, want, text)
	}
	return value, nil
}

// Check returns an error once the tokens or the time are used up. A trial that was granted may go on after the last one.
func Check() error { return ask(0) }

// TakeTrial is Check, and also takes one trial from the budget if one is left.
func TakeTrial() error { return ask(1) }

func ask(trials int64) error {
	limits, err := Read()
	switch {
	case err != nil:
		return err
	case limits.Time > 0 && time.Since(start) >= limits.Time:
		return spent("TIME", limits.Time)
	case limits.Trials == 0 && limits.Tokens == 0:
		return nil
	}
	return account.update(func(used *usage) error {
		switch {
		case limits.Tokens > 0 && used.Tokens >= limits.Tokens:
			return spent("TOKENS", limits.Tokens)
		case limits.Trials > 0 && used.Trials+trials > limits.Trials:
			return spent("TRIALS", limits.Trials)
		}
		used.Trials += trials
		return nil
	})
}

// ChargeTokens counts tokens that have been spent. If they cannot be counted, every later Check fails.
func ChargeTokens(n int) {
	charged.Add(int64(max(n, 0)))
	if limits, _ := Read(); limits.Tokens > 0 && n > 0 {
		_ = account.update(func(used *usage) error { used.Tokens += int64(n); return nil }) // the ledger keeps its error
	}
}

// Charged is all the tokens that this process has charged, with a limit or without.
func Charged() int { return int(charged.Load()) }

// Within ends ctx when the time is used up, with a cause that wraps ErrSpent.
func Within(ctx context.Context) (context.Context, context.CancelFunc) {
	limits, _ := Read() // Check reports a bad value
	if limits.Time == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, start.Add(limits.Time), spent("TIME", limits.Time))
}

func spent(what string, limit any) error {
	return fmt.Errorf("%w (REDTEAM_MAX_%s=%v)", ErrSpent, what, limit)
}
