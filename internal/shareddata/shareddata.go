// Package shareddata gives tests the public data sets in ../shared/data, beside the checkout. A test skips where there is no
// ../shared. Where that folder exists, a missing file fails the test, since a skip would hide the loss.
package shareddata

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file, given its name below ../shared/data.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	shared := filepath.Join(moduleRoot(tb), "..", "shared")
	if _, err := os.Lstat(shared); errors.Is(err, fs.ErrNotExist) {
		tb.Skipf("there is no ../shared beside the checkout to read data/%s from", name)
	}
	path := filepath.Join(shared, "data", name)
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("../shared exists without data/%s, which this test needs: put the file there: %v", name, err)
	}
	return path
}

// Rows decodes a gzipped file of JSON lines.
func Rows[T any](tb testing.TB, name string) (rows []T) {
	tb.Helper()
	file, err := os.Open(Path(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	for lines := json.NewDecoder(unpacked); ; {
		var row T
		if err := lines.Decode(&row); errors.Is(err, io.EOF) && len(rows) > 0 {
			return rows
		} else if err != nil {
			tb.Fatalf("%s, row %d: %v", name, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
}

func moduleRoot(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}
