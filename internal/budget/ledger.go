package budget

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/gofrs/flock"
)

type usage struct{ Trials, Tokens int64 }

// ledger is what has been spent, kept in memory or in a file that several processes lock in turn.
type ledger struct {
	mu     sync.Mutex
	used   usage
	path   string
	broken error // what has been spent is no longer known
}

var account ledger

// Share keeps the count in a file, so that all processes with the same path have one budget. Call Share before any spending.
// The caller removes the file, and the .lock file beside it.
func Share(path string) {
	account.mu.Lock()
	defer account.mu.Unlock()
	account.path = path
}

// Reset forgets what this process has spent and shared. Only tests call Reset.
func Reset() {
	account.mu.Lock()
	defer account.mu.Unlock()
	account.used, account.path, account.broken = usage{}, "", nil
}

func (l *ledger) update(change func(*usage) error) (refusal error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.broken != nil:
		return l.broken
	case l.path == "":
		return change(&l.used)
	}
	if err := updateFile(l.path, func(used *usage) { refusal = change(used) }); err != nil {
		l.broken = fmt.Errorf("the budget cannot be shared between processes: %w", err)
		return l.broken
	}
	return refusal
}

func updateFile(path string, change func(*usage)) (err error) {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	var text [42]byte
	var used usage
	if n, err := file.Read(text[:]); !errors.Is(err, io.EOF) {
		if _, scanErr := fmt.Sscan(string(text[:n]), &used.Trials, &used.Tokens); scanErr != nil {
			return errors.Join(err, scanErr)
		}
	}
	change(&used)
	_, err = file.WriteAt(fmt.Appendf(nil, "%20d %20d\n", used.Trials, used.Tokens), 0)
	return err
}
