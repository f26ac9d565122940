// Package cpp reads C++ and C for udg, with no build and no preprocessor.
//
// Macros that would derail the grammar, such as Qt's and those that export a
// symbol, are recognised by where they stand and blanked out; what Qt's declare
// is kept. All arms of an #if are read where they can stand side by side.
// A header is sought beside its includer, then by the end of its path, nearest first.
// If several fit as well, each is a guess.
//
// Types that are registered with QML, and context properties, are exported to
// package qml with their properties, signals, slots and invokable methods.
// Functions are exported to Java and Kotlin by JNI, to Go by cgo, and to Python by
// method tables and pybind11.
package cpp

import (
	"context"

	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
	"github.com/faultline/faultline/udg/lang/internal/treesitter"
)

var (
	cppGrammar = treesitter.NewGrammar(cpp.GetLanguage())
	cGrammar   = treesitter.NewGrammar(c.GetLanguage())
)

// New returns the parser of the language "cpp". It also takes every header.
func New() udg.Parser {
	return parser{cppGrammar, syntax.Suffixes("cpp")}
}

// NewC returns the parser of .c files, a dialect of "cpp". Use it beside [New].
func NewC() udg.Parser { return parser{cGrammar, syntax.Suffixes("c")} }

type parser struct {
	grammar  *treesitter.Grammar
	suffixes []string
}

func (p parser) Language() udg.Language {
	return udg.Language{
		Name: "cpp", Version: "8", Suffixes: p.suffixes, Finder: newFinder, Bridges: bridges,
		Rules: udg.Rules{
			ImplicitSelf: true, Overloads: true, Includes: true, Uses: syntax.Go,
			Elements: []string{
				"at", "front", "back", "top", "first", "last", "constFirst", "constLast", "value", "take", "takeAt", "takeFirst", "takeLast",
				"dequeue", "get", "data", "release",
			},
			Copies: []string{"begin", "cbegin", "rbegin", "constBegin", "find", "constFind", "values", "lock", "toStrongRef"},
		},
	}
}

func (p parser) Parse(ctx context.Context, src []byte) (*udg.Unit, error) {
	blanked := blank(string(src))
	root, err := p.grammar.Parse(ctx, blanked.text)
	if err != nil {
		return nil, err
	}
	defer root.Release()
	defer blanked.release()
	w := &walker{Writer: syntax.NewWriter(blanked.src), source: blanked, isC: p.grammar == cGrammar}
	w.Imports = blanked.includes
	w.Check(root)
	w.members(root, &metaObject{})
	w.hideRepeats()
	w.exportRegisteredNatives()
	w.exportToPython()
	return w.Finish(), nil
}
