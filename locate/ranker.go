package locate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/ranker"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/udg"
)

// Ranker is the default strategy. It scores places by named signals with fitted
// weights, and asks no model. The zero value is ready.
type Ranker struct {
	// Weights replaces the built-in weights: see [Fit].
	Weights *Weights
	// Embedder, if set, favours the files whose best passage is near the report
	// in meaning. It embeds some 40 passages for each report.
	Embedder sic.Embedder
	// Without lists sources to leave out: any but [SourceText].
	Without []Source
}

// votingIssues is how many similar issues vote for files.
const votingIssues = 20

// Name is "ranker", or such as "ranker-no-graph" without a source.
func (r Ranker) Name() string {
	name := "ranker"
	for _, source := range r.Without {
		name += "-no-" + string(source)
	}
	return name
}

// Locate ranks the files, and the entities in the best of them.
func (r Ranker) Locate(ctx context.Context, task *Task) (*Result, error) {
	result, _, err := r.rank(ctx, task)
	return result, err
}

// rank also gives the ranker's own answer, which has the signals that it measured.
func (r Ranker) rank(ctx context.Context, task *Task) (*Result, *ranker.Answer, error) {
	result := new(Result)
	q, err := r.query(ctx, task, result)
	if err != nil {
		return nil, nil, err
	}
	read, corpus := &reader{Snapshot: task.Snapshot, ctx: ctx, failures: map[int]error{}}, task.Snapshot.corpus
	corpus.Reader = read
	answer, err := ranker.Rank(ctx, corpus, q)
	if err != nil {
		return nil, nil, err
	}
	words := textindex.NewQuery(task.Report.Text())
	blocks := map[int][]block{}
	for _, c := range answer.Blocks {
		b := block{span: c.Spans[0], score: c.Score, stub: c.Stub}
		if c.Definition.ID != "" {
			b.within, b.name = c.Definition.Span, c.Definition.Base()
		}
		blocks[c.File] = append(blocks[c.File], b)
	}
	result.None = 1 - answer.Confidence
	for _, c := range answer.Files {
		f := File{Path: corpus.Files[c.File].Path, Score: answer.Confidence * c.Score, blocks: blocks[c.File], Spans: read.withoutPreamble(c.File, c.Spans, words), Evidence: evidenceOf(c)}
		if c.Reported != (udg.Span{}) {
			f.Spans = append([]udg.Span{c.Reported}, slices.DeleteFunc(f.Spans, func(s udg.Span) bool { return s == c.Reported })...)
			if c.Reported.Len() == 1 {
				f.Line = c.Reported.Start
			}
		}
		result.Files = append(result.Files, f)
	}
	for _, c := range answer.Definitions {
		d := c.Definition
		result.Entities = append(result.Entities, Entity{
			ID: d.ID, Kind: d.Kind, Path: corpus.Files[c.File].Path, Span: d.Span, Focus: cmp.Or(c.Reported, c.Spans[0]),
			Score: answer.Confidence * c.Score, Evidence: evidenceOf(c),
		})
	}
	result.Warnings = append(result.Warnings, read.warnings()...)
	return result, answer, nil
}

// query makes the ranker's query, and notes in result what that costs.
func (r Ranker) query(ctx context.Context, task *Task, result *Result) (ranker.Query, error) {
	q := ranker.Query{Title: task.Report.Title, Description: task.Report.Description, K: task.K, FilesOnly: task.FilesOnly, Weights: r.Weights.orBuiltIn()}
	if task.Path != "" {
		for _, f := range task.Snapshot.files {
			q.Excluded = append(q.Excluded, !task.wants(f.Path))
		}
	}
	for _, source := range r.Without {
		if !slices.Contains([]Source{SourceGraph, SourceHistory, SourceIssues}, source) {
			return q, fmt.Errorf("cannot rank without %q: leave out graph, history or issues", source)
		}
		q.Without = append(q.Without, ranker.Source(source))
	}
	if r.Embedder != nil {
		q.Cosines = func(passages []string) ([]float64, error) {
			result.Cost.Embedded += len(passages) + 1
			return cosines(ctx, r.Embedder, task.Report.Text(), passages)
		}
	}
	if slices.Contains(r.Without, SourceIssues) {
		return q, nil
	}
	similar, err := task.Similar(ctx, votingIssues)
	result.Cost.Embedded, result.Warnings = similar.Cost.Embedded, similar.Warnings
	for _, n := range similar.Neighbors {
		if len(n.Files) > 0 {
			q.Similar = append(q.Similar, ranker.Issue{ID: n.ID, Score: n.Score, Files: n.Files})
		}
	}
	if len(similar.Neighbors) > 0 && len(q.Similar) == 0 {
		result.Warnings = append(result.Warnings, "the similar issues count for nothing, as none of them names a file that its fix changed")
	}
	return q, err
}

func evidenceOf(c ranker.Candidate) (evidence []Evidence) {
	for _, e := range c.Evidence {
		evidence = append(evidence, Evidence{Signal: e.Signal, Source: Source(e.Source), Text: e.Text, Weight: math.Round(100*e.Weight) / 100})
	}
	return evidence
}

// cosines gives the cosine of the report and each passage.
func cosines(ctx context.Context, embedder sic.Embedder, report string, passages []string) ([]float64, error) {
	want, err := embedder.EmbedQuery(ctx, report)
	if err != nil {
		return nil, err
	}
	vectors, err := embedder.EmbedDocuments(ctx, passages)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(passages) {
		return nil, fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), len(passages))
	}
	similarities := make([]float64, len(vectors))
	for i, v := range vectors {
		if len(v) != len(want) {
			return nil, fmt.Errorf("the embedder gave vectors of %d and of %d numbers", len(want), len(v))
		}
		dot := func(a, b []float32) float64 { return blas.Dsdot(len(a), a, 1, b, 1) }
		if similarities[i] = dot(v, want) / math.Sqrt(dot(v, v)*dot(want, want)); math.IsNaN(similarities[i]) {
			similarities[i] = 0
		}
	}
	return similarities, nil
}

var blas gonum.Implementation

// BM25 is the baseline strategy: the report's words against each whole source
// file that is not a test, with identifiers split and stemmed. It ranks no entities.
type BM25 struct{}

// Name is "bm25".
func (BM25) Name() string { return "bm25" }

// Locate ranks the files.
func (BM25) Locate(ctx context.Context, task *Task) (*Result, error) {
	files, result := task.Snapshot.corpus.Files, new(Result)
	m := textindex.Scan(textindex.NewQuery(task.Report.Text()), len(files), 1, func(file, _ int) textindex.Bag { return files[file].Body })
	product := func(file int) bool { return files[file].Product() }
	m.Sample(product)
	wanted := func(file int) bool { return product(file) && task.wants(files[file].Path) }
	for _, hit := range textindex.Top(m.Scores(nil, textindex.Plain), task.K, wanted, nil) {
		result.Files = append(result.Files, File{Path: files[hit.Doc].Path, Score: hit.Score})
	}
	return result, ctx.Err()
}
