package cpp

import (
	"maps"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

var bridges = []udg.Bridge{
	syntax.Bridge(syntax.QML, "QML_", "qmlRegister", "setContextProperty", "ConfigModule"),
	syntax.Bridge(syntax.JNI, "JNI"),
	syntax.Bridge(syntax.Python, pythonSigns...),
	syntax.Bridge(syntax.Servers, "ServerContext"),
	{Name: udg.LinkerBridge},
}

// exportFunction offers a function with a body, outside any class, to the languages that may call it.
func (w *walker) exportFunction(n syntax.Node, defined udg.Scope) {
	d := w.Def(defined)
	static := false
	for part := range n.Children() {
		static = static || part.Kind() == "storage_class_specifier" && part.Text() == "static"
	}
	if d.In == 0 && !static {
		w.Exports = append(w.Exports, udg.Export{Bridge: udg.LinkerBridge, Name: d.Name, In: defined})
	}
	w.ExportNative(defined)
}

// body leads to the function that a table names: in this file, or wherever the linker would find it.
func (w *walker) body(name udg.Expr) udg.Expr {
	if name == "" || strings.Contains(string(name), ".") || slices.ContainsFunc(w.Defs, func(d udg.Def) bool {
		return d.Name == string(name) && d.Flags&udg.Declaration == 0
	}) {
		return name
	}
	return udg.Exported(udg.LinkerBridge, string(name))
}

// scopeAt gives the innermost class, namespace or function around an offset.
func (w *walker) scopeAt(at int) (scope udg.Scope) {
	for i, d := range w.Defs {
		if d.Start <= at && at < d.End && d.Kind != udg.KindVariable && d.Kind != udg.KindAlias && d.Flags&udg.Hidden == 0 {
			scope = udg.Scope(i + 1)
		}
	}
	return scope
}

// items gives the tokens of each item between the brackets that open at i.
func (b *blanker) items(i int) (items [][]token) {
	for from, end := i+1, b.after(i)-1; from < end; {
		to := b.afterItem(from, end)
		items, from = append(items, b.tokens[from:to]), to+1
	}
	return items
}

// firstString gives the text of the first string among tokens.
func firstString(tokens []token) string {
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.kind == tokenString }); i >= 0 {
		return contents(tokens[i].text)
	}
	return ""
}

// lastName gives the last name among tokens, with its scopes: the function in
// "(void *) f" or in "cast<T>(&A::f)".
func lastName(tokens []token) udg.Expr {
	end := len(tokens)
	for end > 0 && (tokens[end-1].kind != tokenName || classOf(tokens[end-1].text) != wordPlain || tokens[end-1].text == "const_") {
		end--
	}
	start := max(end-1, 0)
	for start > 1 && tokens[start-1].text == "::" && tokens[start-2].kind == tokenName {
		start -= 2
	}
	return dotted(tokens[start:end])
}

var javaClass = lazyregexp.New(`^(?:[a-z]\w*/)+[A-Z][\w$]*$`)

// exportRegisteredNatives reads the tables for RegisterNatives: {"name", "(I)V", f}.
// Their class is any that the file names.
func (w *walker) exportRegisteredNatives() {
	b := w.source
	if !strings.Contains(b.src, "JNINativeMethod") {
		return
	}
	var classes []string
	texts := slices.Sorted(maps.Values(b.constants))
	for _, t := range b.tokens {
		texts = append(texts, firstString([]token{t}))
	}
	for _, text := range texts {
		if class := strings.NewReplacer("/", ".", "$", ".").Replace(text) + "."; javaClass().MatchString(text) && !strings.HasPrefix(text, "java/") && !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	if classes == nil {
		classes = []string{""}
	}
	for i, t := range b.tokens {
		if t.text != "{" || b.after(i)-i > 40 {
			continue
		}
		if entry := b.items(i); len(entry) == 3 && firstString(entry[0]) != "" && strings.HasPrefix(firstString(entry[1]), "(") {
			for _, class := range classes[:min(len(classes), 16)] {
				for _, overload := range [...]string{syntax.NativeOverload(firstString(entry[1])), ""} {
					w.Exports = append(w.Exports, udg.Export{Bridge: syntax.JNI, Name: class + firstString(entry[0]) + overload, Target: w.body(lastName(entry[2])), In: w.scopeAt(t.at)})
				}
			}
		}
	}
}
