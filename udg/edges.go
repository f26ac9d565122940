package udg

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
)

// written is the edges whose site is in one file.
type written struct {
	edges []Edge
	// touches lists the other files and folders that the edges start or end in.
	touches []string
}

type edgeKey struct {
	from, to string
	kind     EdgeKind
}

// An edgeWriter gathers the edges of a resolver's origin.
type edgeWriter struct {
	*resolver
	written
	seen    map[edgeKey]int
	touched map[string]bool
	// nearby is where a guess may lead: the origin and the files it imports.
	nearby []*source
}

// spareWriters lets one file use the tables that another has grown.
var spareWriters = sync.Pool{New: func() any {
	return &edgeWriter{
		resolver: &resolver{memos: &memos{views: map[*source]*view{}, modules: map[moduleKey]*view{}}},
		seen:     map[edgeKey]int{}, touched: map[string]bool{},
	}
}}

func (w *edgeWriter) release() {
	const maxKept = 4096 // clearing a table takes as long as it once was large
	if len(w.seen)+len(w.tops) > maxKept {
		return
	}
	w.clear()
	clear(w.seen)
	clear(w.touched)
	*w.resolver = resolver{memos: w.memos}
	w.written, w.nearby = written{edges: w.edges[:0]}, nil
	spareWriters.Put(w)
}

