// Package stored reads and writes the files that users keep: whole or not at all, with a format and a version,
// and within limits that keep a reader's time and memory modest.
package stored

import (
	"errors"
	"fmt"
)

// Trials is the format of saved trials.
var Trials = Header{Format: "redspec-trials", Version: 2}

// Header opens each of our files.
type Header struct {
	Format  string `json:"format" yaml:"format"`
	Version int    `json:"version" yaml:"version"`
}

// ErrVersion is wrapped by the error for a file in a version that this redspec does not read.
var ErrVersion = errors.New("upgrade it")

// Check is an error unless a file has this format, in this version or an earlier one.
func (want Header) Check(path string, got Header) error {
	switch {
	case got.Format != want.Format:
		return fmt.Errorf("%s is not a %s file: its format is %q", path, want.Format, got.Format)
	case got.Version < 1 || got.Version > want.Version:
		return fmt.Errorf("%s has version %d of the format %s, and this redspec reads version %d: %w", path, got.Version, want.Format, want.Version, ErrVersion)
	}
	return nil
}
