package python

import (
	"strings"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

// definition reads a class or function. whole includes its decorators.
func (w walker) definition(whole, n syntax.Node) {
	d := udg.Def{Kind: udg.KindFunction, Name: n.Field("name").Text()}
	var self udg.Expr
	fixture := false
	if w.Def(w.In).Kind == udg.KindClass {
		self = udg.Self
		switch d.Name {
		case "__init__":
			d.Flags = udg.Constructor
		case "__new__", "__init_subclass__":
			self = self.Class()
		}
	}
	for decorator := whole.First(); decorator.Kind() == "decorator"; decorator = decorator.Next() {
		switch name := decorator.First().Text(); {
		case isFixture(decorator):
			fixture = true
			w.defineFixture(whole, d.Name)
		case name == "staticmethod":
			self = ""
		case name == "classmethod":
			self = self.Class()
		case strings.HasSuffix(name, "property") || strings.HasSuffix(name, ".setter") || strings.HasSuffix(name, ".deleter"):
			d.Flags |= udg.Property
		}
	}
	if n.Kind() == "class_definition" {
		d.Kind, d.Flags = udg.KindClass, 0
		for base := range n.Field("superclasses").Children() {
			if base.Kind() == "subscript" {
				base = base.Field("value")
			}
			if target := w.walk(base); syntax.Known(target) {
				d.Bases = append(d.Bases, udg.Ref{Target: target, At: base.Start()})
			}
		}
	}
	d.Type = w.annotation(n.Field("return_type"))
	w.Unbind(d.Name)
	scope := w.Add(whole, d)
	if branch := whole.Parent(); isBranch(branch) && d.Name != "" {
		w.branches[scope] = branch.Start()
	}
	defer w.Leave(w.Enter(scope))
	if w.Bind(annotated, d.Type); d.Name != "" {
		w.Def(scope).End = whole.CodeEnd()
	}
	for decorator := whole.First(); decorator.Kind() == "decorator"; decorator = decorator.Next() {
		if w.Call(decorator, w.walk(decorator.First())); fixture || strings.HasSuffix(decorator.Text(), "contextmanager") {
			w.Bind(yieldsResult, udg.Self)
		}
	}
	if w.parameters(n.Field("parameters"), self); fixture || strings.HasPrefix(d.Name, "test") {
		w.useFixtures(n.Field("parameters"))
	}
	for part := range n.Children() {
		if part.Role() == "body" || part.Kind() == syntax.Error {
			w.children(part)
		}
	}
}

// parameters binds each parameter; the first is self, if that is not empty.
func (w walker) parameters(list syntax.Node, self udg.Expr) {
	for p := range list.Children() {
		name, value := p, w.annotation(p.Field("type"))
		if kind := p.Kind(); kind == "typed_parameter" || strings.HasSuffix(kind, "default_parameter") {
			name = p.First()
			w.walk(p.Field("value"))
		}
		w.bind(name, syntax.Either(self, value))
		self = ""
	}
}

// annotation gives a value of the type that n names.
func (w walker) annotation(n syntax.Node) udg.Expr {
	switch n.Kind() {
	case "type":
		return w.annotation(n.First())
	case "identifier", "attribute":
		switch syntax.LastName(n.Text()) {
		case "Self":
			return udg.Self
		case "Any", "object", "Callable":
			return ""
		}
		return w.walk(n).Instance()
	case "string":
		if name := n.Child("string_content").Text(); !strings.ContainsAny(name, "[]|, (\n") {
			return udg.Expr(name).Instance()
		}
	case "union_type", "binary_operator":
		if strings.Contains(n.Text(), "Callable") {
			return ""
		}
		return udg.OneOf(w.annotation(n.First()), w.annotation(n.First().Next()))
	case "generic_type", "subscript":
		first := n.First().Next()
		if first.Kind() == "type_parameter" {
			first = first.First()
		}
		name := n.First().Text()
		switch strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]) {
		case "union":
			var value udg.Expr
			for member := first; member.Exists(); member = member.Next() {
				value = udg.OneOf(value, w.annotation(member))
			}
			return value
		case "optional", "final", "classvar", "annotated":
			return w.annotation(first)
		case "callable": // what is returned tells more
			return ""
		case "type":
			return w.annotation(first).Class()
		case "list", "set", "frozenset", "sequence", "iterable", "iterator", "collection", "deque":
			return w.annotation(first).Many()
		case "dict", "mapping":
			return w.annotation(first.Next()).Many()
		}
		return w.annotation(n.First())
	}
	return ""
}

func (w walker) imports(n syntax.Node) {
	from := strings.Join(strings.Fields(n.Field("module_name").Text()), "")
	if n.Child("wildcard_import").Exists() {
		w.Import(n, udg.Import{Module: from, All: true})
	}
	for item := range n.Fields("name") {
		name, alias := item.Text(), item.Field("alias").Text()
		if alias != "" {
			name = item.Field("name").Text()
		}
		im := udg.Import{Module: name, As: alias}
		switch top, _, dotted := strings.Cut(name, "."); {
		case from != "":
			im.Module, im.Name = from, udg.Expr(name)
			fallthrough
		case !dotted:
			if alias == "" {
				im.As = name
			}
		case alias == "": // "import a.b" loads a.b and binds a
			w.Import(item, udg.Import{Module: top, As: top, Implicit: true})
		}
		w.Unbind(im.As)
		w.Import(item, im)
	}
}