func (g *Graph) edgesOf(ctx context.Context, f *file) (*written, error) {
	src := g.source(ctx, f.Path)
	if src == nil {
		return &written{}, ctx.Err()
	}
	if known := src.written.Load(); known != nil {
		return known, nil
	}
	g.builder.resolved.Add(1)
	refs := src.decodeRefs()
	w := spareWriters.Get().(*edgeWriter)
	defer w.release()
	w.ctx, w.graph, w.origin = ctx, g, src
	w.touched[f.Path], w.nearby = true, []*source{src}
	for i := 0; i < len(src.imports) && ctx.Err() == nil; i++ {
		w.importEdges(&src.imports[i])
	}
	for i := 0; i < len(src.defs) && ctx.Err() == nil; i++ {
		w.definitionEdges(symbol{src, Scope(i + 1)})
	}
	for i := 0; i < len(refs) && ctx.Err() == nil; i++ {
		w.useEdges(&refs[i])
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(w.edges, func(a, b Edge) int { return cmp.Compare(a.Site.Line, b.Site.Line) })
	done := &written{append([]Edge(nil), w.edges...), w.touches}
	src.written.Store(done)
	return done, nil
}

// add records an edge. Of two for one pair, it keeps the surer, then the earlier.
func (w *edgeWriter) add(e Edge, line int) {
	if e.From == e.To && e.Kind != Invokes {
		return
	}
	e.Site = Site{w.origin.file.Path, line}
	key := edgeKey{e.From, e.To, e.Kind}
	if i, ok := w.seen[key]; ok {
		if old := &w.edges[i]; old.Guess && !e.Guess || old.Guess == e.Guess && line < old.Site.Line {
			*old = e
		}
		return
	}
	w.seen[key] = len(w.edges)
	w.edges = append(w.edges, e)
	w.touch(e.ToPath)
}

func (w *edgeWriter) touch(path string) {
	if !w.touched[path] {
		w.touched[path] = true
		w.touches = append(w.touches, path)
	}
}

func (s symbol) id() string { return s.src.idOf(s.src.file, s.scope) }

// link adds e as an edge between the nodes that stand for two symbols.
func (w *edgeWriter) link(from, to symbol, e Edge, line int) {
	e.From, e.To, e.ToPath = from.id(), to.id(), to.src.file.Path
	e.CrossLanguage = crosses(from.src.file, to.src.file)
	w.touch(from.src.file.Path)
	w.add(e, line)
}

func (w *edgeWriter) importEdges(im *Import) {
	if im.Implicit {
		return
	}
	src := w.origin
	// The file imported is that of the last module along the name.
	module, steps := value{module: im.Module, from: src}, string(im.Name)
	if im.Module == "" {
		first, rest, _ := strings.Cut(steps, ".")
		module, steps = w.eval(src, im.In, Expr(first)), rest
	}
	for step := range strings.SplitSeq(steps, ".") {
		if module.from == nil || step == "" {
			break
		}
		if next := w.member(module, step, false); next.from != nil && (w.exists(next) || !w.exists(module)) {
			module = next
		} else {
			break
		}
	}
	var paths []string
	if module.from != nil {
		paths = w.graph.find(module.from, module.module, "")
		if native, ok := w.nativeModule(module); ok {
			paths = append(paths, native.src.file.Path)
		}
	}
	for _, p := range paths {
		if _, ok := w.graph.File(p); !ok {
			if d := w.graph.root.subfolder(p); d != nil && d.shown > 0 { // an empty folder is no node
				w.add(Edge{From: src.file.Path, To: p, ToPath: p, Kind: Imports}, im.At)
			}
			continue
		}
		if src.rules.Folders {
			w.add(Edge{From: src.file.Path, To: path.Dir(p), ToPath: path.Dir(p), Kind: Imports}, im.At)
			break
		}
		w.importFile(p, im.At, src.isAmbiguous(paths))
	}
	if im.Name == "" {
		return
	}
	if v := w.valueOfAlias(w.importedBy(src, im)); len(v.symbols) > 0 && v.kind() != KindNamespace {
		target := v.symbols[0]
		if len(paths) == 0 {
			w.importFile(target.src.file.Path, im.At, v.guess)
		}
		if target.def().id != "" && target.src != src {
			rivals := v.amongRivals()
			for _, one := range rivals.each() {
				w.link(symbol{src, inFile}, one.symbols[0], Edge{Kind: Imports, Guess: rivals.alternatives != nil}, im.At)
			}
			w.addNearby(target.src)
		}
	}
}

// valueOfAlias sees through a variable only if it is another name for code.
func (w *edgeWriter) valueOfAlias(v value) value {
	if v.kind() == KindVariable || v.kind() == KindAlias {
		if held := w.valueOf(v); held.tells() && !held.instance && held.many == 0 || v.kind() == KindAlias && held.found() {
			return held
		}
	}
	return v
}

func (w *edgeWriter) importFile(p string, line int, guess bool) {
	e := Edge{From: w.origin.file.Path, To: p, ToPath: p, Kind: Imports, Guess: guess}
	if src := w.graph.source(w.ctx, p); src != nil {
		e.CrossLanguage = crosses(w.origin.file, src.file)
		w.addNearby(src)
	}
	w.add(e, line)
}

func (w *edgeWriter) addNearby(src *source) {
	if !slices.Contains(w.nearby, src) {
		w.nearby = append(w.nearby, src)
	}
}

func (w *edgeWriter) definitionEdges(sym symbol) {
	d, heir := sym.def(), sym
	if d.id != "" {
		w.link(symbol{sym.src, d.parent}, sym, Edge{Kind: Contains}, d.span.Start)
		w.tie(sym)
		w.implementationEdges(sym, sym, Edge{Kind: Invokes}, d.span.Start)
	} else if d.Name == Extension {
		owner := w.ownerOf(sym)
		if !owner.isType() {
			return
		}
		heir = owner.symbols[0]
	}
	for i := range d.Bases {
		ref := &d.Bases[i]
		bases := w.base(sym, ref)
		if !bases.tells() || heir.def().id == "" || ref.Use == UseMention {
			continue
		}
		e := Edge{Kind: Inherits, Detail: ref.Detail, Guess: bases.guess || bases.alternatives != nil}
		if ref.Use == UseRead {
			e.Kind = Invokes
		}
		for _, base := range bases.each() {
			w.link(heir, w.home(base.symbols[0]), e, ref.At)
		}
	}
}

// tie joins a definition to its declaration or its type in another file.
func (w *edgeWriter) tie(sym symbol) {
	d, src := sym.def(), sym.src
	var owner value
	if d.Owner != "" {
		if owner = w.ownerOf(sym); len(owner.symbols) == 0 {
			return
		}
	}
	if src.rules.Includes && d.Kind == KindFunction && d.Flags&Declaration == 0 {
		var candidates []symbol
		switch {
		case owner.isType():
			candidates = owner.symbols[0].src.symbols(owner.symbols[0].scope, d.key())
		case owner.found():
			candidates = w.namespaceMember(owner.symbols[0], d.Name, false).symbols
		case d.global:
			candidates = w.viewOf(src).lookup(name{inFile, d.qualified})
		}
		declarations := w.amongHeaders(value{symbols: slices.DeleteFunc(slices.Clone(candidates), func(s symbol) bool { return s == sym })})
		if decl := declarationFor(d, declarations.symbols); decl.src != nil && decl.def().id != "" {
			w.link(decl, sym, Edge{Kind: Contains, Detail: "definition", Guess: declarations.guess || owner.guess}, d.span.Start)
		}
	}
	if owner.isType() && owner.symbols[0].def().id != "" && owner.symbols[0].def().Flags&Open == 0 {
		w.link(owner.symbols[0], sym, Edge{Kind: Contains, Detail: "member", Guess: owner.guess}, d.span.Start)
	}
}
