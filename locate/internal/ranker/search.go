package ranker

import (
	"cmp"
	"context"
	"slices"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/udg"
)

// shortlistFiles is how many files pre-ranking keeps.
const shortlistFiles = 30

// A Query is a report, and how to rank for it.
type Query struct {
	Title, Description string
	// Similar holds the earlier issues that are like the report, nearest first.
	Similar []Issue
	// K is how many files, and how many definitions, are wanted.
	K int
	// FilesOnly leaves the definitions unranked.
	FilesOnly bool
	Weights   Weights
	// Excluded, if set, tells for each file whether it is left out of the answer.
	Excluded []bool
	// Without lists the sources of evidence to leave out.
	Without []Source
	// Cosines, if set, compares the embedding of each passage with that of the report.
	Cosines func(passages []string) ([]float64, error)
}

// A Candidate is a file, a definition or a block.
type Candidate struct {
	File int
	// Definition is zero for a file. For a block it is the innermost one around it, if any.
	Definition digest.Definition
	// Score is the candidate's share of 1 among those of its stage.
	Score float64
	// Spans are a file's best passages, a definition's best block, or a block itself.
	Spans []udg.Span
	// Reported is the first place in it that the report points to, if any: see [search.reportedSpans].
	Reported udg.Span
	Evidence []Evidence
	// Stub marks a block that means nothing without the lines beside it, such as the end of a function.
	Stub bool
}

// A Table holds the candidates of one stage, and for each a row of signal values.
type Table struct {
	Candidates []Candidate
	Rows       [][]float32
}

// An Answer holds the best candidates, best first.
type Answer struct {
	Files, Definitions []Candidate
	// Blocks covers the files, in no fixed order.
	Blocks []Candidate
	// Confidence is the probability that the shortlist has a file that the fix changes.
	Confidence float64
	// Tables holds all that each stage measured, for fitting.
	Tables [Stages]Table
}

// A search is the work on one query. Its steps fill the fields in turn.
type search struct {
	Corpus
	Query
	ctx  context.Context
	slab *slab
	// inverted and invertedAs are what [IndexCache.get] gave.
	inverted   map[*index]*textindex.Inverted
	invertedAs []int32

	report *clues.Report
	// words are the report's words.
	words termList
	// phrases are its pairs of adjacent words.
	phrases termList

	text     textScores
	exact    exactScores
	mentions mentionScores
	history  historyScores
	issues   issueScores
	contrast contrastScores
	related  relatedScores
	passages passageScores
	// origins remembers what [Origins.roleOf] gave.
	origins map[int]filerole.Role
	// bundles is what [search.findBundles] gave for the pre-ranked files.
	bundles map[int]bool
	// echoes is set for the shortlisted files that only echo the code that does the work: see echoes.go.
	echoes map[int]bool
}

// Rank ranks the corpus against a report. The answer is empty if they share no word.
func Rank(ctx context.Context, c Corpus, q Query) (*Answer, error) {
	s, a := newSearch(ctx, c, q), new(Answer)
	defer s.takeSlab()()
	steps := []func(){
		func() { s.scoreText(); s.scoreHistory() },
		func() { s.scoreExact(); s.scoreMentions(); s.scoreIssues() },
	}
	if err := parallel.For(ctx, len(steps), func(i int) { steps[i]() }); err != nil {
		return nil, err
	}
	a.Tables[Prerank] = s.measureFiles(s.retrieve(), prerankSignals)
	if len(a.Tables[Prerank].Rows) == 0 || s.model(Prerank) == nil {
		return a, ctx.Err()
	}

	preranked := sorted(a.Tables[Prerank], s.scores(Prerank, a.Tables[Prerank]))
	s.bundles = s.findBundles(preranked)
	s.scoreContrast(preranked)
	s.preparePassages()
	s.scoreRelated(preranked)

	shortlist := s.shortlist(preranked)
	s.scorePassages(shortlist)
	s.scoreMessageLikelihood(shortlist)
	a.Tables[Files] = s.measureFiles(shortlist, fileSignals)
	if s.model(Files) == nil {
		return a, ctx.Err()
	}

	files, err := s.rankFiles(a.Tables[Files])
	if err != nil {
		return nil, err
	}
	a.Files = s.fill(files, preranked)
	_ = parallel.For(ctx, len(a.Files), func(i int) { // The context's end is reported below.
		if spans := s.reportedSpans(a.Files[i].File); spans != nil {
			a.Files[i].Reported = spans[0]
		}
	})

	a.Tables[Confidence] = Table{files[:1], [][]float32{measure(s, confidenceSignals, shortlistView{s.file(files[0].File), files})}}
	if a.Confidence = 1; s.model(Confidence) != nil {
		a.Confidence = s.scores(Confidence, a.Tables[Confidence])[0]
	}
	if q.FilesOnly {
		return a, ctx.Err()
	}
	const fewestParsed, mostParsed, leastScore = 3, 6, 0.015
	s.lookInside(a, best(s.withoutEchoes(files), fewestParsed, mostParsed, leastScore))
	return a, ctx.Err()
}

