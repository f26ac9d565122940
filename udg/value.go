package udg

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// A resolver finds the edges of one file, its origin. It remembers nothing
// between files, so cycles in the code resolve the same way in any order.
type resolver struct {
	ctx    context.Context
	graph  *Graph
	origin *source
	depth  int
	// speaker holds the rules of the expression being followed, if any.
	speaker *Rules
	// exprScope is the scope in which that expression is written.
	exprScope symbol
	// bridge is the one last asked about, and onBridge has its exports.
	bridge   string
	onBridge exportIndex

	*memos
}

// memos hold what a resolver has worked out.
type memos struct {
	tops     map[topKey]value
	values   map[symbol]value
	owners   map[symbol]value
	lineages map[symbol][]symbol
	imported map[*Import]value
	packages map[*source]map[string]value
	views    map[*source]*view
	headers  map[*source]*view
	sorted   map[sortedKey][]export
	targets  map[*Export]value
	modules  map[moduleKey]*view
}

// clear empties the tables, and keeps their memory for the next file.
func (m *memos) clear() {
	clear(m.tops)
	clear(m.values)
	clear(m.owners)
	clear(m.lineages)
	clear(m.imported)
	clear(m.packages)
	clear(m.views)
	clear(m.headers)
	clear(m.sorted)
	clear(m.targets)
	clear(m.modules)
}

// maxDepth bounds chains of aliases, imports and bases.
const maxDepth = 100

// A value is what an expression stands for. The zero value is unknown.
type value struct {
	// symbols are the definitions named: several if they are overloads.
	symbols []symbol
	// variables are those that share their name with the functions in symbols.
	variables []symbol
	// module and from are set for a module, as the file from spells it.
	module string
	from   *source
	// many counts the collections around the value.
	many int
	// skip leaves out the members of so many classes at the start of its lineage.
	skip int
	// exported says that the module is on a bridge, and so exists though it has no file.
	exported bool
	// property says that the function is read like a variable.
	property bool
	// instance tells a value of a class from the class.
	instance bool
	// foreign says that it is known to be defined outside the tree.
	foreign bool
	// method marks a built-in method, whose call gives the rest of the value.
	method bool
	// guess marks a value reached by a naming convention, or through a header that may not be the right one.
	guess bool
	// alternatives are set, in place of all above but guess, if it is one of several values.
	alternatives []value
}

var foreign = value{foreign: true}

func (v value) found() bool { return len(v.symbols) > 0 || v.from != nil }

func (v value) kind() Kind {
	if len(v.symbols) == 0 {
		return ""
	}
	return v.symbols[0].def().Kind
}

func (v value) isType() bool { return len(v.symbols) > 0 && v.symbols[0].def().isType() }

// withArity keeps, of several classes of one name, those with so many type parameters.
func (v value) withArity(arity int) value {
	differs := func(s symbol) bool { return s.def().Required != arity }
	if len(v.symbols) > 1 && v.isType() && slices.ContainsFunc(v.symbols, differs) {
		if fitting := slices.DeleteFunc(slices.Clone(v.symbols), differs); len(fitting) > 0 {
			v.symbols = fitting
		}
	}
	return v
}

// remembered computes table[key] once. While it does, the key has the zero
// value, which ends any cycle.
func remembered[K comparable, V any](r *resolver, table *map[K]V, key K, compute func() V) V {
	v, ok := (*table)[key]
	if ok || r.depth >= maxDepth {
		return v
	}
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = v
	r.depth++
	v = compute()
	r.depth--
	(*table)[key] = v
	return v
}

