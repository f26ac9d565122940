package script

import (
	"bytes"
	"context"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
	"github.com/faultline/faultline/udg/lang/internal/treesitter"
)

// A Parser reads one dialect.
type Parser struct {
	Name     string
	Suffixes []string
	Grammar  *treesitter.Grammar
}

// Language implements [udg.Parser].
func (p Parser) Language() udg.Language {
	return udg.Language{
		Name: p.Name, Family: "javascript", Version: "10", Suffixes: p.Suffixes, Accepts: syntax.IsNotXML, Finder: newFinder,
		Bridges: []udg.Bridge{syntax.Bridge(syntax.Servers, "addService"), syntax.Routes("@Controller")},
		Rules: udg.Rules{
			Reexports: true,
			Elements:  []string{"get", "at", "find", "pop", "shift"},
			Copies:    []string{"filter", "slice", "values", "sort", "reverse", "concat"},
		},
	}
}

// directive matches the lines by which QML's scripts differ from JavaScript.
var directive = lazyregexp.New(`(?m)^\.(?:pragma library|import (?:"([^"\n]+)"|[\w. ]+) as (\w+))`)

// Parse implements [udg.Parser].
func (p Parser) Parse(ctx context.Context, src []byte) (*udg.Unit, error) {
	w := &Walker{Writer: syntax.NewWriter(string(src))}
	if bytes.Contains(src, []byte(".pragma library")) || bytes.Contains(src, []byte(".import ")) {
		src = bytes.Clone(src)
		for _, m := range directive().FindAllSubmatchIndex(src, -1) {
			if m[2] >= 0 {
				w.Imports = append(w.Imports, udg.Import{Module: "./" + string(src[m[2]:m[3]]), As: string(src[m[4]:m[5]]), At: m[0]})
			}
			copy(src[m[0]:], "//")
		}
	}
	root, err := p.Grammar.Parse(ctx, src)
	if err != nil {
		return nil, err
	}
	defer root.Release()
	w.Check(root)
	w.children(root)
	w.hideUnexported(root)
	return w.Finish(), nil
}
