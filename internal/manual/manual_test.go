package manual_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
)

const root = "../.."

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(root + "/docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, root+"/README.md", root+"/CHANGELOG.md", root+"/internal/README.md") {
		content, err := os.ReadFile(path)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		texts[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	return texts
}

var (
	fence   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	link    = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	symbol  = regexp.MustCompile(`[^\w -]`)
)

func TestEachLinkLeadsSomewhere(t *testing.T) {
	texts := pages(t)
	for page, text := range texts {
		for _, found := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			anchors := map[string]bool{"": true}
			for _, h := range heading.FindAllStringSubmatch(texts[filepath.ToSlash(target)], -1) {
				anchors["#"+strings.ReplaceAll(symbol.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")] = true
			}
			if _, err := os.Stat(target); err != nil || !anchors[found[2]] {
				t.Errorf("%s: %s%s is not there", filepath.Base(page), found[1], found[2])
			}
		}
	}
}

// compiled imports what the package in dir depends on, from the compiler's export data.
func compiled(t *testing.T, files *token.FileSet, dir string) types.Importer {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", dir)
	list.Stderr = t.Output()
	listed, err := list.Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	exports := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

// TestEachSnippetCompiles checks each Go block beside testdata/given, which stands for the reader's own code.
func TestEachSnippetCompiles(t *testing.T) {
	slow.Test(t)
	g, files := NewWithT(t), token.NewFileSet()
	imports := compiled(t, files, "./testdata/given")
	given, err := parser.ParseFile(files, "testdata/given/given.go", nil, 0)
	g.Expect(err).NotTo(HaveOccurred())
	checked := 0
	for page, text := range pages(t) {
		for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
			if text[at[2]:at[3]] != "go" {
				continue
			}
			checked++
			name := filepath.Base(page) + ", the block on line " + strconv.Itoa(1+strings.Count(text[:at[0]], "\n"))
			snippet, err := parser.ParseFile(files, name, asFile(given, text[at[4]:at[5]]), 0)
			if err != nil {
				t.Error(err)
				continue
			}
			config := types.Config{Importer: imports, Error: func(err error) {
				if !strings.Contains(err.Error(), "and not used") { // a snippet stops before it has used all that it has
					t.Error(err)
				}
			}}
			_, _ = config.Check("given", files, []*ast.File{given, snippet}, nil)
		}
	}
	g.Expect(checked).To(BeNumerically(">", 20))
}

var (
	declaration  = regexp.MustCompile(`(?ms)^(?:func|type) [^\n]*(?:\}$|\{\n.*?^\}$)`)
	ownImports   = regexp.MustCompile(`(?ms)^import \(.*?^\)`)
	endsInAComma = regexp.MustCompile(`,( *//.*)?\n$`)
)

// asFile takes functions and types as they are, a list of options as a slice, and all else as statements.
func asFile(given *ast.File, snippet string) string {
	head := ownImports.FindString(snippet)
	if head == "" {
		for _, imported := range given.Imports {
			if head += "\nimport "; imported.Name != nil {
				head += imported.Name.Name
			}
			head += " " + imported.Path.Value
		}
	}
	body := declaration.ReplaceAllString(ownImports.ReplaceAllString(snippet, ""), "")
	if endsInAComma.MatchString(body) {
		body = "_ = []any{\n" + body + "}"
	}
	return "package given\n" + head + "\n" + strings.Join(declaration.FindAllString(snippet, -1), "\n") + "\nfunc _() {\n" + body + "\n}"
}
