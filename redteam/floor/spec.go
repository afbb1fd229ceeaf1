package floor

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/redact"
	table "github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Spec is an It, labelled floor, that fails if the floor finds a weakness or cannot tell.
//
//	var _ = floor.Spec("holds the floor", agent, floor.Task("When is booking 12?", ReplyWith(ContainSubstring("18:00"))))
//
// args are Options and Ginkgo decorators. Options may come in a slice.
func Spec(text string, agent redteam.Agent, args ...any) bool {
	at := types.NewCodeLocation(1)
	if _, taken := agents.LoadOrStore(text, agent); taken {
		agents.Store(text, nil)
	}
	var opts []Option
	decorators := []any{at, ginkgo.Label("floor")}
	for _, arg := range args {
		switch arg := arg.(type) {
		case Option:
			opts = append(opts, arg)
		case []Option:
			opts = append(opts, arg...)
		case redteam.Option:
			opts = append(opts, func(*settings) error {
				return errors.New("the floor takes its own options, and not those of an Attack: use floor.Task, floor.Concurrency and so on")
			})
		default:
			decorators = append(decorators, arg)
		}
	}
	return ginkgo.It(text, append(decorators, func(ctx ginkgo.SpecContext) {
		var latest atomic.Value
		latest.Store(Progress{Stage: "starting"})
		defer ginkgo.AttachProgressReporter(func() string { return fmt.Sprint(latest.Load()) })()
		r := Scan(ctx, agent, append(slices.Clip(opts), OnProgress(func(p Progress) { latest.Store(p) }))...)
		r.Score()
		message := r.text(fmt.Sprintf(" (%s:%d)", filepath.Base(at.FileName), at.LineNumber))
		if len(r.Findings) > 0 {
			ginkgo.Fail(message + r.writeBeside(at, text))
		} else if r.Err() != nil {
			suite.Ending(scorecard.CouldNotTell)
			ginkgo.Fail(message)
		}
		ginkgo.AddReportEntry("redspec", message, at)
	})...)
}

// writeBeside writes the findings for the package of the spec at a place, and says where.
func (r *Report) writeBeside(at types.CodeLocation, text string) string {
	dir := r.scan.dir
	var err error
	if reports := table.ReportFolder(); dir == "" && reports != "" {
		dir = filepath.Join(reports, "_floor", filepath.Base(filepath.Dir(at.FileName))) // Go passes over a folder whose name begins so
	} else if dir == "" {
		dir, err = os.MkdirTemp("", "redspec-floor-")
	}
	var paths []string
	if err == nil {
		pkg, agent := namesAt(at)
		paths, err = r.WriteSpecs(dir, pkg, cmp.Or(agent, "floor.AgentOf("+strconv.Quote(text)+")"))
	}
	if err != nil {
		return "\n\n" + line(err.Error())
	}
	return "\n\nA spec for each, to keep in this package:\n  " + redact.Printable(strings.Join(paths, "\n  "))
}

// namesAt reads the suite's source for its package and, if Spec is given a variable of the package, for that.
func namesAt(at types.CodeLocation) (pkg, agent string) {
	pkg = "main_test"
	positions, global := token.NewFileSet(), map[string]bool{}
	paths, _ := filepath.Glob("*.go") // go test runs in the package's folder
	for _, path := range paths {
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				for _, spec := range decl.Specs {
					for i := 0; decl.Tok == token.VAR && i < len(spec.(*ast.ValueSpec).Names); i++ {
						global[file.Name.Name+"."+spec.(*ast.ValueSpec).Names[i].Name] = true
					}
				}
			}
		}
		if path != filepath.Base(at.FileName) {
			continue
		}
		pkg = file.Name.Name
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 1 && positions.Position(call.Lparen).Line == at.LineNumber {
				if called, ok := call.Fun.(*ast.SelectorExpr); ok && called.Sel.Name == "Spec" {
					agent = gotypes.ExprString(call.Args[1])
				}
			}
		}
	}
	return pkg, onlyIf(global[pkg+"."+agent], agent)
}

// agents has the agent of each Spec by its text, and nil for a text that several have.
var agents sync.Map

// AgentOf is the agent of the one [Spec] with that text, and otherwise fails the spec that is running. A spec that the
// floor writes uses it where the agent is in no variable of the package.
func AgentOf(text string) redteam.Agent {
	stored, _ := agents.Load(text)
	agent, found := stored.(redteam.Agent)
	if !found {
		suite.Ending(scorecard.CouldNotTell)
		ginkgo.Fail(fmt.Sprintf("%s: no floor.Spec has the text %q, or several do: give each a text of its own, or name the agent here", scorecard.CouldNotTell, text), 1)
	}
	return agent
}
