package ranker

import (
	"cmp"

	"github.com/faultline/faultline/internal/textindex"
)

// findBundles finds the candidates that hold the code of several others, as a
// library's single header or a packed script does.
func (s *search) findBundles(candidates []Candidate) map[int]bool {
	const mostBundles = 12 // One that ranks lower does no harm.
	bundles := map[int]bool{}
	for _, whole := range candidates[:min(len(candidates), mostBundles)] {
		var first *File
		for _, c := range candidates {
			if part := s.Files[c.File]; s.product[c.File] && s.Files[whole.File].holds(part) {
				// Files that define the same names are variants, as for each platform, and count as one part.
				if first = cmp.Or(first, part); !hasMost(first.Names, part.Names, 2) && !hasMost(part.Names, first.Names, 2) {
					bundles[whole.File] = true
					break
				}
			}
		}
	}
	return bundles
}

// holds tells whether f is larger than part, and has a copy of it. The copy may lack
// the comments, or be some releases old, if the lexer finds its definitions again.
func (f *File) holds(part *File) bool {
	const fewestNames, fewestLines = 4, 40
	if part.Functions == 0 || part.Names.Distinct() < fewestNames || 5*f.Body.Len() < 6*part.Body.Len() {
		return false
	}
	return hasMost(f.Names, part.Names, 6) && hasMost(f.Keys, part.Keys, 6) && hasMost(f.Body, part.Body, 6) ||
		part.CodeLines >= fewestLines && hasMost(f.Body, part.Body, 50)
}

// hasMost tells whether whole has all but one in n of part's terms, each at least as often.
func hasMost(whole, part textindex.Bag, n int) bool {
	mayLack := part.Distinct() / n
	for term, count := range part.All() {
		if whole.Count(term) < count {
			if mayLack--; mayLack < 0 {
				return false
			}
		}
	}
	return true
}
