package udg

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Bridge joins files that do not import each other, most often in two
// languages: one side exports a name on it, and the other uses that name. It also
// serves a language such as C#, in which any file may define any name.
//
// A file exports by [Unit.Exports]. It uses a name by an [Exported] expression, or
// through [Rules.Uses]. The first use of a bridge parses every file that may export on it.
type Bridge struct {
	Name string
	// MayExport quickly tells whether parsing src could give an export on the
	// bridge. Nil means that it always could.
	MayExport func(src []byte) bool
}

// The bridges whose names the resolver matches in a way of its own.
const (
	// StubBridge has the methods of RPC services. An export's Module is a name that
	// generated code gives to a client of the service, and its Name is the method,
	// spelled by [StubMethod]. A call on a value declared with that name leads to it.
	StubBridge = "stubs"
	// RouteBridge has the handlers of HTTP routes, to which [UseRequest] leads. An
	// export's Module is a method and a path such as "GET /carts/*", and its Name is
	// the last segment that is not a star, or else [Default].
	RouteBridge = "routes"
	// LinkerBridge has the functions that C's linker sees, so no static ones. A use leads
	// first to a body in the file's headers. From another language it is a guess unless
	// an [Import.Header], or a [Declaration] in a namespace of the file, declares the name.
	LinkerBridge = "c"
)

// An Export offers a definition or a value on a [Bridge].
type Export struct {
	Bridge string
	// Name is what the other side calls it. [Default] in it stands for the file's
	// name without its suffix.
	Name string
	// Module is the module, package or class of which the other side sees it as a
	// member. It is empty if there is none, or if the file does not say.
	Module string
	// Global marks an object that QML sees with no import.
	Global bool
	// Target is looked up from the scope In. If it is empty, In itself is exported.
	Target Expr
	In     Scope
	// Opens, if not empty, makes the export stand for that module, as a namespace does.
	Opens string
}

// EveryFile is the Name of an export whose module, Opens, is imported by every
// file in the folder of the exporter's project, as by C#'s "global using".
const EveryFile = "<every file>"

const (
	exportedMark = "&"
	// Within one step of an Expr, nameBreak parts the names and hiddenDot stands for a dot.
	nameBreak, hiddenDot = "\x02", "\x01"
)

// Exported is the first of some names that is exported on a bridge, in no module.
func Exported(bridge string, names ...string) Expr {
	return Expr(strings.ReplaceAll(exportedMark+bridge+nameBreak+strings.Join(names, nameBreak), ".", hiddenDot))
}

// exportedAs lists the exports that a step made by [Exported] names.
func (r *resolver) exportedAs(from *source, step string) []export {
	bridge, names, _ := strings.Cut(strings.ReplaceAll(step[len(exportedMark):], hiddenDot, "."), nameBreak)
	for n := range strings.SplitSeq(names, nameBreak) {
		if list := r.exports(from, bridge, "", n); list != nil {
			return list
		}
	}
	return nil
}

// exportedName finds a name that no scope of src has, on the bridge that src uses.
func (r *resolver) exportedName(src *source, n string, wantType bool) value {
	if v := r.merged(r.exports(src, src.rules.Uses, "", n), wantType); v.found() {
		// C sees what it does not declare only through a header that is generated for
		// the exporter's folder. Elsewhere the name may well be a library's.
		v.guess = v.guess || src.rules.Includes && v.symbols != nil && path.Dir(v.symbols[0].src.file.Path) != path.Dir(src.file.Path)
		return v
	}
	imports := r.exports(src, src.rules.Uses, "", EveryFile)
	for _, e := range imports {
		if sharedFolders(src.file.Path, e.src.file.Path) < sharedFolders(src.file.Path, imports[0].src.file.Path) {
			break // another project's
		}
		if v := r.merged(r.exports(src, src.rules.Uses, e.Opens, n), wantType); v.found() {
			return v
		}
	}
	return value{}
}

