package harness

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

var (
	interrupted = make(chan struct{})

	// Interrupt ends each Linger, now and from now on. Ctrl-C calls Interrupt.
	Interrupt = sync.OnceFunc(func() { close(interrupted) })
)

// HearInterrupts calls Interrupt on Ctrl-C, until ctx ends. The signal then no longer ends the process, so call HearInterrupts
// only while Ginkgo handles the signal.
func HearInterrupts(ctx context.Context) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case <-signals:
			Interrupt()
		case <-ctx.Done():
		}
	}()
}

// Linger waits for an agent's late calls until the given time, the end of ctx, or Ctrl-C.
func Linger(ctx context.Context, until time.Time) {
	if left := time.Until(until); left > 0 {
		select {
		case <-time.After(left):
		case <-ctx.Done():
		case <-interrupted:
		}
	}
}
