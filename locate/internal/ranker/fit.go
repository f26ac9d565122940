package ranker

import (
	"context"
	"errors"
	"slices"

	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/rank"
)

// Options says how the stage's models are fitted. Only definitions gain from boosted
// trees, on repositories that those have not seen.
func (stage Stage) Options() rank.Options {
	// One right file at the top is worth much, but all the right functions are wanted.
	opts := [Stages]rank.Options{
		Prerank:     {L2: 0.005, Spread: 0.7},
		Files:       {L2: 0.005, Spread: 0.5},
		Confidence:  {L2: 0.001, None: true},
		Definitions: {L2: 0.01, Spread: 1, Trees: 200},
		Blocks:      {L2: 0.005, Spread: 0.85},
	}[stage]
	opts.Rising = stage.signalsWhere(func(_ Source, shown bool) bool { return shown })
	return opts
}

// Without gives the stage's data without the signals of some sources.
func (stage Stage) Without(d rank.Data, sources ...Source) rank.Data {
	dropped := stage.signalsWhere(func(source Source, _ bool) bool { return slices.Contains(sources, source) })
	return d.Without(func(name string) bool { return slices.Contains(dropped, name) })
}

// Fit fits each variant that has at least fewest cases. The others get no model.
func Fit(ctx context.Context, data [Stages]rank.Data, fewest int) (w Weights, err error) {
	models, errs := make([]*rank.Model, len(variants)), make([]error, len(variants))
	err = parallel.For(ctx, len(variants), func(i int) {
		v := variants[i]
		if len(v.casesWith(data[v.stage], History, Issues).Cases) >= fewest {
			// Few repositories come with issues, so cases without any are used too.
			models[i], errs[i] = v.fit(ctx, v.casesWith(data[v.stage], History))
		}
	})
	w = Weights{}
	for i, v := range variants {
		w[v.name] = models[i]
	}
	return w, errors.Join(append(errs, err)...)
}

// Complete copies from other the models that w lacks, and names them.
func (w Weights) Complete(other Weights) (copied []string) {
	for _, v := range variants {
		if w[v.name] == nil {
			w[v.name], copied = other[v.name], append(copied, v.name)
		}
	}
	return copied
}

func (v variant) fit(ctx context.Context, d rank.Data) (*rank.Model, error) {
	const fewestForTrees = 1000
	opts := v.stage.Options()
	if len(d.Cases) < fewestForTrees {
		opts.Trees = 0
	}
	model, err := rank.Fit(ctx, v.stage.Without(d, v.without...), opts)
	if err != nil {
		return nil, err
	}
	stored, err := model.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return rank.Load(stored, v.stage.Signals()) // This gives the signals left out a weight of zero.
}

// casesWith gives the cases that have an answer among their candidates, and that
// have evidence from each of the sources, as far as the variant uses it.
func (v variant) casesWith(d rank.Data, sources ...Source) rank.Data {
	answered := slices.DeleteFunc(slices.Clone(d.Cases), func(c rank.Case) bool { return !slices.Contains(c.Right, true) })
	if v.stage == Confidence { // It learns from the difference, and so needs enough cases with no answer too.
		const fewestUnanswered = 30
		if len(answered) == 0 || len(d.Cases)-len(answered) < fewestUnanswered {
			d.Cases = nil
		}
		return d
	}
	d.Cases = answered
	for _, needed := range sources {
		var columns []int
		for _, name := range v.stage.signalsWhere(func(source Source, _ bool) bool { return source == needed }) {
			columns = append(columns, slices.Index(d.Signals, name))
		}
		// Few lines have a history that tells anything, so the later stages learn from all cases.
		if v.stage > Files || columns == nil || slices.Contains(v.without, needed) {
			continue
		}
		hasValue := func(row []float32) bool {
			return slices.ContainsFunc(columns, func(i int) bool { return row[i] != 0 })
		}
		d.Cases = slices.DeleteFunc(d.Cases, func(c rank.Case) bool { return !slices.ContainsFunc(c.Rows, hasValue) })
	}
	return d
}
