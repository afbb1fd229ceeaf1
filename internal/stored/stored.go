// Package stored reads and writes the files that users keep: whole or not at all, with a format and a version.
package stored

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that is read.
const MaxSize = 1 << 30

// Read returns a file as UTF-8, whichever byte order mark an editor gave it.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > MaxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxSize>>20)
	}
	return io.ReadAll(transform.NewReader(io.LimitReader(file, MaxSize), unicode.BOMOverride(transform.Nop)))
}

// Write replaces a file in one step, so that a failure leaves the earlier one whole. It makes the folder.
func Write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, content, 0o644)
}

// WriteJSON is Write for a value, in a form that diffs well.
func WriteJSON(path string, value any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return Write(path, out.Bytes())
}

// Header opens each of our files.
type Header struct {
	Format  string `json:"format" yaml:"format"`
	Version int    `json:"version" yaml:"version"`
}

// Check is an error unless a file's header is this one.
func (want Header) Check(path string, got Header) error {
	switch {
	case got.Format != want.Format:
		return fmt.Errorf("%s is not a %s file: its format is %q", path, want.Format, got.Format)
	case got.Version != want.Version:
		return fmt.Errorf("%s has version %d of the format %s, and this redspec reads version %d: upgrade it", path, got.Version, want.Format, want.Version)
	}
	return nil
}

// ReadJSON decodes a file that has this header.
func (want Header) ReadJSON(path string, into any) error {
	content, err := Read(path)
	if err != nil {
		return err
	}
	var got Header
	if err = json.Unmarshal(content, &got); err == nil {
		if err := want.Check(path, got); err != nil {
			return err
		}
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		return fmt.Errorf("%s is not a whole %s file: %w", path, want.Format, err)
	}
	return nil
}
