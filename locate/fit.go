package locate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/bom"
	"github.com/faultline/faultline/internal/language"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/locate/internal/ranker"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/udg"
)

// Weights are what [Ranker] scores by. They never change. Nil stands for the
// built-in weights.
type Weights struct{ weights ranker.Weights }

// ParseWeights reads what [Weights.Bytes] gave.
func ParseWeights(data []byte) (*Weights, error) {
	w, err := ranker.Load(bom.Bytes(data))
	if err != nil {
		return nil, fmt.Errorf("not a file of weights for locating: %w", err)
	}
	w.Complete(ranker.BuiltIn())
	return &Weights{w}, nil
}

// Bytes gives the weights as versioned JSON.
func (w *Weights) Bytes() ([]byte, error) { return w.orBuiltIn().MarshalJSON() }

func (w *Weights) orBuiltIn() ranker.Weights {
	if w == nil || w.weights == nil {
		return ranker.BuiltIn()
	}
	return w.weights
}

// WeightsOf gives the weights that one of this package's strategies ranks by, so
// that stored results can be told apart. It gives nil for the built-in ones.
func WeightsOf(s Strategy) *Weights {
	if weighted, ok := s.(interface{ weights() *Weights }); ok {
		return weighted.weights()
	}
	return nil
}

func (r Ranker) weights() *Weights { return r.Weights }
func (a Agent) weights() *Weights  { return a.Ranker.Weights }

// A Lesson is what the ranker measured for one fixed report, with the answers marked.
type Lesson struct {
	// Group is what cross-validation keeps together, such as a repository.
	Group string
	// language is the family of the first file that the fix changed.
	language string
	stages   [ranker.Stages]rank.Case
	// unrelated marks a report about another project.
	unrelated bool
}

// An Edit is a run of lines that a fix changed, as they were before it. An
// insertion is the two lines on either side of it.
type Edit struct {
	Path string
	Span udg.Span
}

// Lesson measures a report whose Files say what its fix changed. The snapshot must
// be from before the fix. entities holds the ids of the functions that the fix
// changed, and edits its lines; either may be empty. A report with no Files stands
// for one that is about another project, and teaches [Result.None] only. The query's
// strategy must be a [Ranker] or nil.
func (s *Snapshot) Lesson(ctx context.Context, report sic.Issue, entities []string, q Query, edits ...Edit) (*Lesson, error) {
	task, err := s.task(report, q)
	if err != nil {
		return nil, err
	}
	r, ok := task.Strategy.(Ranker)
	if !ok {
		return nil, fmt.Errorf("strategy %s has no weights to fit", task.Strategy.Name())
	}
	_, answer, err := r.rank(ctx, task)
	if err != nil {
		return nil, err
	}
	lesson := &Lesson{Group: report.Repo, unrelated: len(report.Files) == 0}
	if !lesson.unrelated {
		lesson.language = language.Of(report.Files[0]).Family
	}
	isRight := func(stage ranker.Stage, c ranker.Candidate) bool {
		switch path := s.files[c.File].Path; stage {
		case ranker.Confidence:
			return slices.Contains(lesson.stages[ranker.Files].Right, true)
		case ranker.Definitions:
			return slices.Contains(entities, c.Definition.ID) || slices.Contains(entities, path+":"+strings.Join(c.Definition.Name, "."))
		case ranker.Blocks:
			return slices.ContainsFunc(edits, func(e Edit) bool {
				return e.Path == path && e.Span.Start <= c.Spans[0].End && c.Spans[0].Start <= e.Span.End
			})
		default:
			return slices.Contains(report.Files, path)
		}
	}
	for stage := range ranker.Stages {
		c := rank.Case{ID: report.ID, Rows: answer.Tables[stage].Rows}
		for _, candidate := range answer.Tables[stage].Candidates {
			c.Right = append(c.Right, isRight(stage, candidate))
		}
		if stage != ranker.Confidence && !slices.Contains(c.Right, true) {
			c.Rows, c.Right = nil, nil // They teach nothing, and take much memory.
		}
		lesson.stages[stage] = c
	}
	return lesson, nil
}

// GatherLessons gives lessons that owe nothing to the built-in weights.
//
// The ranker's later stages take their candidates from the earlier ones, so lessons
// depend on the weights that they were measured with. GatherLessons starts with no
// weights. It calls measure three times for a sample of the cases, to fit one more
// stage each time, and a last time for all the cases. measure must call [Snapshot.Lesson]
// with the strategy given, which serves no other purpose.
func GatherLessons(ctx context.Context, measure func(strategy Ranker, sample bool) ([]*Lesson, error)) ([]*Lesson, error) {
	weights := ranker.Weights{}
	for range SamplePasses {
		lessons, err := measure(Ranker{Weights: &Weights{weights}}, true)
		if err != nil {
			return nil, err
		}
		if weights, err = ranker.Fit(ctx, dataOf(lessons), 1); err != nil {
			return nil, err
		}
	}
	return measure(Ranker{Weights: &Weights{weights}}, false)
}

// SamplePasses is how many times [GatherLessons] measures a sample.
const SamplePasses = 3

// fewestLessons is how many lessons with an answer among their candidates a model needs.
const fewestLessons = 50

// ErrFewLessons means that there are too few lessons to fit any weights to.
var ErrFewLessons = errors.New("too few cases to fit to")

// Fit fits weights to lessons. A group of n lessons counts as n^¾, so that one
// large repository does not decide, and languages are balanced likewise. The ranker has a model for each stage, with
// and without history and issues; one with too few lessons keeps its built-in
// weights, and the warnings name it. The same lessons give the same weights.
func Fit(ctx context.Context, lessons []*Lesson) (weights *Weights, warnings []string, err error) {
	fitted, err := ranker.Fit(ctx, dataOf(lessons), fewestLessons)
	if err != nil {
		return nil, nil, err
	}
	switch unfitted := fitted.Complete(ranker.BuiltIn()); {
	case slices.Contains(unfitted, "files without history"): // Every lesson serves this model.
		return nil, nil, fmt.Errorf("%w: %d are needed whose answer is among the candidates", ErrFewLessons, fewestLessons)
	case len(unfitted) > 0:
		warnings = []string{"these models have too few cases, and keep their built-in weights: " + strings.Join(unfitted, "; ")}
	}
	return &Weights{fitted}, warnings, nil
}

func dataOf(lessons []*Lesson) (data [ranker.Stages]rank.Data) {
	for stage := range ranker.Stages {
		d := rank.Data{Signals: stage.Signals()}
		for _, lesson := range lessons {
			c := lesson.stages[stage]
			if c.Group, c.Language = lesson.Group, lesson.language; stage == ranker.Confidence || !lesson.unrelated {
				d.Cases = append(d.Cases, c)
			}
		}
		d.Balance(0.75)
		data[stage] = d
	}
	return data
}

// CrossValidate gives, for each lesson whose report has Files, the place from 1 of its first right
// file, or 0 if none was on the shortlist. The files are ranked without the
// sources named, by weights fitted without the lesson's fold of groups.
func CrossValidate(ctx context.Context, lessons []*Lesson, folds int, without ...Source) ([]int, error) {
	d := dataOf(lessons)[ranker.Files]
	for _, source := range without {
		d = ranker.Files.Without(d, ranker.Source(source))
	}
	return rank.CrossValidate(ctx, d, folds, ranker.Files.Options())
}
