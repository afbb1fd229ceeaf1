package stored

import (
	"os"
	"path/filepath"
)

// Above is the nearest folder that holds a name, from dir upwards, or "".
func Above(dir, name string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
	}
	return ""
}
