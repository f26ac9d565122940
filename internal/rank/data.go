package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Data is a set of labelled cases. encoding/gob can keep it between fits.
type Data struct {
	// Signals names the values of each row.
	Signals []string
	Cases   []Case
}

// A Case is one list of candidates.
type Case struct {
	// ID is for the caller's use.
	ID string
	// Group is what cross-validation keeps together, such as a repository.
	Group string
	// Language, if set, is what [Data.Balance] balances beside the groups.
	Language string
	// Weight is how much the case counts; zero means 1.
	Weight float64
	// Rows holds each candidate's values, and Right whether it is an answer.
	Rows  [][]float32
	Right []bool
}

// Without gives a copy of the data that lacks the signals that drop accepts.
func (d Data) Without(drop func(signal string) bool) Data {
	var kept []int
	out := Data{Cases: slices.Clone(d.Cases)}
	for i, name := range d.Signals {
		if !drop(name) {
			kept, out.Signals = append(kept, i), append(out.Signals, name)
		}
	}
	for n, c := range d.Cases {
		rows, values := make([][]float32, len(c.Rows)), make([]float32, 0, len(c.Rows)*len(kept))
		for r, row := range c.Rows {
			for _, i := range kept {
				values = append(values, row[i])
			}
			rows[r] = values[r*len(kept):]
			rows[r] = rows[r][:len(kept):len(kept)]
		}
		out.Cases[n].Rows = rows
	}
	return out
}

// Balance weights the cases so that a group of n of them counts as n^power: 1
// treats all cases alike, and 0 all groups. Then it does the same for languages:
// one whose cases weigh w in all counts as w^power.
func (d Data) Balance(power float64) {
	sizes, languages := d.groupSizes(), map[string]float64{}
	for i, c := range d.Cases {
		d.Cases[i].Weight = math.Pow(float64(sizes[c.Group]), power-1)
		languages[c.Language] += d.Cases[i].Weight
	}
	if len(languages) > 1 {
		for i, c := range d.Cases {
			d.Cases[i].Weight *= math.Pow(languages[c.Language], power-1)
		}
	}
}

func (d Data) groupSizes() map[string]int {
	sizes := map[string]int{}
	for _, c := range d.Cases {
		sizes[c.Group]++
	}
	return sizes
}

func (d Data) check() error {
	for _, c := range d.Cases {
		if len(c.Right) != len(c.Rows) {
			return fmt.Errorf("case %s has %d candidates and %d labels", c.ID, len(c.Rows), len(c.Right))
		}
		for _, row := range c.Rows {
			if len(row) != len(d.Signals) {
				return fmt.Errorf("case %s has %d values for %d signals", c.ID, len(row), len(d.Signals))
			}
			for i, v := range row {
				if !(math.Abs(float64(v)) <= math.MaxFloat32) {
					return fmt.Errorf("case %s: signal %s is %v", c.ID, d.Signals[i], v)
				}
			}
		}
	}
	return nil
}

// Folds deals whole groups into at most n folds of about equal size, and gives
// each group's fold.
func (d Data) Folds(n int) map[string]int {
	sizes := d.groupSizes()
	groups := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	folds, filled := map[string]int{}, make([]int, max(n, 1))
	for _, group := range groups {
		folds[group] = slices.Index(filled, slices.Min(filled))
		filled[folds[group]] += sizes[group]
	}
	return folds
}

// CrossValidate gives the place, from 1, of each case's first answer under a model
// that was fitted without that case's fold of groups, or 0 if it has no answer.
func CrossValidate(ctx context.Context, d Data, folds int, opts Options) ([]int, error) {
	foldOf := d.Folds(folds)
	if folds = min(folds, len(foldOf)); folds < 2 {
		return nil, errors.New("cross-validation needs at least two groups and two folds")
	}
	places := make([]int, len(d.Cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for fold := range folds {
		group.Go(func() error {
			rest := slices.DeleteFunc(slices.Clone(d.Cases), func(c Case) bool { return foldOf[c.Group] == fold })
			model, err := Fit(ctx, Data{Signals: d.Signals, Cases: rest}, opts)
			if err != nil {
				return err
			}
			for i, c := range d.Cases {
				if foldOf[c.Group] == fold {
					places[i] = c.firstRight(model.Probabilities(c.Rows))
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return places, nil
}

// firstRight gives the place, from 1, of the case's best-scored answer, or 0 if
// it has none. Of equal scores the earlier row comes first.
func (c Case) firstRight(scores []float64) int {
	best := -1
	for i, right := range c.Right {
		if right && (best < 0 || scores[i] > scores[best]) {
			best = i
		}
	}
	if best < 0 {
		return 0
	}
	place := 1
	for i, score := range scores {
		if score > scores[best] || score == scores[best] && i < best {
			place++
		}
	}
	return place
}
