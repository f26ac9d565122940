package testselect

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/language"
	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/locate/internal/access"
	"github.com/faultline/faultline/locate/internal/ranker"
	"github.com/faultline/faultline/locate/internal/testfile"
	"github.com/faultline/faultline/udg"
)

// shortlistFiles is how many test files are parsed and ranked.
const shortlistFiles = 30

// A search is the work on one change. Throughout, a file is its index in the corpus.
type search struct {
	ranker.Corpus
	ctx      context.Context
	snapshot *locate.Snapshot
	graph    *udg.Graph

	// targets is in order of weight.
	targets []*target
	// message is the change's own, without trailers.
	message string
	// editedTests are the tests that the change edits, and edited has their files.
	editedTests []Test
	edited      map[int]bool
	warnings    []string
	// otherSuffixes are those of the changed files in languages that the table lacks.
	otherSuffixes map[string]bool

	// testFiles lists the files that may hold tests. Each column has a score for each of them.
	testFiles []int
	callers   callers
	names     nameScores
	words     wordScores
	history   historyScores
}

// A column holds one score for each of the search's testFiles.
type column []float64

// A candidate is a test file on the shortlist.
type candidate struct {
	*search
	*ranker.File
	// at is its index in testFiles and in each column.
	at    int
	tests *testfile.File
	// edges are its imports and calls.
	edges []udg.Edge

	row      []float32
	score    float64
	evidence []locate.Evidence
}

func newSearch(ctx context.Context, snapshot *locate.Snapshot) *search {
	return &search{
		Corpus: *access.Corpus(snapshot), ctx: ctx, snapshot: snapshot, graph: snapshot.Graph(),
		edited: map[int]bool{}, otherSuffixes: map[string]bool{}, warnings: access.BriefWarnings(snapshot),
	}
}

var (
	// dataFolders hold what tests read, which may itself look like tests.
	dataFolders = strings.Fields("testdata test-data test_data fixtures fixture __fixtures__ __snapshots__ __mocks__ resources node_modules vendor")
	// scriptSuffixes are those of tests that are written in no programming language.
	scriptSuffixes = strings.Fields(".at .bats .feature .robot .t .test .phpt .txtar")
	cfgTerm        = textindex.Exact("cfg")
)

// noteSuffix takes the suffix of a changed file for that of a programming language, if it is of no known kind.
func (s *search) noteSuffix(name string) {
	if suffix := path.Ext(name); language.Of(name).Name == "" && suffix != "" && suffix != ".json" && filerole.Of(name)&filerole.Test == 0 {
		s.otherSuffixes[suffix] = true
	}
}

// mayHoldTests judges a file by its path and its words.
func (s *search) mayHoldTests(file int) bool {
	f := s.Files[file]
	role, suffix := filerole.Of(f.Path), path.Ext(f.Path)
	switch {
	case role&filerole.Test != 0, suffix == ".t": // Perl's folder of tests is called t.
	case suffix == ".rs": // Rust keeps tests beside the code, under #[cfg(test)].
		return f.Body.Count(cfgTerm) > 0 && f.Body.Count(textindex.Exact("test")) > 1
	default:
		return false
	}
	isProgram := role&filerole.Source != 0 && role&filerole.Header == 0 || slices.Contains(scriptSuffixes, suffix) ||
		s.otherSuffixes[suffix] && filerole.Tested(filerole.Stem(f.Path)) != filerole.Stem(f.Path)
	return isProgram && !slices.ContainsFunc(strings.Split(path.Dir(f.Path), "/"), func(folder string) bool { return slices.Contains(dataFolders, folder) })
}

// readTests gives the tests in a file, or nil if it has none.
func (s *search) readTests(file int) *testfile.File {
	tests, _ := testfile.Read(s.ctx, s.graph, s.Files[file].Path) // The snapshot's warnings name a file that cannot be read.
	return tests
}

// shortlist scores all test files cheaply, and measures the best of them in full. It uses no fitted weights.
func (s *search) shortlist() (candidates []*candidate) {
	if len(s.targets) == 0 {
		return nil
	}
	for file := range s.Files {
		if s.mayHoldTests(file) && !s.edited[file] {
			s.testFiles = append(s.testFiles, file)
		}
	}
	s.run(func() { s.scoreNames(); s.scoreHistory() }, func() { s.findCallers(); s.scoreWords() })

	n, w, h := &s.names, &s.words, &s.history
	order := fuse(len(s.testFiles), n.same, n.similar, n.folders, w.entities, w.changed, w.callers, w.message, h.together, h.sameLines, h.withFolder)
	// Some files turn out to hold no tests, so the list is filled in rounds.
	for len(candidates) < shortlistFiles && len(order) > 0 && s.ctx.Err() == nil {
		next := make([]*candidate, min(len(order), shortlistFiles-len(candidates)))
		_ = parallel.For(s.ctx, len(next), func(i int) { next[i] = s.measure(order[i]) }) // The caller checks the context.
		order, candidates = order[len(next):], append(candidates, slices.DeleteFunc(next, func(c *candidate) bool { return c == nil })...)
	}
	return candidates
}

// run does independent steps side by side.
func (s *search) run(steps ...func()) {
	_ = parallel.For(context.WithoutCancel(s.ctx), len(steps), func(i int) { steps[i]() }) // It fails only if its context ends.
}

// fuse orders all test files by reciprocal rank fusion: each column gives a file 1/(2+place).
func fuse(files int, columns ...column) []int {
	total := make(column, files)
	for _, c := range columns {
		for place, hit := range textindex.Top(c, 4*shortlistFiles, nil, nil) {
			total[hit.Doc] += 1 / float64(2+place)
		}
	}
	return rank.Order(total)
}

// measure gives the candidate for one of the testFiles, or nil if the file holds no tests.
func (s *search) measure(at int) *candidate {
	c := &candidate{search: s, File: s.Files[s.testFiles[at]], at: at, tests: s.readTests(s.testFiles[at])}
	if c.tests == nil {
		return nil
	}
	c.edges = s.edgesOf(c.Path)
	c.row = measure(fileSignals, c)
	return c
}

// rankFiles scores and explains the candidates, and sorts them, best first.
func rankFiles(model *rank.Model, candidates []*candidate) {
	rows := make([][]float32, len(candidates))
	for i, c := range candidates {
		rows[i] = c.row
	}
	for i, score := range model.Probabilities(rows) {
		c := candidates[i]
		c.score, c.evidence = score, explain(fileSignals, model, c, c.row)
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.at, b.at)) })
}

func (s *search) newColumn() column { return make(column, len(s.testFiles)) }

// relative divides the scores, in place, by the highest, so that they are comparable between changes.
func (c column) relative() column {
	if len(c) == 0 {
		return c
	}
	if best := slices.Max(c); best > 0 {
		for i := range c {
			c[i] /= best
		}
	}
	return c
}