// lookInside adds to an answer the definitions and the blocks of the best files.
func (s *search) lookInside(a *Answer, files []Candidate) {
	parsed := s.parseFiles(files)
	defs, table := s.measureDefinitions(parsed)
	if a.Tables[Definitions] = table; s.model(Definitions) == nil {
		return
	}
	defs, a.Definitions = s.rankDefinitions(a.Files[0], defs, table)
	if a.Tables[Blocks] = s.measureBlocks(parsed, defs); s.model(Blocks) != nil {
		s.rankBlocks(a, files)
	}
}

func newSearch(ctx context.Context, c Corpus, q Query) *search {
	s := &search{Corpus: c, Query: q, ctx: ctx, origins: map[int]filerole.Role{}, report: clues.Read(ctx, q.Title, q.Description, c.Form)}
	s.inverted, s.invertedAs = c.Indexes.get(c.Files)
	s.readFailingTests()
	s.words, s.phrases = readTerms(s.report)
	return s
}

// uses tells whether a source of evidence is there and is wanted.
func (s *search) uses(source Source) bool {
	absent := source == History && len(s.Past) == 0 || source == Issues && len(s.Similar) == 0
	return !absent && !slices.Contains(s.Without, source)
}

func (s *search) isWanted(file int) bool { return s.Excluded == nil || !s.Excluded[file] }

// best gives the first candidates: the fewest, and up to the most if they score at least leastScore.
func best(ranked []Candidate, fewest, most int, leastScore float64) []Candidate {
	n := 0
	for n < min(len(ranked), most) && (n < fewest || ranked[n].Score >= leastScore) {
		n++
	}
	return ranked[:n]
}

// A fileSet is a list of distinct files, in the order added.
type fileSet struct {
	files []int
	has   map[int]bool
}

func newFileSet(candidates ...Candidate) *fileSet {
	set := &fileSet{has: map[int]bool{}}
	for _, c := range candidates {
		set.add(textindex.Hit{Doc: c.File})
	}
	return set
}

func (set *fileSet) add(hits ...textindex.Hit) {
	for _, hit := range hits {
		if !set.has[hit.Doc] {
			set.has[hit.Doc], set.files = true, append(set.files, hit.Doc)
		}
	}
}

