package ranker

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/udg"
)

// MostDefinitions bounds the definitions that are ranked.
const MostDefinitions = 150

// A definition is a function or a type, with what was measured of it.
type definition struct {
	digest.Definition
	// file is the ranked file that it lies in.
	file Candidate
	// fileFunctions counts that file's functions.
	fileFunctions int
	// owner is the definition that it is a member of, or an empty one.
	owner *definition
	// blocks are its own blocks, without those of its members.
	blocks []*block
	// lines counts their lines.
	lines digest.LineCounts
	// calls counts the calls in them.
	calls int
	// history is that of their lines.
	history lineHistory
	// position is where it starts in its file, from 0 to 1.
	position float64
	// reported is the line in it that the report points to, if any.
	reported udg.Span
	// score is its share of 1, once the definitions are ranked.
	score float64
	// namesake is the score of a likelier definition with the same name.
	namesake float64

	// text scores its own lines, relative to the best definition of all.
	text match
	// inFile is the same, relative to the best definition in its file.
	inFile match
	// rankInFile is its rank by that, from 1.
	rankInFile int
	// bestSibling is the highest such score among the other members of its owner.
	bestSibling float64
	// rare scores its own lines by the terms that few definitions of the parsed files have.
	rare match
	// rareInFile is the same among the definitions of its file.
	rareInFile match
	// block scores its best block.
	block match
	// passage scores its best three blocks in a row.
	passage match
	// quoted counts its lines that the report has.
	quoted float64
	// strings sums the matches of its string literals.
	strings float64
	// uses scores the names of the report that its code has.
	uses nameUses

	// name scores the words of its name.
	name match
	// nameInReport is the share of those words that the report has.
	nameInReport float64
	// nameInTitle is the share of them that the title has.
	nameInTitle float64
	// sameName counts the definitions of the parsed files that have its name, itself included.
	sameName int
	// named is the confidence that each zone of the report names it.
	named [zones]float64
	// ownerNamed is the same for the type that it is a member of.
	ownerNamed [zones]float64
	// namedWithOwner is for a report that names the two together, as in Cart.total.
	namedWithOwner float64

	// frame is the weight of the best frame that lies in it.
	frame float64
	// line is how near it is to another line that the report points to.
	line float64
	// called is the relevance of its most relevant caller, from 0 to 1.
	called float64
	// calling is the same for what it calls.
	calling float64
	// neighbour is the same for the definitions written next to it.
	neighbour float64
}

// relevance is a rough, unfitted score of how much the report points at the definition.
func (d *definition) relevance() float64 {
	named := d.named[inTitle] + d.named[inProse]/2 + d.named[inCode]/4
	return math.Sqrt(d.file.Score) * (d.inFile[reportWords]*d.inFile[reportWords] + named + d.frame + d.line)
}

func (d *definition) isConstructor() bool {
	return d.Owner() != "" && slices.Contains([]string{"__init__", "__new__", "constructor", "new", d.Owner()}, d.Base())
}

// accessorName matches the names of getters and setters.
var accessorName = lazyregexp.New(`^([Gg]et|[Ss]et|[Ii]s)[A-Z_]`)

// A parsedFile is one of the best files, with its definitions and blocks.
type parsedFile struct {
	Candidate
	defs   []*definition
	blocks []*block
	// reported is what [search.reportedSpans] gives.
	reported []udg.Span
}

// parseFiles measures all the definitions and blocks in some files.
func (s *search) parseFiles(files []Candidate) []*parsedFile {
	parsed := make([]*parsedFile, len(files))
	for i, c := range files {
		parsed[i] = &parsedFile{Candidate: c}
	}
	footprints := s.chooseFootprints(parsed)
	_ = parallel.For(s.ctx, len(files)+len(footprints), func(i int) { // Rank reports the context's end.
		if i < len(files) {
			s.parseFile(parsed[i])
		} else {
			f := &footprints[i-len(files)]
			f.lines = s.Footprint(f.file.File, f.age)
		}
	})
	for _, f := range footprints {
		s.scoreFootprint(f)
	}
	s.scoreUses(parsed)
	return parsed
}

// measureDefinitions gives the most relevant definitions, and their table.
func (s *search) measureDefinitions(files []*parsedFile) (kept []*definition, t Table) {
	var all []*definition
	for _, f := range files {
		all = append(all, f.defs...)
	}
	var bestText, bestName, bestPassage, bestBlock match
	for _, d := range all {
		bestText.raise(d.text)
		bestName.raise(d.name)
		bestPassage.raise(d.passage)
		bestBlock.raise(d.block)
	}
	s.scorePeers(files, all)
	scores := make([]float64, len(all))
	for i, d := range all {
		d.text, d.name, d.passage, d.block = d.text.over(bestText), d.name.over(bestName), d.passage.over(bestPassage), d.block.over(bestBlock)
		scores[i] = d.relevance() + d.called/2 + d.file.Score*(0.05+d.bestSibling/4) + 1e-12 // Top drops zeros.
	}
	for _, hit := range textindex.Top(scores, MostDefinitions, nil, nil) {
		d := all[hit.Doc]
		kept = append(kept, d)
		t.Candidates = append(t.Candidates, Candidate{File: d.file.File, Definition: d.Definition, Spans: []udg.Span{d.Span}, Reported: d.reported})
		t.Rows = append(t.Rows, measure(s, definitionSignals, d))
	}
	return kept, t
}

