package python

import (
	"slices"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

// isBranch tells whether a node is a block that may be skipped.
func isBranch(n syntax.Node) bool {
	switch n.Parent().Kind() {
	case "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "case_clause":
		return n.Kind() == "block"
	}
	return false
}

// markRivals marks the classes that share a name in a scope, and the functions that do
// unless a later one surely replaces them. branches is as in a [walker].
func markRivals(defs []udg.Def, branches map[udg.Scope]int) {
	type key struct {
		in   udg.Scope
		kind udg.Kind
		name string
	}
	standing := map[key][]udg.Scope{}
	for i, d := range defs {
		k, scope := key{d.In, d.Kind, d.Name}, udg.Scope(i+1)
		switch {
		case d.Kind == udg.KindClass:
		case d.Kind != udg.KindFunction || d.Flags&udg.Property != 0 || len(branches) == 0:
			continue
		case branches[scope] == 0:
			standing[k] = nil
		default:
			standing[k] = slices.DeleteFunc(standing[k], func(s udg.Scope) bool { return branches[s] == branches[scope] })
		}
		if len(standing[k]) < udg.MaxNamesakes {
			standing[k] = append(standing[k], scope)
		}
	}
	for _, rivals := range standing {
		for i := 0; i < len(rivals) && len(rivals) > 1; i++ {
			defs[rivals[i]-1].Flags |= udg.Rival
		}
	}
}
