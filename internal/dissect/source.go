package dissect

import (
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"reflect"
	"runtime"
	"slices"
	"sync"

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

var functions sync.Map // the surfaces that each reads, by its address

// readBy is what a function reads of the trial that it is given, going by its source. That is unknown if the source is
// not at hand, or the function does anything with the trial but select from it, or with passesOn, return it.
func readBy(function reflect.Value, passesOn bool) trial.Surface {
	if known, ok := functions.Load(function.Pointer()); ok {
		return known.(trial.Surface)
	}
	path, line := runtime.FuncForPC(function.Pointer()).FileLine(function.Pointer())
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
	if err != nil {
		return unknown
	}
	reads := unknown
	for node := range ast.Preorder(file) {
		var kind *ast.FuncType
		var body *ast.BlockStmt
		switch node := node.(type) {
		case *ast.FuncDecl:
			kind, body = node.Type, node.Body
		case *ast.FuncLit:
			kind, body = node.Type, node.Body
		}
		if body == nil || positions.Position(kind.Pos()).Line != line || kind.Params.NumFields() != 1 {
			continue
		}
		// Of several functions on the line, any that can take a trial may be the one.
		if param := kind.Params.List[0]; !slices.Contains([]string{"string", "int", "bool", "trial.Call", "trial.Turn"}, gotypes.ExprString(param.Type)) {
			more := readIn(body, param.Names, passesOn)
			if more == unknown {
				return unknown
			}
			reads |= more
		}
	}
	functions.Store(function.Pointer(), reads)
	return reads
}

// readIn follows each use of a parameter in a function's body.
func readIn(body *ast.BlockStmt, param []*ast.Ident, passesOn bool) trial.Surface {
	reads, escapes := trial.Replies, false
	var names []string
	for _, name := range param {
		names = append(names, name.Name)
	}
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