// retrieve gathers the files that any one score puts near the top. It uses no fitted weights.
func (s *search) retrieve() []int {
	set := newFileSet()
	addTop := func(k int, columns ...column) {
		for _, c := range columns {
			set.add(s.top(c, k)...)
		}
	}
	t, m, e, h := &s.text, &s.mentions, &s.exact, &s.history
	addTop(70, t.whole.report)
	set.add(textindex.Top(t.whole.report, 6, func(file int) bool { return !s.product[file] && s.isWanted(file) }, nil)...)
	addTop(25, t.whole.title, t.prose, h.messages.title, h.messages.report, h.votes.report)
	addTop(6, slices.Concat(m.asCode[:], m.asWords[:], e.types[:], e.functions[:])...)
	addTop(6, t.fields[nameField], t.visible.report, m.module, e.members, e.messages, e.labels, h.recentVotes, h.cited.scores, t.concentration)
	for _, c := range []column{m.path, m.pathInCode, m.innermost} {
		set.add(textindex.Top(c, 12, s.isWanted, nil)...) // A mention counts for any kind of file.
	}
	set.add(textindex.Top(t.rareName, 6, s.isWanted, nil)...)
	for _, c := range []column{t.whole.report, t.whole.title, h.votes.report} {
		set.add(textindex.Top(c, 15, func(file int) bool { return s.isWanted(file) && s.fixedKindShare(file) > 0 }, nil)...)
	}
	if len(set.files) > 0 {
		addTop(10, h.activity[midTerm])
	}
	addTop(5, s.issues.votes)
	return set.files
}

// shortlist takes the best pre-ranked files, and the best few by the scores computed since.
func (s *search) shortlist(preranked []Candidate) []int {
	set := newFileSet(preranked[:min(len(preranked), shortlistFiles)]...)
	for _, c := range []column{s.contrast.whole, s.related.linked, s.related.cochanged, s.related.cochangedWithTests, s.issues.votes} {
		set.add(s.top(c, 4)...)
	}
	set.add(textindex.Top(s.text.rareName, 4, func(file int) bool { return s.isWanted(file) && s.isOnlyHolder(file) }, nil)...)
	return set.files
}

func (s *search) measureFiles(files []int, signals []signal[file]) (t Table) {
	for _, id := range files {
		t.Candidates = append(t.Candidates, Candidate{File: id})
		t.Rows = append(t.Rows, measure(s, signals, s.file(id)))
	}
	return t
}

func (s *search) scores(stage Stage, t Table) []float64 { return s.model(stage).Probabilities(t.Rows) }

// sorted gives a table's candidates with their scores, best first.
func sorted(t Table, scores []float64) []Candidate {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), t.Candidates[a].File-t.Candidates[b].File, a-b)
	})
	ranked := make([]Candidate, len(order))
	for n, i := range order {
		ranked[n] = t.Candidates[i]
		ranked[n].Score = scores[i]
	}
	return ranked
}

// rankFiles ranks the shortlist, and gives the first K their spans and evidence.
func (s *search) rankFiles(t Table) ([]Candidate, error) {
	scores := s.scores(Files, t)
	s.putEchoesBehind(t.Candidates, scores)
	s.liftOnlyHolders(t.Candidates, scores)
	s.putCallersBehind(t.Candidates, scores)
	boosts, err := s.boostByEmbedding(t.Candidates, scores)
	if err != nil {
		return nil, err
	}
	ranked, baseline := sorted(t, scores), meanRow(t.Rows)
	for n := range ranked[:min(len(ranked), s.K)] {
		c := &ranked[n]
		i := slices.IndexFunc(t.Candidates, func(other Candidate) bool { return other.File == c.File })
		c.Spans = s.passages.files[c.File].spans
		c.Evidence = s.file(c.File).explain(t.Rows[i], baseline, boosts[i])
	}
	return ranked, nil
}

// fill gives K files: the ranked ones, then the other pre-ranked ones, then any
// others that have the report's words.
func (s *search) fill(ranked, preranked []Candidate) []Candidate {
	if len(ranked) >= s.K {
		return ranked[:s.K]
	}
	set := newFileSet(slices.Concat(ranked, preranked)...)
	set.add(s.top(s.text.whole.report, s.K)...)
	set.add(textindex.Top(s.text.whole.report, s.K, s.isWanted, nil)...)
	last := ranked[len(ranked)-1].Score
	for n, id := range set.files[len(ranked):min(len(set.files), s.K)] {
		ranked = append(ranked, Candidate{File: id, Score: last / float64(n+2), Evidence: s.file(id).sharedWords()})
	}
	return ranked
}
