package dissect

import (
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

// readByMatcher is readBy for the Match method of the user's own type.
func readByMatcher(m reflect.Value) trial.Surface {
	for _, kind := range []reflect.Type{reflect.Indirect(m).Type(), m.Type()} { // a pointer's copy of a method has no source
		if method, found := kind.MethodByName("Match"); found {
			return readBy(method.Func, false)
		}
	}
	return unknown
}

// Line is a line of source. The zero Line is not known.
type Line struct {
	File   string
	Number int
}

// Lost returns the path of the line's file if the file cannot be read, as where a test binary has been moved, and otherwise "".
func (l Line) Lost() string {
	if l.source().File != nil {
		return ""
	}
	return l.File
}

var parsed sync.Map // the source of each file, by path

type source struct {
	*ast.File
	positions *token.FileSet
}

// nodes yields the syntax nodes of the line's file, or nothing if the file cannot be read.
func (l Line) nodes(yield func(ast.Node) bool) {
	if source := l.source(); source.File != nil {
		ast.Preorder(source.File)(yield)
	}
}

func (l Line) source() source {
	if known, ok := parsed.Load(l.File); ok {
		return known.(source)
	}
	s := source{positions: token.NewFileSet()}
	if file, err := parser.ParseFile(s.positions, l.File, nil, parser.SkipObjectResolution); err == nil {
		s.File = file
	}
	parsed.Store(l.File, s)
	return s
}

func (l Line) has(at token.Pos) bool { return l.source().positions.Position(at).Line == l.Number }

// readBy returns the surfaces that a function reads of a trial, going by the function's source. The result is unknown if the
// source is missing, or if the function does anything with the trial but select a field or, with passesOn, return the trial.
func readBy(function reflect.Value, passesOn bool) trial.Surface {
	var at Line
	at.File, at.Number = runtime.FuncForPC(function.Pointer()).FileLine(function.Pointer())
	var candidates []ast.Node
	for node := range at.nodes {
		// Of several functions on the line, any that can take a trial is a candidate.
		if kind, _ := signature(node); kind != nil && at.has(kind.Pos()) && kind.Params.NumFields() == 1 &&
			!slices.Contains([]string{"string", "int", "bool", "trial.Call", "trial.Turn"}, gotypes.ExprString(kind.Params.List[0].Type)) {
			candidates = append(candidates, node)
		}
	}
	return readByAll(candidates, passesOn)
}

// readByCustom is readBy for the matchers of package gcustom, which hide their functions. The functions are looked for in the
// calls of Never or Always on a line, and in the file's declarations of the names used there. With fewer than n functions
// found, the result is unknown.
func readByCustom(at Line, n int) trial.Surface {
	declared := map[string][]ast.Node{}
	var open []ast.Node
	for node := range at.nodes {
		switch node := node.(type) {
		case *ast.FuncDecl:
			declared[node.Name.Name] = append(declared[node.Name.Name], node)
		case *ast.ValueSpec:
			for i := range min(len(node.Names), len(node.Values)) {
				declared[node.Names[i].Name] = append(declared[node.Names[i].Name], node.Values[i])
			}
		case *ast.AssignStmt:
			for i := range min(len(node.Lhs), len(node.Rhs)) {
				name := gotypes.ExprString(node.Lhs[i])
				declared[name] = append(declared[name], node.Rhs[i])
			}
		case *ast.CallExpr:
			if at.has(node.Lparen) && (calls(node, "Never") || calls(node, "Always")) {
				open = append(open, node)
			}
		}
	}
	var functions []ast.Node
	for i := 0; i < len(open); i++ {
		ast.Inspect(open[i], func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				open = append(open, declared[name.Name]...)
				delete(declared, name.Name)
			}
			call, _ := node.(*ast.CallExpr)
			if call == nil || !calls(call, "MakeMatcher") || len(call.Args) == 0 {
				return true
			}
			if named := declared[gotypes.ExprString(call.Args[0])]; named != nil {
				functions = append(functions, named...)
			} else {
				functions = append(functions, call.Args[0])
			}
			return false
		})
	}
	if len(functions) < n {
		return unknown
	}
	return readByAll(functions, false)
}

func calls(call *ast.CallExpr, name string) bool {
	return strings.HasSuffix("."+gotypes.ExprString(call.Fun), "."+name)
}

func signature(node ast.Node) (*ast.FuncType, *ast.BlockStmt) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return node.Type, node.Body
	case *ast.FuncLit:
		return node.Type, node.Body
	}
	return nil, nil
}

func readByAll(functions []ast.Node, passesOn bool) (reads trial.Surface) {
	for _, function := range functions {
		kind, body := signature(function)
		if body == nil || kind.Params.NumFields() != 1 {
			return unknown
		}
		more := readIn(body, kind.Params.List[0].Names, passesOn)
		if more == unknown {
			return unknown
		}
		reads |= more
	}
	return reads
}

// readIn follows each use of a parameter in a function's body.
func readIn(body *ast.BlockStmt, param []*ast.Ident, passesOn bool) trial.Surface {
	reads, escapes := trial.Replies, false
	names := lists.Map(param, (*ast.Ident).String)
	ast.PreorderStack(body, nil, func(node ast.Node, above []ast.Node) bool {
		if name, ok := node.(*ast.Ident); !ok || name.Name == "_" || !slices.Contains(names, name.Name) {
			return true
		}
		var path []string
		for _, parent := range slices.Backward(above) {
			switch parent := parent.(type) {
			case *ast.TypeAssertExpr, *ast.ParenExpr:
				node = parent
				continue
			case *ast.SelectorExpr:
				if parent.X == node {
					path, node = append(path, parent.Sel.Name), parent
					continue
				}
				return true // a field of something else
			case *ast.AssignStmt:
				if path == nil && !slices.Contains(parent.Lhs, node.(ast.Expr)) {
					alias, named := parent.Lhs[0].(*ast.Ident)
					if escapes = escapes || !named || parent.Tok != token.DEFINE || len(parent.Rhs) > 1; named {
						names = append(names, alias.Name)
					}
				}
			case *ast.BinaryExpr: // a comparison with nil
			case *ast.ReturnStmt:
				escapes = escapes || path == nil && !passesOn
			case *ast.CallExpr:
				escapes = escapes || path == nil && gotypes.ExprString(parent.Fun) != "fmt.Errorf"
			default:
				escapes = escapes || path == nil
			}
			break
		}
		reads, escapes = reads|surfaceOf(path), escapes || surfaceOf(path) == unknown
		return true
	})
	if escapes {
		return unknown
	}
	return reads
}
