package stored

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// CheckReplace is an error unless a file of this format may be written at path. Nothing may be there but an empty file, or a
// file of the same format that is of no later version.
func CheckReplace(path string, format Header) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().IsRegular() && info.Size() == 0:
		return nil
	case info.Mode().IsRegular():
		got, err := headerOf(path)
		if err != nil {
			return err
		}
		if got.Format == format.Format {
			return format.Check(path, got)
		}
	}
	return fmt.Errorf("%s is not a %s file, so it is left as it is: name another file, or remove it", path, format.Format)
}

// headerOf reads a file's header. The Header is zero for a file that is not redspec's.
func headerOf(path string) (Header, error) {
	start, _, err := read(path, maxText, true)
	if header := jsonHeader(start); err != nil || header.Format != "" {
		return header, err
	}
	if doc, err := ParseYAML(path, start); err == nil {
		return doc.Header(), nil
	}
	return Header{}, nil
}

// Replace is Write for a path that a user has named. A file that CheckReplace refuses is left alone.
func Replace(path string, format Header, content []byte) error {
	if err := CheckReplace(path, format); err != nil {
		return err
	}
	return Write(path, content)
}

// ReplaceJSON is Replace for a value, in a form that diffs well.
func ReplaceJSON(path string, format Header, value any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return Replace(path, format, out.Bytes())
}

// Write writes a file in one step, so that a failure leaves any earlier file whole. The folder is created if needed.
func Write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, content, 0o644)
}
