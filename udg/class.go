package udg

import (
	"cmp"
	"slices"
	"strings"
)

// self is the class that encloses a scope, or that owns the function that does.
func (r *resolver) self(src *source, in Scope) value {
	for s := in; s != inFile; s = src.def(s).In {
		if d := src.def(s); d.isType() && d.Name != Extension {
			return value{symbols: []symbol{{src, s}}}
		} else if d.Owner != "" {
			return r.ownerOf(symbol{src, s})
		}
	}
	return value{}
}

// above is an instance of self with only the members that come after those of
// class in its lineage. If class is not among them, it stands in for self.
func (r *resolver) above(self, class value) value {
	if !class.isType() {
		return value{foreign: class.foreign}
	}
	if !self.isType() || !slices.Contains(r.lineage(self.symbols[0]), class.symbols[0]) {
		self = class
	}
	return value{symbols: self.symbols[:1], instance: true, skip: slices.Index(r.lineage(self.symbols[0]), class.symbols[0]) + 1}
}

// home gives the main part of an Open class, and any other class itself.
func (r *resolver) home(class symbol) symbol {
	if d := class.def(); d.exportedAs != "" {
		module := strings.TrimSuffix(strings.TrimSuffix(d.exportedAs, d.Name), ".")
		if parts := r.exportedSymbols(r.origin, class.src.rules.Uses, module, d.Name); parts != nil && parts[0].def().isType() {
			return parts[0]
		}
	}
	return class
}

// ownerOf is the type or namespace of a member that is written outside it.
func (r *resolver) ownerOf(member symbol) value {
	return remembered(r, &r.owners, member, func() value {
		return r.evalType(member.src, member.def().In, member.def().Owner)
	})
}

// base resolves one base of a class.
func (r *resolver) base(class symbol, ref *Ref) value {
	src, in := class.src, class.def().In
	v := r.evalType(src, in, ref.Target)
	if slices.Contains(v.symbols, class) { // a class may extend the import that it hides
		v.symbols = slices.DeleteFunc(slices.Clone(v.symbols), func(s symbol) bool { return s == class })
		if !v.found() {
			v = r.valueOf(r.bound(src, inFile, string(ref.Target), true))
		}
	}
	return v.mapped(func(base value) value {
		if !base.isType() || base.many > 0 || base.symbols[0] == class {
			return value{}
		}
		return base
	})
}

// lineage lists a class and then its ancestors, each before its own bases. Only
// what is prepended to a class comes before it.
func (r *resolver) lineage(class symbol) []symbol {
	lineage := remembered(r, &r.lineages, class, func() []symbol {
		all, before := []symbol{class}, []symbol(nil)
		for _, part := range append([]symbol{class}, r.outside(class, Extension)...) {
			for i := range part.def().Bases {
				if base := r.base(part, &part.def().Bases[i]); base.found() {
					inherited := r.lineage(base.symbols[0])
					if part.def().Bases[i].Use == UsePrepend {
						before = append(before, inherited...)
						continue
					}
					// An ancestor that two bases share comes after both.
					all = slices.DeleteFunc(all, func(s symbol) bool { return s != class && slices.Contains(inherited, s) })
					all = append(all[:min(len(all), maxDepth)], inherited...)
				}
			}
		}
		return slices.Insert(all[:min(len(all), maxDepth)], 0, before[:min(len(before), maxDepth)]...)
	})
	if lineage == nil {
		return []symbol{class}
	}
	return lineage
}

// classMember finds a member of a class or of its ancestors. Overloads are
// gathered from all of them, the nearest first.
func (r *resolver) classMember(v value, n string, wantType bool) value {
	lineage := r.lineage(v.symbols[0])
	lineage = lineage[min(v.skip, len(lineage)):]
	var found value
	rules := cmp.Or(r.speaker, r.origin.rules)
	if rules.ClassMethods {
		// What is prepended overrides neither the class's constants nor its class methods.
		if own := slices.Index(lineage, v.symbols[0]); own > 0 && slices.ContainsFunc(r.ownMembers(lineage[own], n), func(s symbol) bool {
			return s.def().Kind != KindFunction || s.def().Flags&Static != 0 && !v.instance
		}) {
			lineage = lineage[own:]
		}
		first := slices.IndexFunc(lineage, func(class symbol) bool {
			return slices.ContainsFunc(r.ownMembers(class, n), func(s symbol) bool { return s.def().Flags&Static == 0 == v.instance })
		})
		if first < 0 && v.instance {
			return value{}
		}
		lineage = lineage[max(first, 0):] // a class may also use the methods of a module that it extends
	}
	for _, class := range lineage {
		var members []symbol
		switch acrossBridge := class.src.file.language.bridgeBit(rules.Uses) != 0; {
		case acrossBridge && rules.Objects && r.speaker != nil:
			return r.exposedMember(class, n, wantType)
		case acrossBridge && rules.NativeModules:
			members = r.exportedSymbols(class.src, rules.Uses, class.def().Name, n)
		}
		if members == nil {
			members = preferStatic(r.ownMembers(class, n), !v.instance)
		}
		own := named(members, wantType)
		switch {
		case !own.found():
		case found.found():
			if own.kind() == KindFunction {
				found.symbols = append(found.symbols, own.symbols...)
			} else if own.kind() == KindVariable && found.variables == nil {
				found.variables = own.symbols
			}
		case own.kind() == KindFunction && class.src.rules.Overloads && n != constructorName:
			found = own
			found.guess = r.isDoubtful(class)
		default:
			own.guess = r.isDoubtful(class)
			return own
		}
	}
	if !found.found() && rules.Getters && !wantType {
		return r.getter(v, n)
	}
	return found
}