// eval follows e from a scope of src. If e ends at a variable, the result is
// the variable and not its value.
func (r *resolver) eval(src *source, in Scope, e Expr) value {
	defer func(speaker *Rules, exprScope symbol) { r.speaker, r.exprScope = speaker, exprScope }(r.speaker, r.exprScope)
	r.speaker, r.exprScope = src.rules, symbol{src, in}
	if strings.HasPrefix(string(e), alternativeMark) {
		var v value
		for _, alternative := range e.alternatives() {
			v = v.or(r.eval(src, in, alternative))
		}
		return v
	}
	if class, rest, ok := strings.Cut(string(e), "."+string(Super)); ok {
		return r.follow(r.above(r.self(src, in), r.valueOf(r.eval(src, in, Expr(class)))), strings.TrimPrefix(rest, "."))
	}
	first, rest, _ := strings.Cut(string(e), ".")
	var v value
	switch Expr(first) {
	case "", Unknown:
	case Foreign:
		v = foreign
	case Self:
		v = r.self(src, in)
		v.instance = true
	case Super:
		v = r.self(src, in)
		v = r.above(v, v)
	case Anonymous: // one of the nameless objects of this scope
		for _, object := range r.lookup(src, in, first, false).symbols {
			v = v.or(value{symbols: []symbol{object}})
		}
	case Global:
		first, rest, _ = strings.Cut(rest, ".")
		v = r.lookup(src, inFile, first, wantsType(rest))
	default:
		if !strings.HasPrefix(first, exportedMark) {
			name, arity := cutArity(first)
			v = r.lookup(src, in, name, wantsType(rest)).withArity(arity)
			if v.kind() == KindFunction && slices.ContainsFunc(v.symbols, symbol.isExtension) {
				v = r.forImplicitReceiver(src, in, v)
			}
		} else if name, ok := strings.CutPrefix(first, exportedMark+LinkerBridge+nameBreak); ok {
			v = r.linked(src, name)
		} else if v = r.nearestOf(src, r.exportedAs(src, first), wantsType(rest)); !v.found() {
			v = foreign
		}
	}
	return r.follow(v, rest)
}

// evalType follows the name of a type.
func (r *resolver) evalType(src *source, in Scope, e Expr) value {
	return r.eval(src, in, e.Instance())
}

func wantsType(rest string) bool { return strings.HasPrefix(rest, stepInstance) }

// follow takes the steps of an expression after its first.
func (r *resolver) follow(v value, steps string) value {
	for steps != "" {
		var step string
		step, steps, _ = strings.Cut(steps, ".")
		v = r.take(v, step, wantsType(steps))
	}
	return v
}

// take takes one step from v.
func (r *resolver) take(v value, step string, wantType bool) value {
	if v.variables != nil && !strings.HasPrefix(step, "(") {
		v.symbols, v.variables = v.variables, nil
	}
	v = r.valueOf(v)
	guess := v.guess
	switch {
	case v.alternatives != nil:
		return v.mapped(func(alternative value) value { return r.take(alternative, step, wantType) })
	case step == stepInstance && v.from != nil && v.from.rules.Qualified:
		v = value{foreign: true, many: v.many} // a type that was taken for the start of a module's name
	case step == stepInstance:
		v.instance = true
	case step == stepClass:
		v.instance = false
	case step == stepMany:
		v.many++
	case step == stepPointee:
		v.many = max(v.many-1, 0)
	case step == stepElement:
		v = r.element(v)
	case strings.HasPrefix(step, "("):
		i, _ := strconv.Atoi(strings.Trim(step, "()"))
		v = r.result(v, i)
	default:
		name, arity := cutArity(step)
		v = r.memberOrExtension(v, name, wantType).withArity(arity)
	}
	v.guess = v.guess || guess
	return v
}

// valueOf replaces a variable, an alias or a property by what it holds.
func (r *resolver) valueOf(v value) value {
	if v = v.amongRivals(); v.alternatives != nil {
		return v.mapped(r.valueOf)
	}
	if len(v.symbols) == 0 {
		return v
	}
	if d := v.symbols[0].def(); d.Kind != KindVariable && d.Kind != KindAlias && d.Flags&Property == 0 && !v.property {
		return v
	}
	// A variable may be assigned in several places, of which some say nothing.
	var held value
	for _, sym := range v.symbols[:min(len(v.symbols), 8)] {
		assigned := remembered(r, &r.values, sym, func() value {
			return r.valueOf(r.eval(sym.src, sym.def().In, sym.def().Type))
		})
		if sym.def().Flags&Inferred != 0 {
			held = held.or(assigned)
		} else if assigned.tells() || assigned.foreign { // a declared type decides
			held = assigned
			break
		}
	}
	held.guess = held.guess || v.guess
	return held
}

