package udg

import (
	"slices"
	"strings"
)

const (
	// In the step that [OneOf] makes, alternativeMark begins each alternative, and
	// alternativeDot stands for a dot.
	alternativeMark, alternativeDot = "\x03", "\x04"
	// maxAlternatives is how many of them are kept.
	maxAlternatives = 8
)

// OneOf is a value that may be a or b, such as the result of a function with two
// return statements. If a use of it leads to different code for each, all those
// edges are guesses. An alternative that leads to nothing in the tree is left out.
func OneOf(a, b Expr) Expr {
	var known []string
	for _, e := range append(a.alternatives(), b.alternatives()...) {
		tells := e != "" && e[:1] != Unknown && e[:1] != Foreign
		if hidden := strings.ReplaceAll(string(e), ".", alternativeDot); tells && !slices.Contains(known, hidden) {
			known = append(known, hidden)
		}
	}
	switch {
	case len(known) > 1:
		return Expr(alternativeMark + strings.Join(known[:min(len(known), maxAlternatives)], alternativeMark))
	case len(known) == 1:
		return Expr(strings.ReplaceAll(known[0], alternativeDot, "."))
	case a != "" && a[:1] == Foreign:
		return a
	}
	return b
}

// alternatives lists the expressions that e may be: e alone, unless it begins with a [OneOf].
func (e Expr) alternatives() (list []Expr) {
	if !strings.HasPrefix(string(e), alternativeMark) {
		return []Expr{e}
	}
	first, _, _ := strings.Cut(string(e), ".")
	for hidden := range strings.SplitSeq(first[len(alternativeMark):], alternativeMark) {
		list = append(list, Expr(strings.ReplaceAll(hidden, alternativeDot, "."))+e[len(first):])
	}
	return list
}

// or is the value that may be v or other.
func (v value) or(other value) value {
	switch {
	case !other.tells():
		v.foreign = v.foreign || other.foreign && !v.tells()
		return v
	case !v.tells():
		return other
	}
	all := v.each()
	for _, o := range other.each() {
		if len(all) < maxAlternatives && !slices.ContainsFunc(all, o.equals) {
			all = append(all, o)
		}
	}
	if len(all) == 1 {
		return all[0]
	}
	return value{alternatives: all}
}

// tells says whether v leads to something in the tree.
func (v value) tells() bool { return v.found() || v.alternatives != nil }

func (v value) equals(other value) bool {
	return slices.Equal(v.symbols, other.symbols) && v.module == other.module && v.many == other.many &&
		v.instance == other.instance && v.method == other.method
}

// each lists the alternatives of v, or v itself if it has none.
func (v value) each() []value {
	if v.alternatives == nil {
		return []value{v}
	}
	all := slices.Clone(v.alternatives)
	for i := range all {
		all[i].guess = all[i].guess || v.guess
	}
	return all
}

// mapped takes one step from each alternative of v.
func (v value) mapped(step func(value) value) (result value) {
	for _, alternative := range v.each() {
		result = result.or(step(alternative))
	}
	return result
}

// amongRivals makes alternatives of the definitions that v names, if they are rivals.
func (v value) amongRivals() value {
	if len(v.symbols) < 2 {
		return v
	}
	var either value
	for _, s := range v.symbols {
		if s.def().Flags&Rival != 0 {
			one := v
			one.symbols = []symbol{s}
			either = either.or(one)
		}
	}
	if either.alternatives == nil {
		return v
	}
	return either
}
