// Package filelock has processes take turns through a file, which is gone again once nobody holds or wants it.
package filelock

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Take waits until no other caller, in any process, holds the file at path. The lock ends with its process at the latest.
func Take(ctx context.Context, path string, poll time.Duration) (release func(), _ error) {
	lock := flock.New(path)
	for {
		if _, err := lock.TryLockContext(ctx, poll); err != nil {
			return nil, err
		}
		locked, _ := lock.Stat()
		if named, _ := os.Stat(path); os.SameFile(locked, named) {
			// The file is removed while it is still locked. A file that cannot be removed does no harm.
			return sync.OnceFunc(func() { _, _ = os.Remove(path), lock.Unlock() }), nil
		}
		_ = lock.Unlock() // the last holder has just removed the file
	}
}
