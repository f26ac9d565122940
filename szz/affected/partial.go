package affected

import (
	"fmt"
	"slices"

	"github.com/faultline/faultline/szz/gitrepo"
)

// checkWhole makes a fixed ref unknown if its copy changes only some of the fix's
// files, and another is still as the fix found it. A copy that changes none of them
// mends the bug in a way of its own.
func (j *judge) checkWhole(ref *Ref) error {
	if ref.Evidence[0].Signal == "ancestry" {
		return nil
	}
	copied, err := j.editOf(ref.FixedBy)
	if err != nil || copied.isEmpty() {
		return err
	}
	for file, own := range j.fix.edit {
		if own.runs.isEmpty() || !copied[file].runs.isEmpty() {
			continue
		}
		left, err := j.isUnmended(file, ref.Commit)
		if left && own.old.IsZero() { // The copy may have the new file under another name.
			var changes []gitrepo.Change
			changes, err = j.mainChanges(ref.FixedBy)
			left = !slices.ContainsFunc(changes, func(c gitrepo.Change) bool { return c.Old.IsZero() && !j.isFixFile(c.Path) })
		}
		if err != nil {
			return err
		}
		if left {
			text := fmt.Sprintf("lacks the part of the fix that is in %s", j.files[file][0])
			ref.State, ref.Evidence = Unknown, append(ref.Evidence, Evidence{Signal: "content", Text: text})
		}
	}
	return nil
}

// isUnmended reports whether a commit has one of the fix's files as the fix found
// it, in the places where the fix makes at least half of its edit. A file that the
// fix adds is unmended where it is absent.
func (j *judge) isUnmended(file int, commit gitrepo.Hash) (bool, error) {
	own := j.fix.edit[file]
	found, err := j.find(file, commit)
	if err != nil || found.Blob.IsZero() || own.old.IsZero() || len(own.hunks) == 0 {
		return err == nil && found.Blob == own.old, j.tolerate(err)
	}
	drift, err := j.compare(own.old, found.Blob)
	if err != nil {
		return false, err
	}
	same, all := 0, 0
	for _, h := range own.hunks {
		margin := 0
		if h.Old.Len() == 0 { // New lines are placed by those beside them.
			margin = 1
		}
		lines := h.Old.Len() + h.New.Len()
		if all += lines; !touches(drift.hunks, h.Old, margin) {
			same += lines
		}
	}
	return 2*same >= all, nil
}
