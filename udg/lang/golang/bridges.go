package golang

import (
	"bytes"
	"go/ast"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

var bridges = []udg.Bridge{syntax.Bridge(udg.LinkerBridge, `"C"`), syntax.Bridge(syntax.Go, "//export "), syntax.Bridge(syntax.Servers, "Unimplemented", "Server("), syntax.Routes("HandleFunc(")}

// cgo is the value of the name C in a file that imports it.
const cgo udg.Expr = "<cgo>"

var (
	cCall      = lazyregexp.New(`\b(\w+)\s*\(`)
	cPrototype = lazyregexp.New(`(?m)^[^#(\n]*?\b(\w+)\s*\(`)
	cInclude   = lazyregexp.New(`(?m)^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|(<[^>\n]+)>)`)
)

// cFunction leads to a function of the preamble, or else to where the linker would find it.
func (w *walker) cFunction(name string) udg.Expr {
	if w.inPreamble[name] {
		return udg.Global.Dot("C").Dot(name)
	}
	return udg.Exported(udg.LinkerBridge, name)
}

// preamble reads the C in the comment before import "C". Its functions are nodes such as C.name.
func (w *walker) preamble(comment *ast.CommentGroup) {
	w.Bind("C", cgo)
	if comment == nil {
		return
	}
	base, c := w.at(comment.Pos()), lexer.For(".c")
	text := []byte(w.Source[base:min(w.at(comment.End())+strings.Count(w.Source[base:w.at(comment.End())], "\r"), len(w.Source))])
	for _, part := range comment.List {
		copy(text[w.at(part.Pos())-base:], "  ")
	}
	for _, m := range cInclude().FindAllSubmatch(text, -1) {
		w.Imports = append(w.Imports, udg.Import{Module: string(m[1]) + string(m[2]), Header: true, Implicit: true})
	}
	text = c.Code(text)
	span := syntax.LineSpans(text)
	defer w.Leave(w.Enter(w.add(comment, udg.Def{Kind: udg.KindNamespace, Name: "C"})))
	functions := slices.DeleteFunc(c.Definitions(text), func(d lexer.Definition) bool { return !d.Function })
	if w.inPreamble == nil {
		w.inPreamble = map[string]bool{}
	}
	for _, d := range functions {
		w.inPreamble[d.Name[len(d.Name)-1]] = true
	}
	outside := bytes.Clone(text)
	for _, d := range functions {
		start, end := span(d.Start, d.End)
		clear(outside[start:end])
		name := d.Name[len(d.Name)-1]
		mark := w.Enter(w.AddDef(udg.Def{Kind: udg.KindFunction, Name: name, Start: base + start, End: base + end}))
		body := start + max(bytes.IndexByte(text[start:end], '{'), 0)
		if !slices.Contains(strings.Fields(string(text[start:body])), "static") {
			w.Export(udg.Export{Bridge: udg.LinkerBridge, Name: name})
		}
		for _, m := range cCall().FindAllSubmatchIndex(text[body:end], -1) {
			w.CallAt(base+body+m[0], w.cFunction(string(text[body+m[2]:body+m[3]])))
		}
		w.Leave(mark)
	}
	for _, m := range cPrototype().FindAllSubmatchIndex(outside, -1) {
		if name := string(outside[m[2]:m[3]]); !w.inPreamble[name] {
			w.AddDef(udg.Def{Kind: udg.KindFunction, Name: name, Start: base + m[2], End: base + m[3], Flags: udg.Declaration | udg.Hidden})
		}
	}
}

// exportToC offers the current function to C, if it has a body and an //export line.
func (w *walker) exportToC(n *ast.FuncDecl) {
	if n.Body != nil && n.Doc != nil && slices.ContainsFunc(n.Doc.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//export ") }) {
		w.Export(udg.Export{Bridge: syntax.Go, Name: n.Name.Name})
		w.Export(udg.Export{Bridge: udg.LinkerBridge, Name: n.Name.Name})
	}
}

// registration exports the server in RegisterGreeterServer(s, server).
func (w *walker) registration(function string, args []udg.Expr) {
	if rest, ok := strings.CutPrefix(function, "Register"); ok && len(args) == 2 && syntax.Known(args[1]) {
		if service, ok := strings.CutSuffix(rest, "Server"); ok {
			w.Export(udg.Export{Bridge: syntax.Servers, Name: service, Target: args[1]})
		}
	}
}
