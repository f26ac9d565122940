package ranker

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/faultline/faultline/internal/textindex"
)

// A column holds one score for every file.
type column []float64

// A columnPair holds one score computed twice: for the whole report, and for its title alone.
type columnPair struct{ report, title column }

// A weightedFile is a file with a share of some certainty or score, from 0 to 1.
type weightedFile struct {
	file   int
	weight float64
}

// A search needs some 40 columns, which would be half of all its garbage. So they are
// cut from one slab, which the next search takes over.
const slabColumns = 40

var slabs = sync.Pool{New: func() any { return new(slab) }}

type slab struct {
	scores []float64
	used   atomic.Int64 // Columns.
}

// takeSlab readies the search's columns. They are lost once release is called.
func (s *search) takeSlab() (release func()) {
	s.slab = slabs.Get().(*slab)
	s.slab.scores = slices.Grow(s.slab.scores[:0], slabColumns*len(s.Files))
	s.slab.used.Store(0)
	return func() { slabs.Put(s.slab) }
}

func (s *search) newColumn() column {
	n, size := int(s.slab.used.Add(1)), len(s.Files)
	if n > slabColumns {
		return make(column, size)
	}
	c := s.slab.scores[(n-1)*size : n*size : n*size]
	clear(c)
	return c
}

// raise sets a file's score to value, unless it is higher already.
func (c column) raise(file int, value float64) { c[file] = max(c[file], value) }

// apply replaces each score that is not zero by f of it.
func (c column) apply(f func(float64) float64) column {
	for file, score := range c {
		if score != 0 {
			c[file] = f(score)
		}
	}
	return c
}

// dampen scales counts of mentions, in place, so that a file that is mentioned
// alone scores higher than one among dozens.
func (c column) dampen() {
	scale := 1 / math.Sqrt(max(floats.Sum(c), 1))
	c.apply(func(count float64) float64 { return math.Sqrt(count * scale) })
}

// maxNormalized caps a score that is divided by that of the best product file.
const maxNormalized = 2

// normalize divides scores, in place, by that of the best product file, so that
// they are comparable between reports. A test or a document may exceed 1.
func (s *search) normalize(scores column) column {
	var best, bestOfAll float64
	for file, score := range scores {
		if score > best && s.product[file] {
			best = score
		}
		bestOfAll = max(bestOfAll, score)
	}
	best = max(best, bestOfAll/(2*maxNormalized))
	return scores.apply(func(score float64) float64 { return min(score/best, maxNormalized) })
}

// top gives the k product files that score highest, best first.
func (s *search) top(scores column, k int) []textindex.Hit {
	return textindex.Top(scores, k, func(file int) bool { return s.isProduct(file) && s.isWanted(file) }, nil)
}

// cube makes a score from 0 to 1 fall off fast, so that only the best count for much.
func cube(x float64) float64 { return x * x * x }
