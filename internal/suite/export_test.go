package suite

import "io"

// ShowProgress has the runner print its progress, as it does under go test -v.
func (r *Runner) ShowProgress(out io.Writer) { r.meter.out = out }