// rankDefinitions scores the definitions of a table. It gives them all, best first,
// and the best K as candidates with their evidence.
func (s *search) rankDefinitions(bestFile Candidate, defs []*definition, t Table) (ranked []*definition, best []Candidate) {
	baseline, row := meanRow(t.Rows), map[string]int{}
	for i, d := range defs {
		row[d.ID] = i
	}
	scores := s.scores(Definitions, t)
	s.putReportedFirst(bestFile, t.Candidates, scores)
	for _, c := range sorted(t, scores) {
		i := row[c.Definition.ID]
		defs[i].score, ranked = c.Score, append(ranked, defs[i])
		if len(best) < s.K {
			c.Evidence = strongest(reasonsFor(defs[i], definitionSignals, s.model(Definitions), t.Rows[i], baseline))
			best = append(best, c)
		}
	}
	return ranked, best
}

func (s *search) parseFile(f *parsedFile) {
	parsed, blocks := s.Parse(f.File)
	topLevel := new(definition)
	byName, lastLine := map[string]*definition{}, 1
	for _, def := range parsed {
		lastLine = max(lastLine, def.End)
	}
	for _, def := range parsed {
		d := &definition{Definition: def, file: f.Candidate, fileFunctions: s.Files[f.File].Functions}
		d.position = float64(d.Start) / float64(lastLine)
		d.owner = cmp.Or(byName[d.Qualifier()], topLevel)
		byName[strings.Join(d.Name, ".")], f.defs = d, append(f.defs, d)
	}
	for i := range blocks {
		d := topLevel
		if n := blocks[i].Definition; n >= 0 {
			d = f.defs[n]
		}
		f.blocks = append(f.blocks, s.newBlock(f, &blocks[i], d))
	}
	var best match
	sums, scores := make([]int, s.passages.query.Len()), make([]float64, len(parsed))
	s.scoreDefinitionText(topLevel, sums)
	for i, d := range f.defs {
		s.scoreDefinitionText(d, sums)
		s.scoreDefinitionName(d)
		best.raise(d.text)
		scores[i] = d.text.overall() + 1e-9 // Top drops zeros.
	}
	s.scoreLines(f, parsed)
	bestMember := map[string]*definition{}
	for n, hit := range textindex.Top(scores, 0, nil, nil) {
		d := f.defs[hit.Doc]
		d.rankInFile, d.inFile = n+1, d.text.over(best)
		if first := bestMember[d.Qualifier()]; first == nil {
			bestMember[d.Qualifier()] = d
		} else {
			d.bestSibling, first.bestSibling = first.inFile[reportWords], max(first.bestSibling, d.inFile[reportWords])
		}
	}
}

// scoreDefinitionText scores a definition's own blocks: one by one, with their
// neighbours, and all together. sums is scratch space for [matchBlocks].
func (s *search) scoreDefinitionText(d *definition, sums []int) {
	weights := s.passages.weights
	d.text = matchBlocks(weights, sums, d.blocks...)
	for i, b := range d.blocks {
		b.text, b.window = matchBlocks(weights, sums, b), matchBlocks(weights, sums, d.blocks[max(i-1, 0):min(i+2, len(d.blocks))]...)
		d.block.raise(b.text)
		d.passage.raise(b.window)
		d.strings += b.strings
		d.quoted += b.quoted
		d.calls += b.Calls
		d.lines.CodeLines += b.CodeLines
		d.lines.CommentLines += b.CommentLines
		d.lines.BranchLines += b.BranchLines
	}
}

func (s *search) scoreDefinitionName(d *definition) {
	if d.Owner() != "" {
		d.ownerNamed = s.exact.find(digest.TypeKey(d.Owner())).confidence
	}
	if d.Base() == d.Owner() {
		return // A constructor has its type's name, but the report means the type.
	}
	words := 0.0
	for token := range textindex.Tokens(d.Base()) {
		words += rank.Indicator(!token.Compound)
		if i := s.words.query.Place(token.Term); i >= 0 {
			d.name.add(&s.passages.weights[i], 1)
			if w := s.words.terms[i]; !token.Compound {
				d.nameInReport += min(1, w.frequency())
				d.nameInTitle += min(1, w.counts[clues.Title])
			}
		}
	}
	d.nameInReport /= max(words, 1)
	d.nameInTitle /= max(words, 1)
	d.named = s.exact.find(d.Key()).confidence
	if d.Owner() != "" {
		d.namedWithOwner = min(s.exact.find(digest.MemberKey(d.Owner(), d.Base())).weight(), 1.5)
	}
}
