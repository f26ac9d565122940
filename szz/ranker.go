package szz

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/szz/internal/evidence"
	"github.com/faultline/faultline/tkg"
)

// Ranker is the default strategy. It follows the tokens at the fix back through
// rewrapping, renames and moves to the commits that wrote them, searches
// history for the fix's names and for code that it restores, and weighs what
// it finds with fitted weights. Outside blind mode, a culprit that the fix's
// message names comes first.
type Ranker struct {
	// Weights, if set, take the place of the built-in ones: see [Fit].
	Weights *Weights
}

// Name implements [Strategy].
func (Ranker) Name() string { return "ranker" }

// Find implements [Strategy].
func (r Ranker) Find(ctx context.Context, task *Task) (*Result, error) {
	go r.Weights.orBuiltIn() // parsed once, while the evidence is gathered
	c, err := task.gatherEvidence(ctx)
	if err != nil {
		return nil, err
	}
	model := r.Weights.orBuiltIn()
	scores, usual := model.Probabilities(c.Rows), rank.MeanRow(c.Rows)
	c.PreferWriters(scores)
	order := rank.Order(scores)
	candidates := make([]Candidate, len(order))
	for place, i := range order {
		s := c.Candidates[i]
		candidates[place] = Candidate{Commit: s.Hash, Score: scores[i], Label: s.Label(), Copies: s.Copies}
		// An agent that starts from this ranking may show more than K.
		if task.K < 0 || place < max(task.K, tkg.DefaultTop) {
			candidates[place].Evidence = explain(model, s, c.Rows[i], usual)
		}
	}
	if !c.Traced && len(candidates) > 0 {
		why := "the fix changes no line that has a history"
		if slices.ContainsFunc(task.Diffs, func(d gitrepo.FileDiff) bool { return d.Unread != nil }) {
			why = "the fix's lines cannot be read"
		}
		task.Warn(why + ", so the candidates are commits that changed its files or related ones, or speak of the same things")
	}
	if !task.Blind {
		candidates, err = task.promoteNamed(ctx, candidates)
	}
	return &Result{Candidates: candidates, Calibrated: true}, err
}

func (t *Task) gatherEvidence(ctx context.Context) (*evidence.Result, error) {
	defer t.gather()()
	if t.Parent.IsZero() {
		return new(evidence.Result), nil
	}
	return evidence.Gather(ctx, evidence.Input{
		Repo: t.Repo, Fix: t.Fix, Diffs: t.Diffs, Depth: t.Depth, MaxCandidates: t.MaxCandidates,
		ReadCommit: t.commit, Ignore: t.Ignores, Exclude: t.tooLate, Tolerate: t.tolerate, Notice: t.notice,
	})
}

// explain gives the signals that speak most for a candidate. Those with the same sentence count as one.
func explain(model *rank.Model, s *evidence.Candidate, row, usual []float32) (list []Evidence) {
	const most, least = 5, 0.1
	for i, weight := range model.Contributions(row, usual) {
		signal := &evidence.Features[i]
		if signal.Explain == "" || row[i] <= 0 {
			continue
		}
		text := signal.Text(s)
		if same := slices.IndexFunc(list, func(e Evidence) bool { return e.Text == text }); same >= 0 {
			list[same].Weight += weight
			continue
		}
		e := Evidence{Signal: signal.Name, Text: text, Weight: weight}
		for _, line := range signal.Lines(s) {
			e.Lines = withLine(e.Lines, line.Path, line.Number)
		}
		list = append(list, e)
	}
	slices.SortStableFunc(list, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	for i := range list {
		if list[i].Weight = math.Round(100*list[i].Weight) / 100; i == most || i > 0 && list[i].Weight < least {
			return list[:i]
		}
	}
	if len(list) == 0 {
		return []Evidence{{Signal: "history", Text: "is in the history of the fix's files"}}
	}
	return list
}
