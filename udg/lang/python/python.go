// Package python reads Python for udg.
//
// A variable has the type of its annotation or of what is assigned to it, and
// a function that of its annotation or of its return statements. Where those differ,
// a call on the value is a guess for each.
// Absolute imports are sought from each folder that is not inside a package,
// nearest first, so src layouts and several projects in one tree need no setup.
package python

import (
	"context"

	"github.com/smacker/go-tree-sitter/python"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
	"github.com/faultline/faultline/udg/lang/internal/treesitter"
)

var grammar = treesitter.NewGrammar(python.GetLanguage(), mends...)

// New returns the parser of the language "python".
func New() udg.Parser { return parser{} }

type parser struct{}

func (parser) Language() udg.Language {
	return udg.Language{
		Name: "python", Version: "8", Suffixes: syntax.Suffixes("python"), Finder: newFinder,
		Bridges: []udg.Bridge{syntax.Bridge(syntax.Servers, "Servicer"), syntax.Routes("urlpatterns", "APIRouter")},
		Rules: udg.Rules{
			Reexports: true, Separator: ".", Uses: syntax.Python, NativeModules: true,
			Elements: []string{"get", "pop", "popleft"}, Copies: []string{"copy", "values"},
		},
	}
}

func (parser) Parse(ctx context.Context, src []byte) (*udg.Unit, error) {
	return grammar.Unit(ctx, src, func(w *syntax.Writer, root syntax.Node) {
		branches := map[udg.Scope]int{}
		walker{w, branches}.children(root)
		markPackage(w.Imports)
		markRivals(w.Defs, branches)
	})
}
