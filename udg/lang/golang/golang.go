// Package golang reads Go for udg, with the standard library's parser. It needs no cgo.
//
// Imports are found through the go.mod files and vendor folders of the tree, and
// lead to a package's folder. A call of a function that several platforms define
// leads to the one that is built with the caller, on Linux if that is open, and to
// the others as guesses. A call through an interface leads to the interface.
package golang

import (
	"bytes"
	"context"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	goparser "go/parser"
	"go/scanner"
	"go/token"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

// New returns the parser of the language "go".
func New() udg.Parser { return parser{} }

type parser struct{}

func (parser) Language() udg.Language {
	return udg.Language{
		Name: "go", Version: "6 " + runtime.Version(), Suffixes: syntax.Suffixes("go"),
		Bridges: bridges, Builds: buildsByName, Finder: newFinder, Rules: udg.Rules{Folders: true},
	}
}

func (parser) Parse(_ context.Context, src []byte) (*udg.Unit, error) {
	files := token.NewFileSet()
	root, err := goparser.ParseFile(files, "", asUTF8(src), goparser.ParseComments|goparser.AllErrors|goparser.SkipObjectResolution)
	if root.Name.Name == "" { // the parser stops at a broken package clause
		return nil, err
	}
	w := &walker{Writer: syntax.NewWriter(string(src)), file: files.File(root.FileStart)}
	if list := (scanner.ErrorList)(nil); errors.As(err, &list) {
		w.Partial, w.ErrorAt = true, list[0].Pos.Offset
	}
	w.Package, w.Builds = root.Name.Name, buildsByConstraint(root)
	w.Imports = append(w.Imports, udg.Import{Module: ".", Shared: true, Implicit: true})
	for _, declaration := range root.Decls {
		w.walk(declaration)
	}
	return w.Finish(), nil
}

// asUTF8 replaces each byte that Go's scanner would refuse, and keeps all offsets.
func asUTF8(src []byte) []byte {
	if utf8.Valid(src) {
		return src
	}
	valid := bytes.Clone(src)
	for i, r := range string(src) {
		if r == utf8.RuneError && !bytes.HasPrefix(src[i:], []byte("\uFFFD")) {
			valid[i] = '?'
		}
	}
	return valid
}

type finder struct {
	tree    *udg.Tree
	modules func() map[string][]string // the go.mod files of each module path
}

func newFinder(tree *udg.Tree) udg.Finder {
	return &finder{tree, sync.OnceValue(func() map[string][]string {
		modules := map[string][]string{}
		for _, p := range tree.Named("go.mod") {
			for _, name := range tree.Facts(p, "go.mod/1", modulePath) {
				modules[name] = append(modules[name], p)
			}
		}
		return modules
	})}
}

func modulePath(text []byte) []string {
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			return []string{strings.Trim(words[1], `"`)}
		}
	}
	return nil
}

func (f *finder) Find(from, module, _ string) []string {
	dir := f.folder(from, module)
	seesTests := dir == path.Dir(from) && strings.HasSuffix(from, "_test.go")
	return slices.DeleteFunc(f.tree.Files(dir), func(p string) bool {
		return !strings.HasSuffix(p, ".go") || !seesTests && strings.HasSuffix(p, "_test.go")
	})
}

func (f *finder) folder(from, module string) string {
	if strings.HasPrefix(module, ".") {
		return path.Join(path.Dir(from), module)
	}
	if before, _, isVendored := strings.Cut("/"+from, "/vendor/"); isVendored {
		if dir := path.Join("."+before, "vendor", module); f.tree.HasFolder(dir) {
			return dir
		}
	}
	for name := module; name != "." && name != "/"; name = path.Dir(name) {
		if mod := udg.Nearest(from, f.modules()[name]); mod != "" {
			if dir := path.Join(path.Dir(mod), module[len(name):]); f.tree.HasFolder(dir) {
				return dir
			}
		}
	}
	// The standard library's module path is not part of its import paths.
	if mod := udg.Nearest(from, f.modules()["std"]); mod != "" && f.tree.HasFolder(path.Join(path.Dir(mod), module)) {
		return path.Join(path.Dir(mod), module)
	}
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if vendored := path.Join(dir, "vendor", module); f.tree.HasFolder(vendored) || dir == udg.Root {
			return vendored
		}
	}
}
