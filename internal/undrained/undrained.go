// Package undrained switches the drain off for this repository's own tests, which close hundreds of agents. A test file imports
// the package for that effect, and the processes that the test starts inherit the setting. A test of the drain sets
// REDTEAM_DRAIN itself.
package undrained

import "os"

func init() {
	if os.Getenv("REDTEAM_DRAIN") == "" {
		_ = os.Setenv("REDTEAM_DRAIN", "0s") // the name and the value are valid
	}
}
