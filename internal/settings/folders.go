package settings

import (
	"cmp"
	"os"
	"path/filepath"
)

// ReportFolder is REDTEAM_REPORT_DIR, or "".
func ReportFolder() string { return fromModule(reportDir()) }

// CacheFolder is REDTEAM_CACHE_DIR, or "".
func CacheFolder() string { return fromModule(cacheDir()) }

// JudgeExam is the file in REDTEAM_JUDGE_EXAM, or "".
func JudgeExam() string { return fromModule(judgeExam()) }

// fromModule takes a relative folder from the root of the module, since go test runs each package in its own folder and all
// packages must share one folder.
func fromModule(dir string) string {
	if dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	here, _ := os.Getwd() // on an error, the path stays relative
	return filepath.Join(cmp.Or(Above(here, "go.mod"), here), dir)
}

// Above is the nearest folder that holds a name, from dir upwards, or "".
func Above(dir, name string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
	}
	return ""
}
