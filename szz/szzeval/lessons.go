package szzeval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/faultline/faultline/internal/runner"
	"github.com/faultline/faultline/szz"
	"github.com/faultline/faultline/szz/gitrepo"
)

// Lessons measures the labelled cases, blind, for [szz.Fit]. Each repository is
// a group, and a fix that is listed again counts once, with all its labels. Of opts it reads Repos, Clone, CacheDir, Search and Progress. The warnings name
// the cases that could not be measured.
func Lessons(ctx context.Context, cases []Case, opts Options) (lessons []*szz.Lesson, warnings []string, err error) {
	list, err := trials(cases)
	if err != nil {
		return nil, nil, err
	}
	opts.Search.Blind = true
	rows, err := newJob(withoutRepeats(list), opts, func(ctx context.Context, repo *gitrepo.Repo, c Case) (*szz.Lesson, error) {
		if len(c.Inducing) == 0 {
			return nil, errUnlabelled
		}
		task, err := szz.NewTask(ctx, repo, c.Fix, opts.Search)
		if err != nil {
			return nil, err
		}
		lesson, err := task.Lesson(ctx, c.Inducing)
		if err == nil {
			lesson.Group = c.Repo
		}
		return lesson, err
	}).Run(ctx)
	if err != nil {
		return nil, nil, err
	}
	lessons, warnings = runner.Results(rows)
	return lessons, warnings, nil
}

// withoutRepeats gives the labels of a fix's later trials to its first.
func withoutRepeats(list []trial) (distinct []trial) {
	places := map[[2]string]int{}
	for _, t := range list {
		key := [2]string{t.Repo, t.Fix}
		if first, ok := places[key]; ok {
			distinct[first].Inducing = slices.Concat(distinct[first].Inducing, t.Inducing)
		} else {
			places[key], distinct = len(distinct), append(distinct, t)
		}
	}
	return distinct
}

// CrossValidateByTime tells whether weights fitted to a project's past beat the
// built-in ones on what came next. The newer half of the labelled cases is cut
// into folds. Each fold is answered by the strategy "fitted", whose weights come
// from all the fixes before it, and by "built-in". Of opts it reads what [Lessons] does.
func CrossValidateByTime(ctx context.Context, cases []Case, folds int, opts Options) (*Report, error) {
	list, err := trials(slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return len(c.Inducing) == 0 }))
	if err != nil {
		return nil, err
	}
	opts = Options{Repos: opts.Repos, Clone: opts.Clone, CacheDir: opts.CacheDir, Search: opts.Search, Progress: opts.Progress}
	blocks, err := runner.SplitByTime(ctx, newJob[Outcome](list, opts, nil), folds)
	if err != nil {
		return nil, err
	}
	var past []*szz.Lesson
	var rows []Row
	for fold := range folds {
		lessons, _, err := Lessons(ctx, casesOf(blocks[fold]), opts)
		if err != nil {
			return nil, err
		}
		past = append(past, lessons...)
		weights, err := szz.Fit(ctx, past)
		if err != nil {
			return nil, fmt.Errorf("the older half of the cases: %w", err)
		}
		opts.Strategies = []szz.Strategy{renamed{szz.Ranker{Weights: weights}, "fitted"}, renamed{szz.Ranker{}, "built-in"}}
		report, err := Run(ctx, casesOf(blocks[fold+1]), opts)
		if err != nil {
			return nil, err
		}
		rows = append(rows, report.Rows...)
	}
	return Summarize(rows), nil
}

func casesOf(list []trial) (cases []Case) {
	for _, t := range list {
		cases = append(cases, t.Case)
	}
	return cases
}

type renamed struct {
	szz.Ranker
	name string
}

func (r renamed) Name() string { return r.name }

var errUnlabelled = errors.New("left out: no culprit is given, or named by the fix's message")
