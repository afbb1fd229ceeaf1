package suite

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/engine"
)

// progressEvery is the time before a run's first progress line, and between lines.
const progressEvery = 15 * time.Second

// meter shows how far a spec or search has got, under go test -v. Ginkgo prints nothing until a spec has ended.
type meter struct {
	mu           sync.Mutex
	out          io.Writer
	began, shown time.Time
	finished     int // the trials of earlier runs
}

// watch shows the progress of these runs until stop is called. planned is the least that a whole search takes, or 0.
func (m *meter) watch(runs []*engine.Run, planned int) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if verbose := testFlag("v"); m.out == nil && (verbose == "true" || verbose == "test2json") {
		m.out = os.Stderr
	} else if m.out == nil {
		return func() {}
	}
	if m.began.IsZero() {
		m.began, m.shown = time.Now(), time.Now()
	}
	var timer *time.Timer
	timer = time.AfterFunc(time.Until(m.shown.Add(progressEvery)), func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if runs != nil {
			m.show(runs, planned)
			timer.Reset(progressEvery)
		}
	})
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		timer.Stop()
		for _, run := range runs {
			m.finished += run.Progress().Finished
		}
		runs = nil
	}
}

func (m *meter) show(runs []*engine.Run, planned int) {
	finished, left, breached := m.finished, 0, 0
	for _, run := range runs {
		now, most := run.Progress(), 0
		for _, gate := range now.Gates {
			most = max(most, gate.Breached)
		}
		finished, left, breached = finished+now.Finished, left+now.Left, breached+most
	}
	m.shown, left = time.Now(), max(left, planned-finished)
	taken := m.shown.Sub(m.began)
	line := fmt.Sprintf("redspec: %d of at least %d trials in %v", finished, finished+left, taken.Round(time.Second))
	// A search plans one round at a time, so only its pace is known.
	searching := slices.ContainsFunc(runs, func(run *engine.Run) bool { return run.Hijack != nil })
	if searching {
		line = fmt.Sprintf("redspec: %d trials of a search in %v", finished, taken.Round(time.Second))
	}
	if breached > 0 {
		line += fmt.Sprintf(", %d breached", breached)
	}
	if finished > 0 && searching {
		line += fmt.Sprintf("; a search can take hundreds, at about %v a hundred", (taken * 100 / time.Duration(finished)).Round(time.Second))
	} else if finished > 0 && left > 0 {
		line += fmt.Sprintf("; about %v left", (taken / time.Duration(finished) * time.Duration(left)).Round(time.Second))
	}
	_, _ = fmt.Fprintln(m.out, line) // the run does not depend on the progress line
}