// element steps into a collection, or into a named type that is one.
func (r *resolver) element(v value) value {
	if v.many == 0 && v.isType() && v.symbols[0].def().Type != "" {
		sym := v.symbols[0]
		v = remembered(r, &r.values, sym, func() value { return r.eval(sym.src, sym.def().In, sym.def().Type) })
	}
	if v.many == 0 {
		return value{foreign: v.foreign}
	}
	v.many--
	return v
}

// result is the i-th result of calling v.
func (r *resolver) result(v value, i int) value {
	switch {
	case v.method && i == 0:
		v.method = false
		return v
	case v.from != nil:
		if whole := r.valueOf(r.member(v, Default, false)); len(whole.symbols) > 0 {
			return r.result(whole, i)
		}
		return foreign
	case v.isType() && !v.instance && i == 0:
		v.instance = true
		return v
	case v.kind() != KindFunction:
		return value{foreign: v.foreign}
	}
	sym := v.symbols[0]
	if last := v.symbols[len(v.symbols)-1]; !sym.src.rules.Overloads && last.src == sym.src && last.def().Type != "" {
		sym = last // which replaces the earlier ones
	}
	results := strings.Split(string(sym.def().Type), ",")
	if i >= len(results) || i < 0 {
		return value{}
	}
	// The memo is by function and result, which a scope past the last stands for.
	key := symbol{sym.src, sym.scope + Scope(i*len(sym.src.defs))}
	result := remembered(r, &r.values, key, func() value { return r.valueOf(r.eval(sym.src, sym.scope, Expr(results[i]))) })
	result.guess = result.guess || v.resultsDiffer()
	return result
}

// resultsDiffer tells whether what v gives depends on which overload is called.
// In C++ those mostly differ in const alone.
func (v value) resultsDiffer() bool {
	first := v.symbols[0]
	return v.kind() == KindFunction && first.src.rules.Overloads && !first.src.rules.Includes && slices.ContainsFunc(v.symbols, func(s symbol) bool {
		return s.src == first.src && s.def().In == first.def().In && s.def().Type != first.def().Type
	})
}

func (r *resolver) memberOrExtension(v value, n string, wantType bool) value {
	m := r.member(v, n, wantType)
	if r.speaker != nil && r.speaker.Extensions && !m.found() && !m.method && !wantType {
		if extension := r.extension(v, n); extension.found() {
			return extension
		}
	}
	return m
}

// member looks a name up inside v, which is not a variable.
func (r *resolver) member(v value, n string, wantType bool) value {
	rules := cmp.Or(r.speaker, r.origin.rules)
	switch {
	case v.many > 0:
	case v.from != nil:
		return r.moduleMember(v, n, wantType)
	case v.kind() == KindNamespace:
		if m := r.namespaceMember(v.symbols[0], n, wantType); m.found() {
			return m
		}
		return foreign
	case v.isType():
		if m := r.classMember(v, n, wantType); m.found() {
			return m
		}
	}
	switch {
	case v.many > 0 && slices.Contains(rules.Elements, n):
		v.many--
		v.method = true
		return v
	case v.found() && slices.Contains(rules.Copies, n):
		v.method = true
		return v
	}
	return value{foreign: v.foreign || v.many > 0}
}

// named makes the value of the definitions that share a name in one place.
// Where the name is several things, code comes before data.
func named(symbols []symbol, wantType bool) value {
	if len(symbols) == 0 {
		return value{}
	}
	rank := func(sym symbol) int {
		switch d := sym.def(); {
		case d.isType():
			return 1
		case d.Kind == KindAlias || d.Kind == KindNamespace:
			return 2
		case wantType && sym.src.rules.ImplicitSelf:
			return 9
		case d.Kind == KindFunction && wantType:
			return 3
		case d.Kind == KindFunction:
			return 0
		}
		return 4
	}
	best := 8
	for _, sym := range symbols {
		best = min(best, rank(sym))
	}
	var v value
	for _, sym := range symbols {
		if best == 0 && sym.def().Kind == KindVariable && sym.src.rules.Overloads {
			v.variables = append(v.variables, sym)
		}
	}
	v.symbols = slices.DeleteFunc(symbols, func(sym symbol) bool { return rank(sym) != best })
	return v
}
