package affected

import (
	"maps"
	"slices"

	"github.com/faultline/faultline/szz/gitrepo"
)

// keptShare is how much of the faulty code a ref must still have to be affected.
const keptShare = 0.5

// faultyCodeAt judges a ref that may have the culprit and lacks the fix. It is
// affected unless its own commits have removed or rewritten the code that the fix mends.
func (j *judge) faultyCodeAt(tip gitrepo.Hash) (State, []Evidence, error) {
	path := j.buggy.From(tip)
	lacks, err := j.lacksFiles(tip)
	if lacks && len(path) > 0 { // a branch that once had the files may have moved the code
		lacks, err = j.lacksFiles(path[0])
	}
	if lacks || err != nil {
		return Unaffected, []Evidence{{Signal: "content", Text: "has none of the files that the fix changes"}}, err
	}
	return j.faultyCodeSince(path)
}

// faultyCodeSince looks for the faulty code of a path's first commit in its last.
func (j *judge) faultyCodeSince(path []gitrepo.Hash) (State, []Evidence, error) {
	if len(path) < 2 {
		return Affected, nil, nil
	}
	tip := path[len(path)-1]
	if since, err := j.between(path[0], tip); err != nil || since.isEmpty() {
		return Affected, nil, err
	}
	faulty, err := j.faultyCode(path[0])
	if err != nil {
		return "", nil, err
	}
	isGone := func(commit gitrepo.Hash) (bool, error) {
		since, err := j.between(path[0], commit)
		if err != nil {
			return false, err
		}
		// The same tokens may be lost from a twin function instead.
		touched := false
		for file, e := range faulty {
			touched = touched || slices.ContainsFunc(e.hunks, func(h gitrepo.Hunk) bool { return touches(since[file].hunks, h.Old, 0) })
		}
		return touched && faulty.repeatedIn(since).share() > 1-keptShare, nil
	}
	if gone, err := isGone(tip); !gone || err != nil {
		return Affected, nil, err
	}
	_, by, err := firstWhere(path, isGone)
	if err != nil {
		return "", nil, err
	}
	if moved, err := j.movesOut(faulty, by); moved || err != nil {
		return Affected, []Evidence{{"content", "has the faulty code in another file, since " + by.Short(), by}}, err
	}
	deleted, err := j.onlyDeletes(faulty, path[0], tip)
	if deleted {
		return Unaffected, []Evidence{{"content", "no longer has the faulty code, which " + by.Short() + " removed", by}}, err
	}
	return Unknown, []Evidence{{"content", "has other code in place of the faulty code, since " + by.Short(), by}}, err
}

// lacksFiles reports whether a commit has none of the files that the fix edits or deletes.
func (j *judge) lacksFiles(commit gitrepo.Hash) (bool, error) {
	edited := false
	for file, e := range j.fix.edit {
		if e.old.IsZero() {
			continue
		}
		edited = true
		if found, err := j.find(file, commit); !found.Blob.IsZero() || err != nil {
			return false, j.tolerate(err)
		}
	}
	return edited, nil
}

// faultyCode gives the code that the fix mends as another commit has it, in the
// form of an edit that deletes it. That is the lines that the fix takes out or,
// if it only adds lines, those beside them.
func (j *judge) faultyCode(commit gitrepo.Hash) (edit, error) {
	if code, ok := j.faulty[commit]; ok {
		return code, nil
	}
	takesOut := func(h gitrepo.Hunk) bool { return h.Old.Len() > 0 }
	onlyAdds := !slices.ContainsFunc(j.fix.edit, func(e *fileEdit) bool { return slices.ContainsFunc(e.hunks, takesOut) })
	margin := 0
	if onlyAdds {
		margin = 1
	}
	code := make(edit, len(j.files))
	for file, fixed := range j.fix.edit {
		found, err := j.find(file, commit)
		if err = j.tolerate(err); err != nil {
			return nil, err
		}
		if code[file] = new(fileEdit); found.Blob.IsZero() || fixed.old.IsZero() {
			continue
		}
		drift, err := j.drift(fixed.old, found.Blob)
		if err != nil {
			return nil, err
		}
		for _, h := range fixed.hunks {
			// Lines that stand for a much longer stretch say nothing about where the fault is.
			const mostGrowth = 30
			if lines := mapSpan(drift.Hunks, h.Old); (onlyAdds || takesOut(h)) && lines.Len() <= h.Old.Len()+mostGrowth {
				lines = gitrepo.Span{Start: lines.Start - margin, End: lines.End + margin}
				code[file].hunks = append(code[file].hunks, gitrepo.Hunk{Old: lines})
				code[file].runs.removed = appendRuns(code[file].runs.removed, drift.NewLines, lines)
			}
		}
	}
	j.faulty[commit] = code
	return code, nil
}

// movesOut reports whether a commit puts the faulty code in a file other than the fix's.
func (j *judge) movesOut(faulty edit, commit gitrepo.Hash) (bool, error) {
	changes, err := j.mainChanges(commit)
	if err != nil {
		return false, err
	}
	code := footprint{}
	for _, e := range faulty {
		maps.Copy(code, e.footprint())
	}
	for _, c := range changes {
		if c.Submodule || j.isFixFile(c.Path) {
			continue
		}
		e, err := j.compare(c.Old, c.New)
		if err != nil {
			return false, err
		}
		var added tally
		if added.include(code, e.runs.reversed()); added.share() >= keptShare {
			return true, nil
		}
	}
	return false, nil
}

// onlyDeletes reports whether a later commit has little or nothing where one had
// the faulty code: at most a quarter as many lines as went with it.
func (j *judge) onlyDeletes(faulty edit, from, to gitrepo.Hash) (bool, error) {
	since, err := j.between(from, to)
	if err != nil {
		return false, err
	}
	for file, e := range faulty {
		for _, place := range e.hunks {
			for _, h := range since[file].hunks {
				if touches([]gitrepo.Hunk{h}, place.Old, 0) && 4*h.New.Len() > h.Old.Len() {
					return false, nil
				}
			}
		}
	}
	return true, nil
}
