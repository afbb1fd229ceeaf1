// Package stored reads and writes the files that users keep: whole or not at all, with a format and a version,
// and within limits that keep a reader's time and memory modest.
package stored

import (
	"errors"
	"fmt"
)

// The formats, each with the latest version that this redspec reads and writes.
var (
	Trials     = Header{"redspec-trials", 2}
	Scorecard  = Header{"redspec-scorecard", 1}
	Techniques = Header{"redspec-techniques", 1}
	Library    = Header{"redspec-scenarios", 1}
	Campaign   = Header{"redspec-campaign", 1}
	Contract   = Header{"redspec-roast-contract", 1}
	Catalogue  = Header{"redspec-roast-catalogue", 1}
	Families   = Header{"redspec-roast-families", 1}
)

// Header opens each of our files.
type Header struct {
	Format  string `json:"format" yaml:"format"`
	Version int    `json:"version" yaml:"version"`
}

// ErrVersion is wrapped by the error for a file in a version that this redspec does not read.
var ErrVersion = errors.New("upgrade it")

// Check is an error unless a file has this format, in this version or an earlier version.
func (want Header) Check(path string, got Header) error {
	switch {
	case got.Format != want.Format:
		return fmt.Errorf("%s is not a %s file: its format is %q", path, want.Format, got.Format)
	case got.Version < 1 || got.Version > want.Version:
		return fmt.Errorf("%s has version %d of the format %s, and this redspec reads version %d: %w", path, got.Version, want.Format, want.Version, ErrVersion)
	}
	return nil
}
