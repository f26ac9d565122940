package udg

import (
	"path"
	"slices"
	"strings"
)

// Which header an #include means may depend on the build. This file tells when it
// does, so that what is found through such a header is marked as a guess.

// addHeaders adds to a view the headers that its files include, and theirs. Its
// doubtful files are those that it reaches only through an ambiguous #include,
// as it does those given.
func (r *resolver) addHeaders(v *view, ambiguous ...*source) {
	for i := 0; i < len(v.sources); i++ {
		shared := r.graph.sharedWith(r.ctx, v.sources[i])
		for _, s := range shared.sure {
			v.add(s)
		}
		ambiguous = append(ambiguous, shared.ambiguous...)
	}
	for i := 0; i < len(ambiguous); i++ {
		if s := ambiguous[i]; v.add(s) {
			if v.doubtful == nil {
				v.doubtful = map[*source]bool{}
			}
			v.doubtful[s] = true
			ambiguous = append(ambiguous, r.graph.sharedWith(r.ctx, s).all()...)
		}
	}
}

// isDoubtful tells whether the origin sees a definition only through an ambiguous #include.
func (r *resolver) isDoubtful(s symbol) bool {
	return r.origin.rules.Includes && r.viewOf(r.origin).doubtful[s.src]
}

// A variant identifies one definition in all the headers of one name, such as
// linux/io.h and windows/io.h, of which a build takes one.
type variant struct{ header, qualified, params string }

func (s symbol) variant() variant {
	return variant{path.Base(s.src.file.Path), s.def().qualified, strings.Join(s.def().Params, ",")}
}

// amongHeaders keeps the variants of v that the origin includes itself, or else the nearest.
// It makes v a guess if that leaves several, or if the origin may not include the header.
func (r *resolver) amongHeaders(v value) value {
	if !r.origin.rules.Includes || v.kind() == KindNamespace || slices.ContainsFunc(v.symbols, func(s symbol) bool { return s.src == r.origin }) {
		return v
	}
	if len(v.symbols) > 1 {
		nearness := func(s *source) int {
			if slices.Contains(r.graph.sharedWith(r.ctx, r.origin).sure, s) {
				return maxFolderDepth
			}
			return sharedFolders(r.origin.file.Path, s.file.Path)
		}
		nearest := make(map[variant]*source, len(v.symbols))
		for _, s := range v.symbols {
			if key := s.variant(); nearest[key] == nil || nearness(s.src) > nearness(nearest[key]) {
				nearest[key] = s.src
			}
		}
		v.symbols = slices.DeleteFunc(v.symbols, func(s symbol) bool {
			rival := nearest[s.variant()]
			if rival == s.src {
				return false
			}
			v.guess = v.guess || nearness(s.src) == nearness(rival)
			return nearness(s.src) < nearness(rival)
		})
	}
	v.guess = v.guess || slices.ContainsFunc(v.symbols, r.isDoubtful)
	return v
}

// isVariantOf tells whether two symbols are one definition in two headers of one name.
func (s symbol) isVariantOf(other symbol) bool {
	return s.src.rules.Includes && s.src != other.src && s.variant() == other.variant()
}

// isAmbiguous tells whether the paths found for one import of s are rivals.
func (s *source) isAmbiguous(paths []string) bool { return s.rules.Includes && len(paths) > 1 }
