package udg

import (
	"cmp"
	"strings"
)

// useEdges adds the edges of one use of a name.
func (w *edgeWriter) useEdges(ref *Ref) {
	src, from := w.origin, symbol{w.origin, ref.In}
	if ref.Use == UseRequest {
		w.requestEdges(from, ref)
		return
	}
	if ref.Use == UseMention {
		if v := w.evalType(src, ref.In, ref.Target); v.isType() && !v.guess {
			w.importFile(w.home(v.symbols[0]).src.file.Path, ref.At, false)
		}
		return
	}
	w.targetEdges(from, w.eval(src, ref.In, ref.Target), ref)
}

// targetEdges adds the edges of a use whose target is v.
func (w *edgeWriter) targetEdges(from symbol, v value, ref *Ref) {
	if v.method || v.many > 0 {
		return
	}
	if v = v.amongRivals(); ref.Use == UseCall && w.valueOfAlias(v).alternatives != nil {
		v = w.valueOfAlias(v).mapped(func(alternative value) value {
			if callee := w.valueOfAlias(alternative); callee.isCalledBy(ref) {
				return callee
			}
			return value{}
		})
	}
	if v.alternatives != nil {
		for _, alternative := range v.each() {
			alternative.guess = true
			w.targetEdges(from, alternative, ref)
		}
		return
	}
	e := Edge{Kind: Invokes, Detail: ref.Detail, Guess: v.guess}
	switch ref.Use {
	case UseRead:
		w.readEdge(from, v, e, ref)
		return
	case UseGet, UseSet:
		w.propertyEdge(from, v, e, ref)
		return
	}
	w.stubEdges(from, v, ref)
	if v = w.valueOfAlias(v); v.from != nil {
		v = w.valueOfAlias(w.member(v, Default, false))
	}
	switch e.Guess = e.Guess || v.guess; {
	case v.kind() == KindFunction:
		w.callEdges(from, v.symbols, e, ref)
	case v.isType() && v.isCalledBy(ref):
		class := w.home(v.symbols[0])
		constructors := w.classMember(value{symbols: v.symbols[:1], skip: v.skip}, constructorName, false)
		// A constructor that calls another instantiates nothing.
		if ref.Target != Super.Instance() && ref.Target != Self.Instance() && class.def().id != "" {
			instantiates := e
			instantiates.Detail = cmp.Or(e.Detail, "instantiates")
			w.link(from, class, instantiates, ref.At)
		}
		if constructors.kind() == KindFunction {
			w.callEdges(from, constructors.symbols, e, ref)
		}
	case !v.found() && !v.foreign && ref.Detail == "":
		w.guessEdge(from, e, ref)
	}
}

// isCalledBy tells whether a call of v leads to code: v is a function, a module or a
// class, or the instance that the call makes.
func (v value) isCalledBy(call *Ref) bool {
	return !v.method && v.many == 0 && (v.kind() == KindFunction || v.from != nil ||
		v.isType() && (!v.instance || strings.HasSuffix(string(call.Target), stepInstance)))
}

func (w *edgeWriter) callEdges(from symbol, functions []symbol, e Edge, ref *Ref) {
	chosen, guess := w.choose(functions, ref)
	e.Guess = e.Guess || guess
	for i, callee := range chosen {
		callee = w.definitionOf(callee)
		e := e
		e.Guess = e.Guess || i > 0
		if d := callee.def(); d.id == "" { // such as a method of a Go interface
			if d.node == inFile {
				continue
			}
			e.Detail = "calls " + d.Name
		}
		w.link(from, callee, e, ref.At)
		w.implementationEdges(from, callee, e, ref.At)
	}
}

// implementationEdges leads straight to the code behind a declaration.
func (w *edgeWriter) implementationEdges(from, decl symbol, e Edge, line int) {
	for _, body := range w.implementations(decl) {
		e := e
		e.Guess, e.Detail = e.Guess || body.guess, "implementation of "+decl.def().Name
		w.link(from, body.symbol, e, line)
	}
}

// propertyEdge leads to the function that runs when a property is read or set.
// The getter is written first, and the setter next.
func (w *edgeWriter) propertyEdge(from symbol, v value, e Edge, ref *Ref) {
	if v.kind() != KindFunction {
		return
	}
	accessor := v.symbols[0]
	switch d := accessor.def(); {
	case d.Flags&Property != 0:
		if ref.Use == UseSet && len(v.symbols) > 1 && v.symbols[1].src == accessor.src {
			accessor = v.symbols[1]
		}
	case !v.property && (!w.origin.rules.Getters || accessor.src.rules.Getters || !strings.HasPrefix(d.Name, "is")):
		return
	case ref.Use == UseSet: // beside getName or isName
		setter := w.member(w.self(accessor.src, d.In), "set"+strings.TrimPrefix(strings.TrimPrefix(d.Name, "get"), "is"), false)
		if setter.kind() != KindFunction {
			return
		}
		accessor = setter.symbols[0]
	}
	if accessor.def().id != "" {
		w.link(from, accessor, e, ref.At)
	}
}

// readEdge leads to a property's getter, or else to the type that has it.
func (w *edgeWriter) readEdge(from symbol, v value, e Edge, ref *Ref) {
	if len(v.symbols) == 0 || v.symbols[0].src == w.origin && e.Detail == "" {
		return
	}
	target := v.symbols[0]
	d := target.def()
	if d.Kind == KindFunction {
		w.callEdges(from, v.symbols, e, ref)
		return
	}
	if d.Kind == KindNamespace && !w.origin.rules.Objects {
		return
	}
	if target.src == w.origin && w.origin.rules.Objects { // a file's own property
		return
	}
	e.Detail = cmp.Or(e.Detail, "reads "+d.Name)
	if d.Getter != "" && d.In != inFile {
		if getter := w.classMember(value{symbols: []symbol{{target.src, d.In}}}, d.Getter, false); getter.kind() == KindFunction {
			call := Ref{At: ref.At}
			if d.Flags&Variadic == 0 {
				call.Args = []Expr{}
			}
			w.callEdges(from, getter.symbols, e, &call)
			return
		}
	}
	w.link(from, target, e, ref.At)
}

// guessEdge links a call on an unknown receiver, if just one method nearby has
// its name.
func (w *edgeWriter) guessEdge(from symbol, e Edge, ref *Ref) {
	dot := strings.LastIndexByte(string(ref.Target), '.')
	if dot < 0 || w.valueOf(w.eval(w.origin, ref.In, ref.Target[:dot])).tells() {
		return
	}
	var methods []symbol
	for _, src := range w.nearby {
		if methods = src.appendSymbols(methods, src.names[name{inMethods, string(ref.Target[dot+1:])}]); len(methods) > 1 {
			return
		}
	}
	if len(methods) == 1 {
		e.Guess = true
		w.callEdges(from, methods, e, ref)
	}
}
