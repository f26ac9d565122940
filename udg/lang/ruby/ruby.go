// Package ruby reads Ruby for udg.
//
// A constant is sought in the enclosing modules and then at the top, in any file,
// so autoloading needs no setup. Modules are classes, a class that is reopened is
// one class, and what it includes, prepends or extends is a base. A value's class comes from
// what is assigned or returned.
package ruby

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/smacker/go-tree-sitter/ruby"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
	"github.com/faultline/faultline/udg/lang/internal/table"
	"github.com/faultline/faultline/udg/lang/internal/treesitter"
)

var grammar = treesitter.NewGrammar(ruby.GetLanguage())

// New returns the parser of the language "ruby".
func New() udg.Parser {
	return table.New(table.Spec{
		Language: udg.Language{
			Name: "ruby", Version: "3", Suffixes: syntax.Suffixes("ruby"), Finder: func(tree *udg.Tree) udg.Finder { return finder{tree} },
			Bridges: []udg.Bridge{{Name: "ruby"}, syntax.Bridge(syntax.Servers, "::Service"), syntax.Routes("routes.draw")},
			Rules: udg.Rules{
				ImplicitSelf: true, ClassMethods: true, Uses: "ruby",
				Elements: strings.Fields("first last find pop shift fetch"), Copies: strings.Fields("dup clone freeze tap select reject sort_by"),
			},
		},
		Grammar: grammar, Nodes: rules, Parameter: parameter, Defined: export,
	})
}

var rules = table.Rules{
	"class module":            table.Class{Body: "body", Adjust: class}.Rule,
	"singleton_class":         singletonClass,
	"method singleton_method": table.Function{Name: "name", Parameters: "parameters/*", Body: "body", Adjust: method}.Rule,
	"alias":                   alias,
	"block do_block lambda":   table.Lambda("parameters/*", "body", ""),

	"assignment operator_assignment": assignment,
	"for":                            table.ForEach("pattern", "", "value/0", "body"),
	"rescue":                         rescue,
	"in_clause array_pattern find_pattern keyword_pattern as_pattern": pattern,
	"return": table.Return,

	"call":       call,
	"identifier": identifier,
	"super":      call,

	"constant scope_resolution":        constant,
	"self":                             self,
	"instance_variable class_variable": field,
	"element_reference":                table.Element("object"),
	"binary":                           table.Value("left"),
	"body_statement parenthesized_statements begin argument_list": table.Last,

	"string":                   table.String("String"),
	"array hash integer regex": table.Is(udg.Foreign),
}

// inSingleton is bound inside "class << self".
const inSingleton = "<singleton>"

func parameter(n syntax.Node) table.Parameter {
	if n.Kind() == "identifier" {
		return table.Parameter{Name: n}
	}
	return table.Parameter{Name: n.Find("name|0"), Default: n.Field("value")}
}

// export keeps a method at the top of a file to the files that require it.
func export(w *table.Walker, n syntax.Node, defined udg.Scope) {
	if d := w.Def(defined); d.In != 0 || d.Kind != udg.KindFunction {
		table.ExportInNamespace(w, n, defined)
	}
}

// constantName gives the name of A, A::B or ::A.
func constantName(w *table.Walker, n syntax.Node) udg.Expr {
	switch scope := n.Field("scope"); {
	case n.Kind() == "constant":
		return udg.Expr(n.Text())
	case n.Kind() != "scope_resolution":
		return w.Walk(n)
	case scope.Exists():
		return constantName(w, scope).Dot(n.Field("name").Text())
	}
	return udg.Global.Dot(n.Field("name").Text())
}

func constant(w *table.Walker, n syntax.Node) udg.Expr {
	name := constantName(w, n)
	w.Mention(n.Start(), name)
	return name
}

func class(w *table.Walker, n syntax.Node, d *udg.Def) {
	name := n.Field("name")
	d.Name, d.Flags = cmp.Or(name.Field("name"), name).Text(), udg.Open
	if name.Kind() == "scope_resolution" {
		d.Owner = udg.Expr(strings.TrimSuffix(string(constantName(w, name)), "."+d.Name))
	}
	if base := n.Find("superclass/0"); base.Exists() {
		d.Bases = []udg.Ref{{Target: w.Walk(base), At: base.Start()}}
	}
}

func singletonClass(w *table.Walker, n syntax.Node) udg.Expr {
	defer w.Leave(w.Enter(w.In))
	w.Bind(inSingleton, udg.Self)
	return w.Walk(n.Field("body"))
}

