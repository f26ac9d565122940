package python

import (
	"cmp"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

type walker struct {
	*syntax.Writer
	// branches has, for each definition in a block that may be skipped, where that block starts.
	branches map[udg.Scope]int
}

func (w walker) children(n syntax.Node) {
	for child := range n.Children() {
		w.walk(child)
	}
}

// walk records what n defines and uses, and gives its value.
func (w walker) walk(n syntax.Node) udg.Expr {
	switch n.Kind() {
	case "identifier":
		return w.Name(n.Text())
	case "attribute":
		object, name := w.walk(n.Field("object")), n.Field("attribute").Text()
		if name == "__class__" && object == udg.Self {
			return object.Class()
		}
		if syntax.Known(object) && n.Role() != "function" {
			w.Use(udg.Ref{Target: object.Dot(name), Use: udg.UseGet, At: n.Field("attribute").Start()})
		}
		return object.Dot(name)
	case "call":
		return w.call(n)
	case "subscript":
		value := w.walk(n.Field("value"))
		for index := range n.Fields("subscript") {
			w.walk(index)
		}
		if n.Role() == "left" && n.Parent().Kind() == "assignment" {
			w.implicit(n, value, "__setitem__")
		} else {
			w.implicit(n, value, "__getitem__")
		}
		if n.Field("subscript").Kind() == "slice" {
			return value
		}
		return value.Element()
	case "parenthesized_expression", "await":
		return w.walk(n.First())
	case "boolean_operator":
		return w.logical(n)
	case "conditional_expression":
		value := w.walk(n.First())
		w.walk(n.First().Next())
		return udg.OneOf(value, w.walk(n.First().Next().Next()))
	case "string":
		if n.Parent().Kind() != "expression_statement" {
			w.Literal(n)
		}
		w.children(n)
		return udg.Foreign
	case "concatenated_string", "dictionary", "set", "integer", "float", "true", "false":
		w.children(n)
		return udg.Foreign
	case "list", "tuple":
		first := w.walk(n.First())
		for item := n.First().Next(); item.Exists(); item = item.Next() {
			w.walk(item)
		}
		return syntax.Either(first.Many(), udg.Foreign)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		defer w.Leave(w.Enter(w.In))
		for clause := n.First().Next(); clause.Exists(); clause = clause.Next() {
			w.walk(clause)
		}
		return syntax.Either(w.walk(n.First()).Many(), udg.Foreign)
	case "lambda":
		defer w.Leave(w.Enter(w.In))
		w.parameters(n.Field("parameters"), "")
		w.walk(n.Field("body"))
	case "assignment":
		value := w.walk(n.Field("right"))
		if declared := w.annotation(n.Field("type")); syntax.Known(declared) {
			w.assign(n.Field("left"), declared, 0)
		} else {
			w.assign(n.Field("left"), value, udg.Inferred)
		}
		return value
	case "named_expression":
		value := w.walk(n.Field("value"))
		w.assign(n.Field("name"), value, udg.Inferred)
		return value
	case "for_statement", "for_in_clause":
		collection := w.walk(n.Field("right"))
		w.implicit(n, collection, "__iter__")
		w.bind(n.Field("left"), collection.Element())
		for rest := n.Field("right").Next(); rest.Exists(); rest = rest.Next() {
			w.walk(rest)
		}
	case "as_pattern":
		value := w.walk(n.First())
		if n.Parent().Kind() == "except_clause" {
			value = value.Instance()
		}
		w.bind(cmp.Or(n.Field("alias").First(), n.First().Next()), value)
		return value
	case "match_statement":
		subject := w.walk(n.Field("subject"))
		for clause := range n.Field("body").Children() {
			for part := range clause.Children() {
				if class := w.pattern(part, subject); syntax.Known(class) {
					w.bind(n.Field("subject"), class)
				}
			}
		}
	case "block":
		w.block(n)
	case "assert_statement":
		w.children(n)
		w.narrow(n.First())
	case "keyword_argument":
		w.walk(n.Field("value"))
	case "return_statement":
		w.returns(w.walk(n.First()))
	case "yield":
		w.yields(w.walk(n.First()))
	case "with_item":
		manager := w.walk(n.First())
		w.implicit(n, manager, "__enter__")
		w.implicit(n, manager, "__exit__")
	case "decorated_definition":
		w.definition(n, n.Field("definition"))
	case "function_definition", "class_definition":
		w.definition(n, n)
	case "import_statement", "import_from_statement":
		w.imports(n)
	default:
		w.children(n)
	}
	return udg.Unknown
}

// yieldsResult is bound in a fixture or a context manager, whose user gets what it yields.
const yieldsResult = "<yields its result>"

// annotated is bound to whether the current function declares its result.
const annotated = "<annotated>"

// returns adds a value to those that the current function may give, unless it declares its result.
func (w walker) returns(value udg.Expr) {
	if d := w.Def(w.In); d.Kind == udg.KindFunction && w.Name(annotated) == udg.Unknown {
		d.Type = udg.OneOf(d.Type, value)
	}
}

func (w walker) yields(value udg.Expr) {
	switch d := w.Def(w.In); {
	case !w.IsLocal(yieldsResult):
		w.returns(value.Many())
	case d.Type == w.Name(annotated): // which names the generator, and not what its user gets
		d.Type = syntax.Either(value, d.Type)
	default:
		d.Type = udg.OneOf(d.Type, value)
	}
}

// implicit records the call of a special method that the syntax at n makes.
func (w walker) implicit(n syntax.Node, object udg.Expr, method string) {
	if syntax.Known(object) {
		w.Use(udg.Ref{Target: object.Dot(method), At: n.Start(), Detail: "implicitly"})
	}
}

func (w walker) call(n syntax.Node) udg.Expr {
	function, arguments := n.Field("function"), n.Field("arguments")
	target, name := w.walk(function), function
	if function.Kind() == "attribute" {
		name = function.Field("attribute")
	}
	var first udg.Expr
	w.Arguments(name.Text(), func() {
		if arguments.Kind() != "argument_list" {
			first = w.walk(arguments)
			return
		}
		first = w.walk(arguments.First())
		for rest := arguments.First().Next(); rest.Exists(); rest = rest.Next() {
			w.walk(rest)
		}
	})
	switch target {
	case "super":
		if arguments.First().Exists() {
			return first.Above()
		}
		return udg.Super
	case "type":
		return first.Class()
	case "list", "sorted", "reversed", "tuple", "set", "iter":
		w.Call(name, target)
		return syntax.Either(first.Element().Many(), udg.Foreign)
	case "str", "repr", "len", "hash":
		w.implicit(name, first, "__"+string(target)+"__")
	case "getattr", "next":
		return udg.Unknown
	}
	if name != function && name.Text() == "__init__" {
		target = target[:len(target)-len(".__init__")].Dot(udg.Init)
	}
	return w.Call(name, target)
}

// pattern binds the names that a case pattern captures of a subject, and gives
// the instance that it tests for. It walks anything else.
func (w walker) pattern(n syntax.Node, subject udg.Expr) (class udg.Expr) {
	switch first := n.First(); n.Kind() {
	case "case_pattern":
		return w.pattern(first, subject)
	case "as_pattern":
		class = w.pattern(first, subject)
		w.bind(first.Next(), syntax.Either(class, subject))
	case "class_pattern":
		class = udg.Expr(first.Text()).Instance()
		for part := first.Next(); part.Exists(); part = part.Next() {
			if keyword := part.First(); keyword.Kind() == "keyword_pattern" {
				w.pattern(keyword.First().Next(), class.Dot(keyword.First().Text()))
			} else {
				w.pattern(part, udg.Unknown)
			}
		}
	case "dotted_name", "splat_pattern":
		if !first.Next().Exists() {
			w.bind(first, subject)
		}
	case "list_pattern", "tuple_pattern", "dict_pattern", "union_pattern":
		for part := range n.Children() {
			w.pattern(part, subject.Element())
		}
	default:
		w.walk(n)
	}
	return class
}

// assign makes a variable of the function, the class or the file, or an
// attribute of the enclosing class.
func (w walker) assign(target syntax.Node, value udg.Expr, flags udg.Flags) {
	inFunction := w.Def(w.In).Kind == udg.KindFunction
	switch {
	case target.Kind() == "identifier" && !inFunction:
		w.Add(target, udg.Def{Kind: udg.KindVariable, Name: target.Text(), Type: value, Flags: flags})
	case target.Kind() == "attribute":
		class, object := w.Def(w.In).In, w.walk(target.Field("object"))
		w.Use(udg.Ref{Target: object.Dot(target.Field("attribute").Text()), Use: udg.UseSet, At: target.Start()})
		if object == udg.Self && w.Def(class).Kind == udg.KindClass {
			defer w.Leave(w.Enter(class))
			w.Add(target, udg.Def{Kind: udg.KindVariable, Name: target.Field("attribute").Text(), Type: value, Flags: flags})
		}
	default:
		w.bind(target, value)
	}
}

func (w walker) bind(target syntax.Node, value udg.Expr) {
	switch target.Kind() {
	case "identifier":
		w.Bind(target.Text(), value)
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern", "tuple":
		for part := range target.Children() {
			w.bind(part, udg.Unknown)
		}
	default:
		w.walk(target)
	}
}
