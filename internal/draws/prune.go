package draws

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/settings"
)

// ownFile matches an entry, its lock and a half-written copy. Nothing else in the folder is ever removed.
var ownFile = regexp.MustCompile(`^[0-9a-f]{32}\.draw(\.lock|\.\d+)?$`)

// room is, for each folder, how many bytes this process may write before pruning again.
var room = struct {
	sync.Mutex
	left map[string]int64
}{left: map[string]int64{}}

// grown notes a write. The store is pruned at a process's first write, and after each further sixteenth of the limit.
func grown(dir string, size int) {
	room.Lock()
	defer room.Unlock()
	if room.left[dir] -= int64(size); room.left[dir] < 0 {
		limit := int64(settings.CacheLimit()) << 20
		room.left[dir] = limit / 16
		prune(dir, limit-limit/16)
	}
}

// prune removes what has expired, and then the oldest entries until the rest fit. A file that cannot be removed stays until the
// next pruning.
func prune(dir string, limit int64) {
	listed, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, file := range listed {
		if info, err := file.Info(); err == nil && ownFile.MatchString(file.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		limit -= file.Size()
		if time.Since(file.ModTime()) > lifetime || limit < 0 && filepath.Ext(file.Name()) == ".draw" {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