func method(w *table.Walker, n syntax.Node, d *udg.Def) {
	d.Flags = 0 // an empty method is no declaration
	if n.Kind() == "singleton_method" || w.IsLocal(inSingleton) {
		d.Flags = udg.Static
	} else if d.Name == "initialize" {
		d.Flags = udg.Constructor
	}
}

func alias(w *table.Walker, n syntax.Node) udg.Expr {
	w.Define(n, udg.Def{Kind: udg.KindAlias, Name: symbol(n.Field("name")), Type: udg.Self.Dot(symbol(n.Field("alias")))})
	return udg.Unknown
}

func symbol(n syntax.Node) string { return strings.TrimPrefix(n.Text(), ":") }

func self(w *table.Walker, _ syntax.Node) udg.Expr {
	if d := w.Def(w.In); d.Kind == udg.KindClass || d.Flags&udg.Static != 0 {
		return udg.Self.Class()
	}
	return udg.Self
}

func field(_ *table.Walker, n syntax.Node) udg.Expr { return udg.Self.Dot(n.Text()) }

// identifier is a local variable, or else a call with no arguments.
func identifier(w *table.Walker, n syntax.Node) udg.Expr {
	if w.IsLocal(n.Text()) {
		return w.Name(n.Text())
	}
	return call(w, n)
}

func call(w *table.Walker, n syntax.Node) udg.Expr {
	name, receiver, arguments := cmp.Or(n.Field("method"), n), udg.Expr(""), n.FindAll("arguments/*|block")
	target := udg.Expr(name.Text())
	if r := n.Field("receiver"); r.Exists() {
		if receiver = w.Walk(r); patches(w, n, receiver) {
			return udg.Unknown
		}
		target = receiver.Dot(name.Text())
	} else if declares(w, name.Text(), n.FindAll("arguments/*")) {
		return udg.Unknown
	}
	switch around := w.Def(w.In); name.Text() {
	case "new":
		instance := cmp.Or(receiver, udg.Self.Class()).Instance()
		w.Invoke(name, instance, udg.Unknown, arguments)
		return instance
	case "class":
		return receiver.Class()
	case "super":
		if target = udg.Super.Dot(around.Name); around.Flags&udg.Constructor != 0 {
			target = udg.Super.Instance()
		} else if around.Flags&udg.Static != 0 {
			target = udg.Super.Class().Dot(around.Name)
		}
	}
	return w.Invoke(name, target, receiver, arguments)
}

// declares reads a call that adds to the file or the class, such as require or include.
func declares(w *table.Walker, method string, arguments []syntax.Node) (handled bool) {
	inClass := w.Def(w.In).Kind == udg.KindClass
	mixed := 0
	for _, argument := range arguments {
		switch name, isSymbol := symbol(argument), argument.Kind() == "simple_symbol"; {
		case method == "require" && argument.Kind() == "string":
			w.Import(argument, udg.Import{Module: argument.First().Text(), All: true})
		case method == "require_relative" && argument.Kind() == "string":
			w.Import(argument, udg.Import{Module: "./" + argument.First().Text(), All: true})
		case method == "resources" && isSymbol:
			resources(w, name)
			continue
		case !inClass:
			continue
		case argument.Kind() == "self":
			continue
		case method == "include" || method == "prepend" || method == "extend":
			// The last call comes first. What is extended must not hide the superclass's methods.
			base, place := mixin(w, method, argument), mixed
			if mixed++; method == "extend" || w.IsLocal(inSingleton) {
				base.Use, place = udg.UseCall, len(w.Def(w.In).Bases)
			}
			w.Def(w.In).Bases = slices.Insert(w.Def(w.In).Bases, place, base)
		case isSymbol && method == "alias_method" && argument.Next().Exists():
			w.Define(argument, udg.Def{Kind: udg.KindAlias, Name: name, Type: udg.Self.Dot(symbol(argument.Next()))})
		case isSymbol && (method == "attr_reader" || method == "attr_accessor"):
			w.Define(argument, udg.Def{Kind: udg.KindFunction, Name: name, Type: udg.Self.Dot("@" + name), Flags: udg.Hidden})
		case isSymbol && (strings.HasPrefix(method, "before_") || strings.HasPrefix(method, "after_") || method == "validate"): // Rails' callbacks
			w.Use(udg.Ref{Target: udg.Self.Dot(name), At: argument.Start(), Detail: "refers"})
		default:
			continue
		}
		handled = true
	}
	return handled
}

