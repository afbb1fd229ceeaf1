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

	// Interrupt ends each Linger, now and from now on. It is for Ctrl-C.
	Interrupt = sync.OnceFunc(func() { close(interrupted) })
)

// HearInterrupts calls Interrupt on Ctrl-C, until ctx ends. It keeps the signal from ending the process,
// so it is for a time in which Ginkgo handles that.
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
