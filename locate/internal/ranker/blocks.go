package ranker

import (
	"math"
	"slices"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/udg"
)

// A block is a candidate of the last stage: a few statements in one of the parsed files.
type block struct {
	*digest.Block
	file *parsedFile
	// def is the innermost definition around it, or an empty one at top level.
	def *definition
	// position is its index among that definition's blocks.
	position int
	// counts holds how often it has each term of the passages' query.
	counts []termCount

	// text scores its own lines, relative to the best block of all.
	text match
	// window scores it together with its neighbours in the definition, relative to the best such window.
	window match
	// strings sums the matches of its string literals.
	strings float64
	// quoted sums the matches of its whole lines with those of the report.
	quoted float64
	// uses scores the names of the report that its code has.
	uses nameUses
	// rare scores its words by how few blocks have them, relative to the best block.
	rare float64
	// lag is how far its words fall short of those of its definition's best block, from 0 to 1.
	lag float64
	// history is that of its lines.
	history lineHistory
	// reported is how near it is to a line that the report points to, from 0 to 1.
	reported float64
	// usesLikely is the score of the likeliest other definition that it names.
	usesLikely float64
	// endsImports is set for the last of a run of blocks with imports, where a new one would go.
	endsImports bool
}

// A termCount is how often a text has the term at an index of a query.
type termCount struct{ term, count int }

// newBlock matches a block against the report.
func (s *search) newBlock(file *parsedFile, b *digest.Block, def *definition) *block {
	matched := &block{Block: b, file: file, def: def, position: len(def.blocks)}
	s.passages.query.Match(b.Terms, func(i, count int) { matched.counts = append(matched.counts, termCount{i, count}) })
	s.exact.query.Match(b.Terms, func(i, _ int) {
		if k := &s.exact.keys[i]; k.isString() {
			matched.strings += k.weight() * k.share()
		}
	})
	s.passages.lines.Match(b.Terms, func(int, int) { matched.quoted++ })
	def.blocks = append(def.blocks, matched)
	return matched
}

// matchBlocks scores some blocks as one text, given each term's weights.
// sums is scratch space: a zero for each term.
func matchBlocks(weights []match, sums []int, blocks ...*block) (m match) {
	length := 0
	for _, b := range blocks {
		length += b.Length
		for _, c := range b.counts {
			sums[c.term] += c.count
		}
	}
	for _, b := range blocks {
		for _, c := range b.counts {
			if sums[c.term] > 0 {
				m.add(&weights[c.term], saturate(float64(sums[c.term]), length))
				sums[c.term] = 0
			}
		}
	}
	return m
}

// measureBlocks gives the table of all the blocks in the parsed files, whose definitions have their scores.
func (s *search) measureBlocks(files []*parsedFile, ranked []*definition) (t Table) {
	const likelyDefinitions = 5
	likely := ranked[:min(len(ranked), likelyDefinitions)]
	names := make([]textindex.Term, len(likely))
	for i, d := range likely {
		names[i] = textindex.WholeName(d.Base())
	}
	s.compareBlocks(files)
	for _, f := range files {
		for _, d := range f.defs {
			for _, other := range likely {
				if other != d && other.Base() == d.Base() {
					d.namesake = max(d.namesake, other.score)
				}
			}
		}
		for n, b := range f.blocks {
			b.endsImports = b.ImportLines > 0 && (n+1 == len(f.blocks) || f.blocks[n+1].ImportLines == 0)
			for i, d := range likely {
				if d != b.def && b.Terms.Count(names[i]) > 0 {
					b.usesLikely = max(b.usesLikely, d.score)
				}
			}
			for i, span := range f.reported {
				if span.Len() == 1 {
					b.reported = max(b.reported, 1/(1+float64(distance(b.Span, span.Start))/5)/math.Sqrt(float64(i+1)))
				}
			}
			t.Candidates = append(t.Candidates, Candidate{File: f.File, Definition: b.def.Definition, Spans: []udg.Span{b.Span}, Stub: b.isStub()})
			t.Rows = append(t.Rows, measure(s, blockSignals, b))
		}
	}
	return t
}

// isStub tells whether a block has next to no words, or is a comment outside any definition
// that does not match the report. The start of a definition is never a stub.
func (b *block) isStub() bool {
	const fewestWords = 3
	if b.topLevel() {
		return b.Length < fewestWords || b.CodeLines+b.ImportLines == 0 && b.counts == nil
	}
	return b.Length < fewestWords && b.position > 0
}

// compareBlocks makes the scores of each block's words relative to those of the others.
func (s *search) compareBlocks(files []*parsedFile) {
	var all []*block
	for _, f := range files {
		all = append(all, f.blocks...)
	}
	var bestText, bestWindow match
	having, bestIn, bestRare := make([]float64, len(s.passages.weights)), map[*definition]float64{}, 1e-9
	for _, b := range all {
		bestText.raise(b.text)
		bestWindow.raise(b.window)
		bestIn[b.def] = max(bestIn[b.def], b.text[contrastWords], 1e-9)
		for _, c := range b.counts {
			having[c.term]++
		}
	}
	for _, b := range all {
		for _, c := range b.counts {
			b.rare += s.passages.weights[c.term][contrastWords] / math.Sqrt(having[c.term])
		}
		bestRare = max(bestRare, b.rare)
	}
	for _, b := range all {
		b.lag = rank.Indicator(len(b.def.blocks) > 1) * (1 - b.text[contrastWords]/bestIn[b.def])
		b.text, b.window, b.rare = b.text.over(bestText), b.window.over(bestWindow), b.rare/bestRare
	}
}

// passagesAsBlocks stands in for the blocks of a ranked file that was not parsed.
// It divides a part of the file's score among its passages, by how well they match.
func (s *search) passagesAsBlocks(file Candidate) (blocks []Candidate) {
	const part = 0.5
	f, total := s.passages.files[file.File], 0.0
	if f == nil {
		return nil
	}
	share := func(i int) float64 { return 0.02 + cube(f.overall[i]) }
	for i := range f.passages {
		total += share(i)
	}
	for i, p := range f.passages {
		blocks = append(blocks, Candidate{File: file.File, Spans: []udg.Span{p.Span}, Score: part * file.Score * share(i) / total})
	}
	return blocks
}

// rankBlocks scores the blocks of all the files in the answer, and makes each
// definition's best block its span.
func (s *search) rankBlocks(a *Answer, parsed []Candidate) {
	a.Blocks = sorted(a.Tables[Blocks], s.scores(Blocks, a.Tables[Blocks]))
	for i, d := range a.Definitions {
		best := slices.IndexFunc(a.Blocks, func(b Candidate) bool { return b.Definition.ID == d.Definition.ID && !b.Stub })
		if best >= 0 {
			a.Definitions[i].Spans = a.Blocks[best].Spans
		}
	}
	for _, file := range a.Files {
		if !slices.ContainsFunc(parsed, func(c Candidate) bool { return c.File == file.File }) {
			a.Blocks = append(a.Blocks, s.passagesAsBlocks(file)...)
		}
	}
}
