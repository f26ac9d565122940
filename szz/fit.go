package szz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/szz/internal/evidence"
)

// ErrFewLessons means that there are too few lessons to fit weights to.
var ErrFewLessons = errors.New("too few cases to fit to")

const (
	fewestLessons = 30
	// With fewer lessons than this, trees learn their noise.
	lessonsForTrees = 500
)

// A Lesson is what [Ranker] measured for one fix, with the culprits marked.
type Lesson struct {
	// Group is what cross-validation keeps together, such as a repository.
	Group string

	measured rank.Case
}

// Lesson measures a task whose culprits are known, by their hashes, short or
// full. The task must be blind, or the weights would learn from the answers.
func (t *Task) Lesson(ctx context.Context, culprits []string) (*Lesson, error) {
	if !t.Blind {
		return nil, errors.New("a lesson needs a task with the Blind option")
	}
	c, err := t.gatherEvidence(ctx)
	if err != nil {
		return nil, err
	}
	measured := rank.Case{ID: t.Fix.Hash.String(), Language: c.Language, Rows: c.Rows}
	for _, s := range c.Candidates {
		measured.Right = append(measured.Right, slices.ContainsFunc(culprits, func(short string) bool {
			return short != "" && strings.HasPrefix(s.Hash.String(), strings.ToLower(short))
		}))
	}
	return &Lesson{measured: measured}, nil
}

// mainLanguages gives each group the language that most of its fixes have. A tie goes to the first by name.
func mainLanguages(lessons []*Lesson) map[string]string {
	languages, fixes := map[string]string{}, map[[2]string]int{}
	for _, l := range lessons {
		if language := l.measured.Language; language != "" {
			fixes[[2]string{l.Group, language}]++
			lead := fixes[[2]string{l.Group, language}] - fixes[[2]string{l.Group, languages[l.Group]}]
			if lead > 0 || lead == 0 && language < languages[l.Group] {
				languages[l.Group] = language
			}
		}
	}
	return languages
}

func fitting(lessons []*Lesson) (rank.Data, rank.Options, error) {
	data, answered := rank.Data{Signals: evidence.Names()}, 0
	languages := mainLanguages(lessons)
	for _, l := range lessons {
		c := l.measured
		c.Group, c.Language = l.Group, languages[l.Group]
		if data.Cases = append(data.Cases, c); slices.Contains(c.Right, true) {
			answered++
		}
	}
	data.Balance(0.75)
	opts := rank.Options{None: true, L2: max(0.01, 10/float64(answered))}
	if answered >= lessonsForTrees {
		opts.Trees = 1000
	}
	if answered < fewestLessons {
		return data, opts, fmt.Errorf("%w: %d have a culprit among their candidates, and %d must", ErrFewLessons, answered, fewestLessons)
	}
	return data, opts, nil
}

// Fit fits weights for [Ranker]. A group of n lessons counts as n^0.75, and likewise
// the groups of one language, so that no large repository or common language decides.
// It starts from no earlier weights, and the same lessons give the same weights, in whatever order they come.
func Fit(ctx context.Context, lessons []*Lesson) (*Weights, error) {
	lessons = slices.SortedStableFunc(slices.Values(lessons), func(a, b *Lesson) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.measured.ID, b.measured.ID))
	})
	data, opts, err := fitting(lessons)
	if err != nil {
		return nil, err
	}
	model, err := rank.Fit(ctx, data, opts)
	if err != nil {
		return nil, err
	}
	return &Weights{model}, nil
}

// CrossValidate gives for each lesson the place, from 1, of its first culprit
// under weights that were fitted without its fold of groups, or 0 if no culprit
// is a candidate. The signals of the families in without are left out: they
// are lines, names, restored, time, commit, files, people, message and fix.
func CrossValidate(ctx context.Context, lessons []*Lesson, folds int, without ...string) ([]int, error) {
	data, opts, err := fitting(lessons)
	if err != nil {
		return nil, err
	}
	for _, family := range without {
		names := evidence.Names(family)
		if names == nil {
			return nil, fmt.Errorf("no family of signals is named %q", family)
		}
		data = data.Without(func(name string) bool { return slices.Contains(names, name) })
	}
	return rank.CrossValidate(ctx, data, folds, opts)
}
