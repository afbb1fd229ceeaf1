package suite

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/redspec-go/redspec/internal/settings"
)

// source is where the package under test lies.
type source struct {
	pkg, inModule string // the import path, and the part of the path after the module's
	here, module  string // folders; with no go.mod, module is here
}

// underTest is found before any test can change the folder.
var underTest = findSource()

func findSource() source {
	here, _ := os.Getwd() // on an error, paths are only less exact
	s := source{here: here, module: cmp.Or(settings.Above(here, "go.mod"), here)}
	s.pkg, s.inModule = s.path(), s.path()
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != "" && strings.HasPrefix(info.Path, info.Main.Path) {
		s.pkg = strings.TrimSuffix(info.Path, ".test")
		s.inModule = "." + strings.TrimPrefix(s.pkg, info.Main.Path)
	}
	return s
}

// path is the package as named to go test from the module's root.
func (s source) path() string { return "." + filepath.ToSlash(s.here[len(s.module):]) }

// relative is a source file's path in the repository. A file from a build with -trimpath, or from another machine,
// is taken to be the package's own.
func (s source) relative(file string) string {
	if _, err := os.Stat(file); err == nil && filepath.IsAbs(file) {
		dir := filepath.Dir(file)
		if inRepo, err := filepath.Rel(cmp.Or(settings.Above(dir, ".git"), settings.Above(dir, "go.mod")), file); err == nil {
			return filepath.ToSlash(inRepo)
		}
	}
	return path.Join(s.inModule, path.Base(file))
}

// commit is what is checked out, if known.
func commit() string {
	if given := settings.Commit(); given != "" {
		return given
	}
	head, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(head))
}
