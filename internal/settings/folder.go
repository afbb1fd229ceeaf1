package settings

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/redspec-go/redspec/internal/stored"
)

// ReportFolder is REDTEAM_REPORT_DIR, or "". A relative one is taken from the root of the module, since go test runs each package
// in its own folder and all of them are to meet in one.
func ReportFolder() string {
	dir := reportDir()
	if dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	here, _ := os.Getwd() // without it, the path stays relative
	return filepath.Join(cmp.Or(stored.Above(here, "go.mod"), here), dir)
}
