package udg

import (
	"cmp"
	"slices"
)

// linked finds the C function that a file names on [LinkerBridge].
func (r *resolver) linked(src *source, n string) value {
	headers := r.headersOf(src)
	seen := slices.DeleteFunc(headers.lookup(name{inFile, n}), func(s symbol) bool { return s.def().Kind != KindFunction })
	bodies := slices.DeleteFunc(slices.Clone(seen), func(s symbol) bool { return s.def().Flags&Declaration != 0 })
	if len(bodies) > 0 {
		return value{symbols: bodies, guess: headers.doubtful[bodies[0].src] || bodies[0].src != bodies[len(bodies)-1].src}
	}
	v := r.nearestOf(src, r.exports(src, LinkerBridge, "", n), false)
	if !v.found() {
		return foreign
	}
	// What no header of the tree declares may be a library's function of that name.
	v.guess = v.guess || len(seen) == 0 && !src.rules.Includes && !src.hasPrototype(n)
	return v
}

// hasPrototype tells whether the C that is embedded in a file declares a function.
func (s *source) hasPrototype(n string) bool {
	return slices.ContainsFunc(s.defs, func(d def) bool {
		return d.Name == n && d.Flags&Declaration != 0 && d.In != inFile && s.def(d.In).Kind == KindNamespace
	})
}

// headersOf gives the C files that src includes, whatever its own language.
func (r *resolver) headersOf(src *source) *view {
	if src.rules.Includes {
		return r.viewOf(src)
	}
	return cmp.Or(remembered(r, &r.headers, src, func() *view {
		v, ambiguous := &view{links: &r.graph.links, builds: everyBuild}, []*source(nil)
		for _, im := range src.imports {
			lang := r.graph.builder.languageOf(im.Module)
			if !im.Header || lang == nil || !lang.Rules.Includes || lang.Finder == nil {
				continue
			}
			if files := r.graph.sources(r.ctx, r.graph.finder(lang).Find(src.file.Path, im.Module, "")); len(files) == 1 {
				v.add(files[0])
			} else {
				ambiguous = append(ambiguous, files...)
			}
		}
		r.addHeaders(v, ambiguous...)
		return v
	}), noFiles)
}
