package suite

import (
	"io"
	"time"

	"github.com/redspec-go/redspec/internal/engine"
)

// ShowProgress has the runner print its progress, as it does under go test -v.
func (r *Runner) ShowProgress(out io.Writer) { r.meter.out = out }

// ShowOnce prints the progress line of a run, after so many trials and so much time.
func ShowOnce(out io.Writer, run *engine.Run, finished int, taken time.Duration) {
	(&meter{out: out, finished: finished, began: time.Now().Add(-taken)}).show([]*engine.Run{run}, 0)
}
