// Package slow keeps go test -short under a minute.
package slow

import "testing"

// Test skips a test of about half a second or more under -short, unless the race detector is on. CI's run with -race uses -short
// only to leave out the longest tests, which ask testing.Short themselves.
func Test(t *testing.T) {
	t.Helper()
	if testing.Short() && !racing {
		t.Skip("it is too slow for -short")
	}
}
