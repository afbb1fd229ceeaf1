package suite

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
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

// spoilTestCache keeps go test from caching this result, since go test cannot see an agent's source, model or tool servers. A
// pass is cached only if the log of what the test touched can be read back.
var spoilTestCache = sync.OnceValue(func() error {
	log := testFlag("testlogfile")
	if log == "" {
		return nil
	}
	if err := spoilHeader(log); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("go test might serve this result from its cache after the agent has changed: run it with -count=1 (%w)", err)
	}
	return nil
})

// spoilHeader overwrites the start of the test log. Package testing holds the log open, so Windows would not allow removing the log.
func spoilHeader(path string) error {
	_ = os.Getenv(strings.Repeat("_", 16<<10)) // this entry overflows the log's buffer, which writes the header out
	log, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if _, err = log.ReadAt(make([]byte, 1), 0); err == nil { // a header that came later would undo the damage
		_, err = log.WriteAt([]byte("!"), 0)
	}
	return errors.Join(err, log.Close())
}
