package udg

import (
	"slices"
	"strings"
)

type topKey struct {
	src      *source
	in       Scope
	name     string
	wantType bool
}

type moduleKey struct {
	from         *source
	module, name string
}

// lookup finds a name from a scope outwards.
func (r *resolver) lookup(src *source, in Scope, n string, wantType bool) value {
	if src.rules.Objects { // in QML, an id comes before any property
		if v := named(src.symbols(inFile, n), wantType); v.found() {
			return v
		}
	}
	inComponent, inClass, instance := false, false, false
	for s := in; s != inFile; s = src.def(s).In {
		d, here := src.def(s), symbol{src, s}
		var v value
		switch {
		case d.Kind == KindNamespace:
			v = r.namespaceMember(here, n, wantType)
		case d.Kind == KindComponent && src.rules.Objects:
			// A binding sees its own object and the root, not the objects between.
			if !inComponent || d.In == inFile || d.Flags&Hoisted != 0 && len(d.Bases) > 0 && d.Bases[0].Use != UseRead {
				v = r.classMember(value{symbols: []symbol{here}}, n, wantType)
			}
			inComponent = true
		case d.isType() && src.rules.ImplicitSelf:
			v = r.classMember(value{symbols: []symbol{here}, instance: instance}, n, wantType)
			if inClass && src.rules.ClassMethods && v.kind() == KindFunction {
				v = value{}
			}
			inClass = true
		case d.isType():
			// The body of a class sees its nested classes; its methods do not.
			if v = named(src.symbols(s, n), wantType); s != in || !v.isType() {
				v = value{}
			}
		default:
			v, instance = named(src.symbols(s, n), wantType), d.Flags&Static == 0
			if !v.found() && d.Receiver != "" && r.receiverOf(here).isType() {
				v = r.classMember(r.receiverOf(here), n, wantType)
			}
		}
		if !v.found() {
			v = r.bound(src, s, n, wantType)
		}
		if !v.found() && d.Owner != "" && src.rules.ImplicitSelf && r.depth < maxDepth {
			if owner := r.ownerOf(here); len(owner.symbols) > 0 {
				r.depth++
				v = r.lookup(owner.symbols[0].src, owner.symbols[0].scope, n, wantType)
				r.depth--
				v.foreign = false
			}
		}
		if v.found() || v.foreign {
			return v
		}
	}
	if v := r.top(src, n, wantType); v.found() || v.foreign {
		return v
	}
	return r.undeclared(src, n, wantType)
}

// top finds a name at the top of a file: what it defines, shares or imports.
func (r *resolver) top(src *source, n string, wantType bool) value {
	return remembered(r, &r.tops, topKey{src, inFile, n, wantType}, func() value {
		v := r.nearest(src, named(r.viewOf(src).lookup(name{inFile, n}), wantType))
		// A variable beside an import of its name is most often a fallback for it.
		if v.found() && (v.kind() != KindVariable || src.bindings[name{inFile, n}] == nil) {
			return v
		}
		if imported := r.bound(src, inFile, n, wantType); imported.found() || !v.found() {
			return imported
		}
		return v
	})
}

// nearest prefers, of rival definitions that are not overloads, those in src.
func (r *resolver) nearest(src *source, v value) value {
	if v = r.amongHeaders(v); len(v.symbols) < 2 || v.kind() == KindFunction && src.rules.Overloads {
		return v
	}
	if slices.ContainsFunc(v.symbols, func(s symbol) bool { return s.src == src }) {
		v.symbols = slices.DeleteFunc(v.symbols, func(s symbol) bool { return s.src != src })
	}
	return v
}

// undeclared is the meaning of a name that no scope has.
func (r *resolver) undeclared(src *source, n string, wantType bool) value {
	if src.rules.Uses != "" && src.pkg == "" && !src.rules.Objects && !src.rules.NativeModules {
		if v := r.exportedName(src, n, wantType); v.found() {
			return v
		}
	}
	switch {
	case src.rules.Qualified:
		return value{module: n, from: src}
	case src.rules.Objects:
		return remembered(r, &r.tops, topKey{src, inOutside, n, false}, func() value { return r.exportedToFile(src, n) })
	case src.rules.Folders:
		if v, ok := r.packagesOf(src)[n]; ok {
			return v
		}
	}
	return foreign
}

// packagesOf gives the modules that src imports with no name, by their Package.
func (r *resolver) packagesOf(src *source) map[string]value {
	return remembered(r, &r.packages, src, func() map[string]value {
		packages := map[string]value{}
		for i := range src.imports {
			if im := &src.imports[i]; im.As == "" && !im.All && !im.Shared && !im.Header {
				v := r.importedBy(src, im)
				for _, s := range r.filesOf(v, "").sources {
					packages[s.pkg] = v
				}
			}
		}
		return packages
	})
}

// bound finds a name among the imports of one scope.
func (r *resolver) bound(src *source, in Scope, n string, wantType bool) value {
	var fallback value
	for _, im := range src.bindings[name{in, n}] {
		v := r.importedBy(src, im)
		if r.exists(v) {
			return v
		}
		if fallback = v; !v.found() && !src.rules.Qualified {
			fallback = foreign
		}
	}
	if fallback.found() || fallback.foreign {
		return fallback
	}
	return r.wildcard(src, in, n, wantType)
}