// preferStatic keeps, of a class's and its instances' members of one name, the kind asked for.
func preferStatic(members []symbol, static bool) []symbol {
	fits := func(s symbol) bool { return s.def().Flags&Static != 0 == static }
	if len(members) > 1 && slices.ContainsFunc(members, fits) {
		return slices.DeleteFunc(members, func(s symbol) bool { return !fits(s) })
	}
	return members
}

func (r *resolver) ownMembers(class symbol, n string) []symbol {
	members := slices.DeleteFunc(class.src.symbols(class.scope, n), symbol.isExposedVariable)
	if len(members) > 0 && class.src.rules.Includes {
		return members // what is written outside only defines these
	}
	return append(members, r.outside(class, n)...)
}

// outside finds the members of a class that are written outside it, in the
// files that it shares and in the origin, or in the other parts of an Open class.
func (r *resolver) outside(class symbol, n string) []symbol {
	if full := class.def().exportedAs; full != "" {
		return slices.DeleteFunc(r.exportedSymbols(r.origin, class.src.rules.Uses, full, n), func(s symbol) bool {
			return s == class || s.src == class.src && s.def().In == class.scope
		})
	}
	view := r.viewOf(class.src)
	if len(view.sources) == 1 && !class.src.hasOutside && !r.origin.hasOutside {
		return nil
	}
	key := name{inOutside, class.def().Name + "." + n}
	members := view.lookup(key)
	if !slices.ContainsFunc(members, func(s symbol) bool { return s.src == r.origin }) {
		members = r.origin.appendSymbols(members, r.origin.names[key])
	}
	return slices.DeleteFunc(members, func(member symbol) bool { return !slices.Contains(r.ownerOf(member).symbols, class) })
}

// companions lists the files named like a header that include it.
func (r *resolver) companions(header *source) []*source {
	if known := header.companions.Load(); known != nil {
		return *known
	}
	path := header.file.Path
	stems := []string{stem(path)}
	for s, ok := strings.CutSuffix(stems[0], "_p"); ok; s, ok = strings.CutSuffix(s, "_p") { // Qt's private headers
		stems = append(stems, s)
	}
	var companions []*source
	for _, s := range stems {
		// Of the hundreds of files named main or util, only the nearest are parsed.
		var nearest []string
		shared := -1
		for _, p := range r.graph.links.tree.withStem(s) {
			lang := r.graph.builder.languageOf(p)
			if lang == nil || !lang.Rules.Includes || strings.HasPrefix(p[strings.LastIndexByte(p, '.'):], ".h") {
				continue
			}
			if n := sharedFolders(path, p); n > shared {
				nearest, shared = []string{p}, n
			} else if n == shared && len(nearest) < fewSources {
				nearest = append(nearest, p)
			}
		}
		for _, src := range r.graph.sources(r.ctx, nearest) {
			if r.includes(src, header) {
				companions = append(companions, src)
			}
		}
	}
	if r.ctx.Err() == nil {
		header.companions.Store(&companions)
	}
	return companions
}

// includes tells whether src includes header, directly or through one other.
func (r *resolver) includes(src, header *source) bool {
	return slices.ContainsFunc(r.graph.sharedWith(r.ctx, src).all(), func(s *source) bool {
		return s == header || slices.Contains(r.graph.sharedWith(r.ctx, s).all(), header)
	})
}

// definitionOf finds the body of a declared function in the origin, in the
// declaring file or in a companion of that. It gives decl back if there is none,
// or if several companions have one, as they do for different platforms.
func (r *resolver) definitionOf(decl symbol) symbol {
	d := decl.def()
	if d.Flags&Declaration == 0 || !decl.src.rules.Includes {
		return decl
	}
	keys := []name{{inFile, d.qualified}}
	rivals := decl.src.names[keys[0]]
	if d.In != inFile {
		keys = append(keys, name{inOutside, decl.src.def(d.In).Name + "." + d.key()})
		if !d.global {
			rivals = decl.src.names[name{d.In, d.key()}]
		}
	}
	bodyIn := func(src *source) symbol {
		for _, key := range keys {
			for _, body := range src.symbols(key.in, key.name) {
				b := body.def()
				if b.Kind == KindFunction && b.Flags&Declaration == 0 && strings.HasSuffix(d.qualified, b.qualified) &&
					declarationFor(b, decl.src.appendSymbols(nil, rivals)) == decl {
					return body
				}
			}
		}
		return symbol{}
	}
	if body := cmp.Or(bodyIn(decl.src), bodyIn(r.origin)); body.src != nil {
		return body
	}
	var found symbol
	for _, companion := range r.companions(decl.src) {
		body := bodyIn(companion)
		if body.src != nil && found.src != nil && body != found {
			return decl
		}
		found = cmp.Or(found, body)
	}
	return cmp.Or(found, decl)
}

// declarationFor picks the declaration that a definition belongs to: the one
// with its parameters or, as a type may be spelled in two ways, the only one
// with as many.
func declarationFor(body *def, candidates []symbol) symbol {
	var alike []symbol
	for _, c := range candidates {
		d := c.def()
		if d.Kind != KindFunction || d.Flags&Declaration == 0 || len(d.Params) != len(body.Params) && body.Flags&Sole == 0 {
			continue
		}
		if slices.Equal(d.Params, body.Params) && d.Flags&Const == body.Flags&Const {
			return c
		}
		alike = append(alike, c)
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return symbol{}
}
