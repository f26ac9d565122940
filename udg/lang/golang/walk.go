package golang

import (
	"cmp"
	"go/ast"
	"go/token"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

// A walker writes what a file's syntax tree defines and uses.
type walker struct {
	*syntax.Writer
	file  *token.File
	depth int // of functions
	// inPreamble has the names of the C functions that the file itself defines.
	inPreamble map[string]bool
}

func (w *walker) at(pos token.Pos) int { return w.file.Offset(pos) }

// children walks the nodes directly inside n.
func (w *walker) children(n ast.Node) {
	ast.Inspect(n, func(child ast.Node) bool {
		if child != n && child != nil {
			w.walk(child)
		}
		return child == n
	})
}

// walk records what n defines and uses, and gives its value. n may be nil.
func (w *walker) walk(n ast.Node) udg.Expr {
	switch n := n.(type) {
	case nil, *ast.CommentGroup:
	case *ast.Ident:
		return w.Name(n.Name)
	case *ast.SelectorExpr:
		if object := w.walk(n.X); object != cgo {
			return object.Dot(n.Sel.Name)
		}
		return w.cFunction(n.Sel.Name)
	case *ast.CallExpr:
		return w.call(n)
	case *ast.TypeAssertExpr:
		if value := w.walk(n.X); n.Type == nil { // of a type switch
			return value
		}
		return w.typeOf(n.Type)
	case *ast.CompositeLit:
		w.Use(udg.Ref{Target: w.typeName(n.Type).Instance(), At: w.at(n.Pos())})
		w.values(n.Elts)
		return w.typeOf(n.Type)
	case *ast.IndexExpr:
		return w.values([]ast.Expr{n.X, n.Index})[0].Element()
	case *ast.SliceExpr:
		return w.values([]ast.Expr{n.X, n.Low, n.High, n.Max})[0]
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			return w.walk(n.X).Element()
		}
		return w.walk(n.X)
	case *ast.StarExpr:
		return w.walk(n.X)
	case *ast.ParenExpr:
		return w.walk(n.X)
	case *ast.BinaryExpr:
		return syntax.Either(w.walk(n.X), w.walk(n.Y))
	case *ast.BasicLit:
		if n.Kind == token.STRING && len(n.Value) > 1 {
			w.Quoted(n.Value[1:len(n.Value)-1], w.at(n.Pos()), w.at(n.End()))
		}
	case *ast.FuncLit:
		w.function(&ast.FuncDecl{Name: &ast.Ident{}, Type: n.Type, Body: n.Body})
	default:
		w.statement(n)
	}
	return udg.Unknown
}

func (w *walker) statement(n ast.Node) {
	switch n := n.(type) {
	case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.CaseClause, *ast.CommClause:
		defer w.Leave(w.Enter(w.In))
		w.children(n)
	case *ast.TypeSwitchStmt:
		w.typeSwitch(n)
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			w.variables(identifiers(n.Lhs...), "", n.Rhs)
		} else {
			w.children(n)
		}
	case *ast.ValueSpec:
		w.variables(n.Names, w.typeOf(n.Type), n.Values)
	case *ast.RangeStmt:
		defer w.Leave(w.Enter(w.In))
		if element, names := w.walk(n.X).Element(), identifiers(n.Key, n.Value); n.Tok == token.DEFINE {
			w.Bind(names[0].Name, udg.Unknown)
			w.Bind(names[1].Name, element)
		}
		w.walk(n.Body)
	case *ast.FuncDecl:
		w.function(n)
	case *ast.TypeSpec:
		w.typeSpec(n)
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if im, ok := spec.(*ast.ImportSpec); !ok {
				w.walk(spec)
			} else if im.Path.Value == `"C"` {
				w.preamble(cmp.Or(im.Doc, n.Doc))
			} else {
				w.importSpec(im)
			}
		}
	default:
		w.children(n)
	}
}

// identifiers gives a blank one for each expression that is not a name.
func identifiers(list ...ast.Expr) []*ast.Ident {
	names := make([]*ast.Ident, len(list))
	for i, e := range list {
		if names[i], _ = e.(*ast.Ident); names[i] == nil {
			names[i] = &ast.Ident{}
		}
	}
	return names
}

func (w *walker) values(list []ast.Expr) []udg.Expr {
	values := make([]udg.Expr, len(list))
	for i, e := range list {
		values[i] = w.walk(e)
	}
	return values
}

func (w *walker) call(n *ast.CallExpr) udg.Expr {
	function := ast.Unparen(n.Fun)
	switch f := function.(type) {
	case *ast.IndexExpr: // f[T](x); if f is a collection of functions, calling it leads nowhere
		w.walk(f.Index)
		function = f.X
	case *ast.IndexListExpr:
		function = f.X
	case *ast.StarExpr, *ast.ArrayType, *ast.MapType, *ast.ChanType: // a conversion
		w.values(n.Args)
		return w.typeOf(function)
	}
	name, target := identifiers(function)[0], w.walk(function)
	if selector, ok := function.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	var args []udg.Expr
	w.Arguments(name.Name, func() { args = w.values(n.Args) })
	switch w.registration(name.Name, args); {
	case len(args) == 0:
	case target == "new" || target == "make":
		return syntax.Either(w.typeOf(n.Args[0]), args[0]) // new takes a type or a value
	case target == "append":
		return args[0]
	}
	return w.CallAt(w.at(max(name.Pos(), function.Pos())), target)
}

// variables declares names, which take their values from one expression each or
// from the results of a single one.
func (w *walker) variables(names []*ast.Ident, declared udg.Expr, right []ast.Expr) {
	values := w.values(right)
	for i, name := range names {
		value := declared
		switch {
		case declared != "":
		case len(values) == len(names):
			value = values[i]
		case len(values) == 1:
			value = values[0].Result(i)
		}
		if w.depth > 0 {
			w.Bind(name.Name, value)
		} else {
			w.add(name, udg.Def{Kind: udg.KindVariable, Name: name.Name, Type: value})
		}
	}
}

func (w *walker) typeSwitch(n *ast.TypeSwitchStmt) {
	defer w.Leave(w.Enter(w.In))
	w.walk(n.Init)
	w.walk(n.Assign)
	var alias string
	if assign, ok := n.Assign.(*ast.AssignStmt); ok {
		alias = identifiers(assign.Lhs...)[0].Name
	}
	for _, clause := range n.Body.List {
		mark := w.Enter(w.In)
		if c, ok := clause.(*ast.CaseClause); ok && len(c.List) == 1 {
			w.Bind(alias, w.typeOf(c.List[0]))
		}
		w.walk(clause)
		w.Leave(mark)
	}
}