// mixin is the base that an argument of include, prepend or extend gives.
func mixin(w *table.Walker, method string, argument syntax.Node) udg.Ref {
	base := udg.Ref{Target: w.Walk(argument), At: argument.Start(), Detail: method}
	if method == "prepend" {
		base.Use = udg.UsePrepend
	}
	return base
}

// patches reads "Shop::Order.prepend(Audit)" at the top of a file.
func patches(w *table.Walker, n syntax.Node, class udg.Expr) (handled bool) {
	isConstant := func(n syntax.Node) bool { return n.Kind() == "constant" || n.Kind() == "scope_resolution" }
	if w.In != 0 || n.Field("method").Text() != "prepend" || !isConstant(n.Field("receiver")) || !isConstant(n.Find("arguments/0")) {
		return false
	}
	d := udg.Def{Kind: udg.KindClass, Name: udg.Extension, Owner: class, Flags: udg.Hidden}
	for _, argument := range n.FindAll("arguments/*") {
		d.Bases = append(d.Bases, mixin(w, "prepend", argument))
	}
	w.ExportAs(strings.TrimPrefix(string(class), string(udg.Global)+"."), udg.Extension, w.Add(n, d))
	return true
}

// resources adds the routes that Rails gives a controller.
func resources(w *table.Walker, name string) {
	for _, r := range [...]struct{ method, path, action string }{
		{"GET", "", "index"}, {"POST", "", "create"}, {"GET", "/:id", "show"}, {"PUT", "/:id", "update"}, {"PATCH", "/:id", "update"}, {"DELETE", "/:id", "destroy"},
	} {
		w.Route(w.In, r.method, "/"+name+r.path, syntax.RailsAction(name, r.action))
	}
}

// pattern binds the variables of "in [a, {b:}]".
func pattern(w *table.Walker, n syntax.Node) udg.Expr {
	for child := range n.Children() {
		switch {
		case child.Kind() == "identifier", child.Kind() == "hash_key_symbol" && !child.Next().Exists():
			w.Bind(child.Text(), udg.Unknown)
		default:
			w.Walk(child)
		}
	}
	return udg.Unknown
}

func assignment(w *table.Walker, n syntax.Node) udg.Expr {
	left, right := n.Field("left"), n.Field("right")
	if maker := right.Field("receiver").Text(); left.Kind() == "constant" && (maker == "Struct" || maker == "Class" || maker == "Data") {
		return madeClass.Rule(w, n)
	}
	value := w.Walk(right)
	switch left.Kind() {
	case "identifier":
		w.Bind(left.Text(), value)
	case "constant":
		w.Define(left, udg.Def{Kind: udg.KindVariable, Name: left.Text(), Type: value})
	case "instance_variable", "class_variable":
		w.DeclareField(left, left.Text(), value)
	case "call":
		w.Call(left, w.Walk(left.Field("receiver")).Dot(left.Field("method").Text()+"="))
	case "left_assignment_list":
		for _, name := range left.FindAll("identifier|*/identifier") {
			w.Bind(name.Text(), udg.Unknown)
		}
	default:
		w.Walk(left)
	}
	return value
}

// madeClass is "A = Struct.new(:x) do ... end" and "A = Class.new(B)".
var madeClass = table.Class{Name: "left", Body: "right/block/body", Adjust: func(w *table.Walker, n syntax.Node, d *udg.Def) {
	if base := n.Find("right/arguments/0"); n.Find("right/receiver").Text() == "Class" && base.Exists() {
		d.Bases = []udg.Ref{{Target: w.Walk(base), At: base.Start()}}
	}
	d.Flags = udg.Open
}}

func rescue(w *table.Walker, n syntax.Node) udg.Expr {
	w.Bind(n.Find("variable/0").Text(), w.Children(n.Field("exceptions")).Instance())
	w.Walk(n.Field("body"))
	return udg.Unknown
}

type finder struct{ tree *udg.Tree }

// Find looks for a required file beside the one that asks, or in a folder that
// Bundler or a test runner puts on the load path.
func (f finder) Find(from, module, _ string) []string {
	file := strings.TrimSuffix(module, ".rb") + ".rb"
	paths := slices.DeleteFunc(f.tree.Named(path.Base(file)), func(p string) bool {
		if strings.HasPrefix(module, ".") {
			return p != path.Join(path.Dir(from), file)
		}
		root, ok := strings.CutSuffix("/"+p, "/"+file)
		return !ok || root != "" && !slices.Contains([]string{"lib", "test", "spec"}, path.Base(root))
	})
	return syntax.NearestOf(from, paths)
}
