package affected

import (
	"fmt"
	"slices"

	"github.com/faultline/faultline/szz/gitrepo"
)

// sure is the probability that a ref has the culprit, or lacks it, at which it gets a verdict.
const sure = 0.7

// decide fills in a ref's verdict.
func (j *judge) decide(ref *Ref) error {
	fix, err := j.fixAt(ref.Commit)
	if err != nil {
		return err
	}
	chance, culpritEvidence := 0.0, []Evidence(nil)
	if !fix.held {
		if chance, culpritEvidence, err = j.chanceOfCulprit(ref.Commit); err != nil {
			return err
		}
	}
	// Code alone shows a fix only where there was a bug: a fix may restore what older refs never lost.
	if fix.by.IsZero() && chance > 1-sure {
		if fix, err = j.addsUp(j.fix, j.buggy.From(ref.Commit)); err != nil {
			return err
		}
	}
	if fix.by.IsZero() && (chance <= 1-sure || j.isUnrelated(ref.Commit)) {
		if fix, err = j.importedFix(ref.Commit); err != nil {
			return err
		}
	}
	if ref.State, ref.FixedBy, ref.Evidence = Fixed, fix.by, fix.evidence; fix.held {
		return j.checkWhole(ref)
	}
	state, why, err := j.stateWithoutFix(ref.Commit, chance)
	ref.State, ref.Evidence = state, slices.Concat(fix.evidence, culpritEvidence, why)
	return err
}

// stateWithoutFix judges a commit in which no fix was found. chance is the probability that it has the culprit.
func (j *judge) stateWithoutFix(tip gitrepo.Hash, chance float64) (State, []Evidence, error) {
	if !j.behindBase.Has(tip) && (j.gap != nil || j.repo.IsShallow() && !j.sinceBase.Has(tip)) {
		return Unknown, []Evidence{{Signal: "clone", Text: "the clone lacks history or files that may hold a copy of the fix or of the culprit"}}, nil //nolint:nilerr // The verdict tells of the gap.
	}
	if chance <= 1-sure {
		for _, c := range j.culprits {
			if doubt, ok := c.doubtAt(tip); ok && chance+c.score > 1-sure {
				return Unknown, []Evidence{doubt}, nil
			}
		}
		if doubt, err := j.doubtOfImport(tip); doubt != nil || err != nil {
			return Unknown, doubt, err
		}
		return Unaffected, nil, nil
	}
	state, why, err := j.faultyCodeAt(tip)
	if state == Unaffected || err != nil {
		return state, why, err
	}
	if doubt, ok := j.doubtOfFix(tip); ok {
		return Unknown, []Evidence{doubt}, nil
	}
	if chance < sure {
		return Unknown, []Evidence{{Signal: "score", Text: fmt.Sprintf("the chance that it has the true culprit is %.2f", chance)}}, nil
	}
	return state, why, nil
}

// fixAt looks for the fix behind tip, whole or in parts, and checks that the code still has it.
func (j *judge) fixAt(tip gitrepo.Hash) (holding, error) {
	h := j.fix.at(tip)
	if h.by.IsZero() && len(j.parts) > 0 {
		all := holding{held: true}
		for _, part := range j.parts {
			one := part.at(tip)
			all = holding{one.by, all.held && one.held, append(all.evidence, one.evidence...)}
		}
		if all.held {
			h = all
		}
	}
	if !h.held {
		return h, nil
	}
	// A merge can drop a commit that it contains, and several commits can undo it between them.
	since, err := j.between(h.by, tip)
	if err != nil {
		return h, err
	}
	undone, err := j.undoes(j.fix.edit, since)
	if undone {
		h.held, h.evidence = false, append(h.evidence, Evidence{Signal: "content", Text: "its code is again as it was before the fix"})
	}
	return h, err
}

// doubtOfFix gives a reason to think that a ref has some form of the fix.
func (j *judge) doubtOfFix(tip gitrepo.Hash) (Evidence, bool) {
	if !j.fix.at(tip).by.IsZero() {
		return Evidence{}, false // it had the whole fix, and lost it
	}
	for _, part := range j.parts {
		if h := part.at(tip); h.held {
			h.evidence[0].Text += ", but not all of the fix"
			return h.evidence[0], true
		}
	}
	return j.fix.doubtAt(tip)
}

// addsUp reports whether the commits of a path make a trail's edit between
// them, as when a backport is split up or is part of a merge.
func (j *judge) addsUp(t *trail, path []gitrepo.Hash) (holding, error) {
	made := func(commit gitrepo.Hash) (bool, error) {
		like, err := j.madeBetween(t, path[0], commit)
		return like.isWhole(), err
	}
	if len(path) < 2 {
		return holding{}, nil
	}
	if ok, err := made(path[len(path)-1]); !ok || err != nil {
		return holding{}, err
	}
	_, by, err := firstWhere(path, made)
	text := fmt.Sprintf("has the edit of %s in its code, since %s", t.name, by.Short())
	return holding{by, true, []Evidence{{"content", text, by}}}, err
}

// madeBetween tells how much of a trail's edit lies between two commits.
func (j *judge) madeBetween(t *trail, from, to gitrepo.Hash) (likeness, error) {
	e, err := j.between(from, to)
	if err != nil {
		return likeness{}, err
	}
	return j.repeats(t.edit, e)
}

// pathWithout gives a path to tip from a commit that lacks a culprit. That is where tip left the
// fix's history or, if they share none, as when a release was imported, the culprit's parent.
func (j *judge) pathWithout(culprit, tip gitrepo.Hash) []gitrepo.Hash {
	if path := j.forks.From(tip); len(path) > 0 {
		return path
	}
	return []gitrepo.Hash{j.firstParent(culprit), tip}
}

// chanceOfCulprit gives the probability that tip has the true culprit, and the
// evidence about the likeliest. What the candidates leave of 1 may go either way.
func (j *judge) chanceOfCulprit(tip gitrepo.Hash) (chance float64, evidence []Evidence, err error) {
	rest := 1.0
	for i, c := range j.culprits {
		h := c.at(tip)
		if h.by.IsZero() && c.edit != nil {
			if h, err = j.addsUp(c.trail, j.pathWithout(c.commit, tip)); err != nil {
				return 0, nil, err
			}
		}
		if rest -= c.score; h.held {
			chance += c.score
		}
		switch {
		case i == 0 && h.by.IsZero():
			evidence = []Evidence{{"ancestry", "has neither " + c.commit.Short() + ", " + c.name + ", nor a copy of it", c.commit}}
		case i == 0:
			evidence = h.evidence
		}
		// Whoever has all that the fix builds on has the culprit, unless it was reverted since.
		if j.sinceBase.Has(tip) && h.by.IsZero() {
			chance += c.score
		}
	}
	if !j.sinceBase.Has(tip) {
		rest /= 2
	} else if len(evidence) == 0 || !j.culprits[0].at(j.base).held {
		evidence = append(evidence, Evidence{"ancestry", "has " + j.base.Short() + ", on which the fix builds", j.base})
	}
	return chance + max(rest, 0), evidence, nil
}