// wildcard finds a name among the imports of one scope that bind every member.
func (r *resolver) wildcard(src *source, in Scope, n string, wantType bool) value {
	wildcards := src.bindings[name{in, ""}]
	if wildcards == nil {
		return value{}
	}
	return remembered(r, &r.tops, topKey{src, in, "*" + n, wantType}, func() value {
		var extensions value // which hide nothing, since they may be of another type
		for _, im := range wildcards {
			if im.Module == "" && strings.HasPrefix(string(im.Name)+".", n+".") {
				continue // "using namespace n" does not define n
			}
			whole := r.valueOf(r.importedBy(src, im))
			if src.rules.Reexports && !r.exists(whole) {
				continue
			}
			switch v := r.member(whole, n, wantType); {
			case !r.exists(v) || v.method:
			case v.kind() == KindFunction && slices.ContainsFunc(v.symbols, symbol.isExtension):
				extensions.symbols = append(extensions.symbols, v.symbols...)
			case extensions.found():
			default:
				return v
			}
		}
		return extensions
	})
}

// exists tells a thing in the tree from a module that is only a name so far.
func (r *resolver) exists(v value) bool {
	if v.from == nil || v.exported {
		return v.found()
	}
	_, native := r.nativeModule(v)
	return native || len(r.filesOf(v, "").sources) > 0
}

func (r *resolver) importedBy(src *source, im *Import) value {
	return remembered(r, &r.imported, im, func() value {
		if im.Module == "" {
			return r.eval(src, im.In, im.Name)
		}
		return r.follow(value{module: im.Module, from: src}, string(im.Name))
	})
}

// filesOf gives the files of a module in which to look for a name.
func (r *resolver) filesOf(module value, n string) *view {
	if !module.from.rules.ByName {
		n = ""
	}
	key := moduleKey{module.from, module.module, n}
	if v := r.modules[key]; v != nil {
		return v
	}
	paths := r.graph.find(module.from, module.module, n)
	// Where any file may define any name, most are sought in vain in each imported
	// package. Remembering that costs more than asking again.
	if rules := module.from.rules; paths == nil && rules.Uses != "" && !rules.NativeModules && !rules.Objects {
		return noFiles
	}
	v := &view{links: &r.graph.links, builds: r.origin.takenBy}
	for _, s := range r.graph.sources(r.ctx, paths) {
		v.add(s)
	}
	r.modules[key] = v
	return v
}

var noFiles = &view{}

func (r *resolver) moduleMember(module value, n string, wantType bool) value {
	rules, files := module.from.rules, r.filesOf(module, n)
	var v value
	if rules.NativeModules { // whose code comes before its stub
		if v = r.exportedMember(module, n, wantType); v.found() {
			return v
		}
	}
	if len(files.sources) == 1 && files.sources[0].rules.Reexports {
		if _, private := slices.BinarySearch(files.sources[0].private, n); private {
			v = r.wildcard(files.sources[0], inFile, n, wantType)
		} else {
			v = r.top(files.sources[0], n, wantType)
		}
	} else {
		v = named(files.lookup(name{inFile, n}), wantType)
	}
	if v.found() || v.foreign {
		return v
	}
	if whole := named(files.lookup(name{inFile, Default}), false); whole.found() {
		if rules.ByName {
			return whole
		}
		if whole = r.valueOf(whole); whole.isType() {
			return r.member(whole, n, wantType)
		}
	}
	if rules.Uses != "" && !rules.NativeModules {
		if v = r.exportedMember(module, n, wantType); v.found() || rules.Objects {
			return v
		}
	}
	if rules.Separator != "" {
		return value{module: strings.TrimSuffix(module.module, rules.Separator) + rules.Separator + n, from: module.from}
	}
	return foreign
}

func (r *resolver) namespaceMember(namespace symbol, n string, wantType bool) value {
	src, d := namespace.src, namespace.def()
	if !d.global {
		return named(src.symbols(namespace.scope, n), wantType)
	}
	return remembered(r, &r.tops, topKey{src, namespace.scope, n, wantType}, func() value {
		v := r.nearest(r.origin, named(r.viewOf(src).lookup(name{inFile, d.qualified + "." + n}), wantType))
		if !v.found() && src.rules.Reexports {
			return r.bound(src, namespace.scope, n, wantType)
		}
		return v
	})
}

// viewOf gives the files whose top-level names src has as its own. A header has
// those of the file that includes it, which completes the types it only declares.
func (r *resolver) viewOf(src *source) *view {
	if src.rules.Includes && r.origin.rules.Includes {
		src = r.origin
	}
	if v := r.views[src]; v != nil {
		return v
	}
	v := &view{links: &r.graph.links, builds: r.origin.takenBy}
	v.add(src)
	if src.rules.Includes && src != r.origin {
		for _, companion := range r.companions(src) {
			v.add(companion)
		}
	}
	if src.rules.Includes {
		r.addHeaders(v)
	} else {
		for _, s := range r.graph.sharedWith(r.ctx, src).sure {
			v.add(s)
		}
	}
	r.views[src] = v
	return v
}
