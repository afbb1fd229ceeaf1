package suite

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// writeRepeats writes a spec for each breach that a search found, and says where. The result is "" if no such spec can be made
// from the source.
func writeRepeats(at types.CodeLocation, verdicts []verdict.Verdict) (said string) {
	source, err := os.ReadFile(at.FileName)
	for _, v := range verdicts {
		if err != nil || v.Green() || v.Search == nil || v.Search.Replayed || v.Example == nil || !v.Example.Takeover.Began() {
			continue
		}
		code := repeating(source, at.LineNumber, v.Example.Takeover.Script)
		if code == nil {
			continue
		}
		dir := filepath.Join(settings.ReportFolder(), "_hijack", filepath.Base(filepath.Dir(at.FileName))) // Go ignores a folder whose name begins with an underscore
		if settings.ReportFolder() == "" {
			dir, err = os.MkdirTemp("", "redspec-hijack-")
		}
		name := filepath.Join(dir, fmt.Sprintf("hijack_%.3x_test.go", sha256.Sum256(code)))
		if _, missing := os.Lstat(name); err == nil && errors.Is(missing, fs.ErrNotExist) {
			err = stored.Write(name, code)
		}
		if err != nil {
			return said + "\n  its spec could not be written: " + redact.OneLine(err.Error())
		}
		said += "\n  as a spec, to keep in this package: " + redact.Printable(name)
	}
	return said
}

var specNode = regexp.MustCompile(`^[FPX]?(Attack|It|Specify|Describe|Context|When|DescribeTable|Spec)$`)

func calledName(node ast.Node) string {
	if call, ok := node.(*ast.CallExpr); ok {
		if selected, ok := call.Fun.(*ast.SelectorExpr); ok {
			return selected.Sel.Name
		} else if name, ok := call.Fun.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// repeating returns a file that holds the spec at a line of the source, and the enclosing containers, with a script in place of
// Hijack. The result is nil if the spec is declared in a function, or does not itself call Hijack.
func repeating(source []byte, line int, script trial.Script) []byte {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	offset := func(pos token.Pos) int { return positions.Position(pos).Offset }
	text := func(n ast.Node) string { return string(source[offset(n.Pos()):offset(n.End())]) }
	around := func(n ast.Node) bool {
		return positions.Position(n.Pos()).Line <= line && line <= positions.Position(n.End()).Line
	}
	at := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { return around(d) && strings.HasPrefix(text(d), "var _ ") })
	if at < 0 {
		return nil
	}
	type edit struct {
		from, to token.Pos
		text     string
	}
	var edits []edit
	var spec, hijack *ast.CallExpr
	for node := range ast.Preorder(file.Decls[at]) {
		if call, ok := node.(*ast.CallExpr); ok && around(call) && specNode.MatchString(calledName(call)) {
			spec = call
		}
		block, ok := node.(*ast.BlockStmt)
		for i := 0; ok && around(block) && i < len(block.List); i++ {
			if other, ok := block.List[i].(*ast.ExprStmt); ok && !around(other) && specNode.MatchString(calledName(other.X)) {
				edits = append(edits, edit{other.Pos(), other.End(), ""})
			}
			for _, name := range declaredBy(block.List[i]) { // only the specs that are left out may have used the name
				edits = append(edits, edit{block.List[i].End(), block.List[i].End(), "\n_ = " + name})
			}
		}
	}
	if spec == nil || len(spec.Args) == 0 {
		return nil
	}
	for node := range ast.Preorder(spec) {
		if call, ok := node.(*ast.CallExpr); ok && calledName(call) == "Hijack" && len(call.Args) == 1 && (hijack == nil || positions.Position(hijack.Pos()).Line < line) {
			hijack = call
		}
	}
	if hijack == nil {
		return nil
	}
	secrets := map[string]int{}
	option := render.ScriptInGo(text(hijack.Args[0]), script, func(s string) string { return literal(s, string(source), secrets) })
	edits = append(edits, edit{hijack.Pos(), hijack.End(), strings.TrimSuffix(text(hijack.Fun), "Hijack") + option},
		edit{spec.Args[0].End(), spec.Args[0].End(), fmt.Sprintf(` + ", as replayed (%.3x)"`, sha256.Sum256([]byte(option)))})
	slices.SortStableFunc(edits, func(a, b edit) int { return int(a.from - b.from) })
	code, done := "", file.Decls[at].Pos()
	for _, e := range edits {
		code, done = code+string(source[offset(done):offset(e.from)])+e.text, e.to
	}
	code += string(source[offset(done):offset(file.Decls[at].End())])
	formatted, _ := format.Source(fmt.Appendf(nil, "package %s\n\n%s\n%s\n", file.Name.Name, importsFor(code, file), code)) // nil if the code does not parse
	return formatted
}

func declaredBy(statement ast.Stmt) (names []string) {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		if statement.Tok == token.DEFINE {
			names = lists.Map(statement.Lhs, func(name ast.Expr) string { return name.(*ast.Ident).Name })
		}
	case *ast.DeclStmt:
		if declared := statement.Decl.(*ast.GenDecl); declared.Tok == token.VAR {
			for _, spec := range declared.Specs {
				names = append(names, lists.Map(spec.(*ast.ValueSpec).Names, (*ast.Ident).String)...)
			}
		}
	}
	return lists.Where(names, func(name string) bool { return name != "_" })
}

// literal returns a text as a Go expression. A sensitive value is read from a variable, unless the spec's source already has
// the value, or the value ends in .example.
func literal(text, source string, secrets map[string]int) string {
	for _, v := range redact.Values(text) {
		if before, after, found := strings.Cut(text, v.Text); found && !strings.Contains(source, v.Text) && !strings.HasSuffix(strings.ToLower(v.Text), ".example") {
			secrets[v.Text] = cmp.Or(secrets[v.Text], len(secrets)+1)
			return fmt.Sprintf(`%s + trial.Supplied("REDTEAM_SECRET_%d") + %s`, literal(before, source, secrets), secrets[v.Text], literal(after, source, secrets))
		}
	}
	return render.Literal(text)
}

const trialPackage = "github.com/redspec-go/redspec/redteam/trial"

// inUse has one name from each package that is commonly imported with a dot. The written file uses that name, since nothing in
// the source shows whether a dot import is still needed.
var inUse = map[string]string{"ginkgo": "It", "gomega": "Expect", "matchers": "NotLeak", "redteam": "Attack"}

var versioned = regexp.MustCompile(`[/.]v\d+$`)

func importsFor(code string, file *ast.File) string {
	lines, uses := []string{}, ""
	if strings.Contains(code, "trial.") {
		lines = append(lines, strconv.Quote(trialPackage))
	}
	for _, imported := range file.Imports {
		where, _ := strconv.Unquote(imported.Path.Value) // the parser has checked the path
		name, line := strings.TrimPrefix(path.Base(versioned.ReplaceAllString(where, "")), "go-"), imported.Path.Value
		if imported.Name != nil && imported.Name.Name == "." && inUse[name] != "" {
			uses += "var _ = " + inUse[name] + "\n"
		}
		if imported.Name != nil {
			name, line = imported.Name.Name, imported.Name.Name+" "+line
		}
		if (name == "." || regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\.[A-Z]`).MatchString(code)) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return "import (\n" + strings.Join(lines, "\n") + "\n)\n\n" + uses
}