// exportedMember finds a name of a module on the bridge that its importer uses.
func (r *resolver) exportedMember(module value, n string, wantType bool) value {
	src := module.from
	switch {
	case src.rules.Objects:
		return r.exportedTo(src, n, []string{module.module}, false)
	case !src.rules.NativeModules:
		return r.merged(r.exports(src, src.rules.Uses, strings.TrimPrefix(module.module, "."), n), wantType)
	}
	native, ok := r.nativeModule(module)
	if !ok {
		return value{}
	}
	// A file that does not name its module is taken to be part of the nearest.
	list := r.exports(src, src.rules.Uses, native.Name, n)
	unnamed := slices.DeleteFunc(slices.Clone(r.exports(native.src, src.rules.Uses, "", n)), func(e export) bool {
		return e.Opens != "" || crosses(native.src.file, e.src.file)
	})
	switch {
	case len(r.exports(src, src.rules.Uses, "", native.Name)) > 1: // it is built from other files on each platform
		return r.oneOf(slices.Concat(list, unnamed), wantType)
	case list != nil:
		return r.nearestOf(src, list, wantType)
	}
	return r.nearestOf(native.src, unnamed, wantType)
}

// nearestOf is the value of the exports that are nearest to a file.
func (r *resolver) nearestOf(from *source, list []export, wantType bool) value {
	if len(list) > 1 {
		nearness := nearnessTo(from)
		list = slices.DeleteFunc(slices.Clone(list), func(e export) bool { return nearness(e) < nearness(list[0]) })
	}
	return r.oneOf(list, wantType)
}

// oneOf is the value of some exports, and a guess if they lead to several files.
func (r *resolver) oneOf(list []export, wantType bool) value {
	v := r.merged(list, wantType)
	v.guess = v.guess || slices.ContainsFunc(list, func(e export) bool {
		own := r.target(e).symbols
		return len(own) > 0 && len(v.symbols) > 0 && own[0].src != v.symbols[0].src
	})
	return v
}

// withFileName puts a file's name in the place of [Default]: in lower case if that
// is the whole text, and else with a capital, as in the name of a class.
func withFileName(text, path string) string {
	if text == Default {
		return strings.ToLower(stem(path))
	}
	if name := stem(path); name != "" && strings.Contains(text, Default) {
		return strings.ReplaceAll(text, Default, strings.ToUpper(name[:1])+name[1:])
	}
	return text
}

// nativeModule finds the file that builds a module which has no source of its own language.
func (r *resolver) nativeModule(module value) (export, bool) {
	src := module.from
	if !src.rules.NativeModules {
		return export{}, false
	}
	for _, e := range r.exports(src, src.rules.Uses, "", module.module[strings.LastIndexAny(module.module, "./")+1:]) {
		if e.Opens != "" && !slices.ContainsFunc(r.filesOf(module, "").sources, func(s *source) bool { return !strings.HasSuffix(s.file.Path, ".pyi") }) {
			return e, true
		}
	}
	return export{}, false
}

// exportedSymbols lists what is exported as a member of a class.
func (r *resolver) exportedSymbols(from *source, bridge, class, n string) (symbols []symbol) {
	for _, e := range r.exports(from, bridge, class, n) {
		symbols = append(symbols, r.target(e).symbols...)
	}
	return symbols
}

// An implementation is the code behind a declaration.
type implementation struct {
	symbol
	guess bool
}

// implementations follows [Def.Implementation]. All but the nearest are guesses.
func (r *resolver) implementations(decl symbol) (found []implementation) {
	if decl.def().Implementation == "" {
		return nil
	}
	nearness, best := nearnessTo(r.origin), 0
	var scores []int
	for option := range strings.SplitSeq(string(decl.def().Implementation), ",") {
		first, rest, _ := strings.Cut(option, ".")
		for _, e := range r.exportedAs(r.origin, first) {
			v := r.follow(r.target(e), rest)
			if v.kind() != KindFunction {
				continue
			}
			body := r.definitionOf(v.symbols[0])
			if !isGenerated(body.src) && body != decl && !slices.Contains(found, implementation{symbol: body}) {
				found, scores, best = append(found, implementation{symbol: body}), append(scores, nearness(e)), max(best, nearness(e))
			}
		}
	}
	for i := range found {
		found[i].guess = scores[i] < best
	}
	return found
}

// crosses tells whether an edge between two files changes language.
func crosses(from, to *file) bool {
	return cmp.Or(from.language.Family, from.Language) != cmp.Or(to.language.Family, to.Language)
}
