package suite

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/engine"
)

var processStart = time.Now()

func testFlag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

// beforeTestDeadline ends ctx in time to clean up: at its -timeout, go test panics and runs no cleanup.
func beforeTestDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout, err := time.ParseDuration(testFlag("timeout"))
	if err != nil || timeout <= 0 {
		return context.WithCancel(ctx)
	}
	margin := min(max(timeout/5, 3*time.Second), timeout/2, 30*time.Second)
	return context.WithDeadlineCause(ctx, processStart.Add(timeout-margin), engine.ErrDeadline)
}

// spoilTestCache keeps go test from caching this result. It cannot see an agent's source, its model or its tool
// servers, and it caches a pass only if it can read back the log of what the test touched.
var spoilTestCache = sync.OnceValue(func() error {
	log := testFlag("testlogfile")
	if log == "" {
		return nil
	}
	if err := os.Remove(log); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("go test might serve this result from its cache after the agent has changed: run it with -count=1 (%w)", err)
	}
	return nil
})
