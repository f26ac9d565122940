package ranker

import (
	"math"

	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/digest"
)

// nameUses scores the names of the report that some code has, spelled just so. A
// definition has its own name too, or its callers would outrank it. The more
// definitions have a name, the less it counts.
type nameUses struct {
	// sum is for all those names, relative to the best definition.
	sum float64
	// best is for the one that counts most.
	best float64
}

// reportedNames gives a query for the [digest.UseKey] of each name in the report, and each one's weight.
func (s *search) reportedNames() (query *textindex.Query, weights []float64) {
	const mostNames, unmarked = 5000, 0.3
	inKind := [clues.Kinds]float64{clues.Title: 1.5, clues.Prose: 1, clues.Code: 0.6, clues.Trace: 0.3, clues.Background: 0.1}
	query = new(textindex.Query)
	for _, name := range s.report.Names[:min(len(s.report.Names), mostNames)] {
		weight := inKind[name.Kind]
		if !name.Marked {
			weight *= unmarked
		}
		for _, part := range name.Parts {
			key := digest.UseKey(part)
			if query.Add(key, part, 1); query.Len() > len(weights) {
				weights = append(weights, 0)
			}
			i := query.Place(key)
			weights[i] = max(weights[i], weight)
		}
	}
	return query, weights
}

// scoreUses sets the uses of all the blocks and definitions in the parsed files.
func (s *search) scoreUses(files []*parsedFile) {
	query, weights := s.reportedNames()
	type use struct {
		name int
		def  *definition
	}
	type blockUse struct {
		use
		block *block
		// first is set for the first block of its definition to have the name.
		first bool
	}
	var uses []blockUse
	seen, users := map[use]bool{}, make([]float64, len(weights))
	for _, f := range files {
		for _, b := range f.blocks {
			query.Match(b.Terms, func(i, _ int) {
				u := use{i, b.def}
				if uses = append(uses, blockUse{u, b, !seen[u]}); !seen[u] {
					seen[u] = true
					users[i]++
				}
			})
		}
	}
	highest := 1e-9
	for _, u := range uses {
		score := weights[u.name] / math.Sqrt(users[u.name])
		u.block.uses.best, u.def.uses.best = max(u.block.uses.best, score), max(u.def.uses.best, score)
		if u.first && !u.block.topLevel() {
			u.def.uses.sum += score
			highest = max(highest, u.def.uses.sum)
		}
	}
	for _, f := range files {
		for _, d := range f.defs {
			d.uses.sum /= highest
		}
	}
}
