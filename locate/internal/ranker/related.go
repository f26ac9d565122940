package ranker

import (
	"math"
	"path"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/textindex"
)

// relatedScores is how every file is related to the seeds, which are the best
// pre-ranked files, and to the tests that match the report best.
type relatedScores struct {
	// seeds are weighted by their scores.
	seeds []weightedFile
	// prerank is each file's score from pre-ranking.
	prerank map[int]float64
	// inFolder sums those scores for each folder.
	inFolder map[string]float64
	// underFolder sums them for each folder but the root, with all folders below it.
	underFolder map[string]float64

	// cochanged is for files that are changed together with the seeds.
	cochanged column
	// cochangedWithTests is for files that are changed together with the matching tests.
	cochangedWithTests column
	// ownTest is how well the test that is named after a file matches.
	ownTest column
	// counterpart is the score of a source file's header, or of a header's source file.
	counterpart column

	linkScores
}

func (s *search) scoreRelated(preranked []Candidate) {
	const mostSeeds = 8
	r := &s.related
	r.prerank, r.inFolder, r.underFolder = map[int]float64{}, map[string]float64{}, map[string]float64{}
	for i, c := range preranked {
		r.prerank[c.File] = c.Score
		r.inFolder[s.Files[c.File].dir] += c.Score
		for dir := s.Files[c.File].dir; dir != "."; dir = path.Dir(dir) {
			r.underFolder[dir] += c.Score
		}
		if i < mostSeeds {
			r.seeds = append(r.seeds, weightedFile{c.File, c.Score})
		}
	}
	r.cochanged = s.cochanges(r.seeds)
	r.cochangedWithTests = s.normalize(s.cochanges(s.matchingTests(mostSeeds, 6)))
	if s.uses(Graph) {
		const leastScore = 0.15
		s.scoreLinks(best(preranked, 1, 2, leastScore))
		s.scoreOwnTests()
		s.scoreCounterparts(preranked)
	}
}

// matchingTests gives the k tests that match the report best. The higher the
// power, the faster their weights fall.
func (s *search) matchingTests(k int, power float64) (tests []weightedFile) {
	hits := textindex.Top(s.text.whole.report, k, func(file int) bool { return s.Files[file].is(filerole.Test) }, nil)
	for _, hit := range hits {
		tests = append(tests, weightedFile{hit.Doc, math.Pow(hit.Score/hits[0].Score, power)})
	}
	return tests
}

func (s *search) scoreOwnTests() {
	s.related.ownTest = s.newColumn()
	for _, test := range s.matchingTests(30, 2) {
		f := s.Files[test.file]
		subject := filerole.Tested(filerole.Stem(f.Path))
		if subject == "tests" {
			subject = filerole.Tested(path.Base(f.dir))
		}
		files := s.byModule[nameKey(subject)]
		for _, file := range files {
			s.related.ownTest.raise(file, test.weight/math.Sqrt(float64(len(files))))
		}
	}
}

func (s *search) scoreCounterparts(preranked []Candidate) {
	s.related.counterpart = s.newColumn()
	for _, c := range preranked {
		f := s.Files[c.File]
		for _, id := range s.byModule[f.moduleKey] {
			if other := s.Files[id]; other != f && (other.is(filerole.Header) != f.is(filerole.Header) || other.dir == f.dir) {
				s.related.counterpart.raise(id, c.Score)
			}
		}
	}
}

// names tells whether f's text has the module name of other, or one of its types.
func (f *File) names(other *File) bool {
	for _, key := range other.typeKeys {
		if f.Body.Count(key) > 0 {
			return true
		}
	}
	return f.Body.Count(other.moduleKey) > 0
}

// seedsWhere gives the root of the summed scores of the seeds in other modules that pass a test.
func (f file) seedsWhere(test func(seed *File) bool) float64 {
	total := 0.0
	for _, seed := range f.related.seeds {
		if other := f.Files[seed.file]; other.moduleKey != f.moduleKey && test(other) {
			total += seed.weight
		}
	}
	return math.Sqrt(total)
}

// othersScore gives the root of what is left of a sum of pre-ranking scores without the file's own.
func (f file) othersScore(sum float64) float64 {
	return math.Sqrt(max(sum-f.related.prerank[f.id], 0))
}

// isHeaderOfSource tells whether the file is a header that has a source file of its name.
func (f file) isHeaderOfSource() bool {
	for _, other := range f.byModule[f.moduleKey] {
		if f.is(filerole.Header) && !f.Files[other].is(filerole.Header|filerole.View) {
			return true
		}
	}
	return false
}
