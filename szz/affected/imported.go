package affected

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/faultline/faultline/szz/gitrepo"
)

// A release that was imported brings code without the commits that made it, and
// the fix may have overwritten the culprit's edit. Only its code can tell its state.

// isUnrelated reports whether a commit shares no history with the fix.
func (j *judge) isUnrelated(tip gitrepo.Hash) bool { return len(j.forks.From(tip)) == 0 }

// beforeBug gives the path to tip from a commit that is taken to be older than the bug.
func (j *judge) beforeBug(tip gitrepo.Hash) []gitrepo.Hash {
	if len(j.culprits) == 0 {
		return j.pathWithout(j.fix.commit, tip)
	}
	return j.pathWithout(j.culprits[0].commit, tip)
}

// fixInCode tells how much of the fix's edit lies between the fix's parent and tip.
// What a fix only restores does not count: code that is older than the bug has that too.
func (j *judge) fixInCode(tip gitrepo.Hash) (likeness, error) {
	older := j.beforeBug(tip)[0]
	since, err := j.between(older, tip)
	if err != nil || since.isEmpty() || j.fix.edit.repeatedIn(since).addedShare() < namesakeShare {
		return likeness{}, err
	}
	like, err := j.madeBetween(j.fix, j.base, tip)
	if err != nil {
		return like, err
	}
	if restored, err := j.madeBetween(j.fix, j.base, older); err != nil || restored.share >= like.share {
		return likeness{}, err
	}
	return like, nil
}

// importedFix looks for the fix in the code of a commit that got there with no copy of it.
func (j *judge) importedFix(tip gitrepo.Hash) (holding, error) {
	if like, err := j.fixInCode(tip); !like.isWhole() || err != nil {
		return holding{}, err
	}
	path := j.beforeBug(tip)
	if j.isUnrelated(tip) {
		path = path[:1]
		for commit := tip; !commit.IsZero(); commit = j.firstParent(commit) {
			path = append(path, commit)
		}
		slices.Reverse(path[1:])
	}
	_, by, err := firstWhere(path, func(commit gitrepo.Hash) (bool, error) {
		like, err := j.madeBetween(j.fix, j.base, commit)
		return like.isWhole(), err
	})
	if by.IsZero() {
		return holding{}, err
	}
	return holding{by, true, []Evidence{{"content", "has the edit of the fix in its code, since " + by.Short(), by}}}, err
}

// doubtOfImport gives a reason not to clear a commit that shares no history with
// the fix, and in which the culprit's edit was not found. It gives nil if there is none.
func (j *judge) doubtOfImport(tip gitrepo.Hash) ([]Evidence, error) {
	if !j.isUnrelated(tip) {
		return nil, nil
	}
	if like, err := j.fixInCode(tip); err != nil || like.share >= doubtShare {
		return []Evidence{{Signal: "content", Text: fmt.Sprintf("has %d%% of the edit of the fix in its code", int(100*like.share))}}, err
	}
	for file, own := range j.fix.edit {
		if own.old.IsZero() {
			continue
		}
		has, err := j.isUnmended(file, tip)
		had, olderErr := j.isUnmended(file, j.beforeBug(tip)[0])
		if err = cmp.Or(err, olderErr); err != nil || has && !had {
			return []Evidence{{Signal: "content", Text: "has the code that the fix mends in " + j.files[file][0]}}, err
		}
	}
	return nil, nil
}
