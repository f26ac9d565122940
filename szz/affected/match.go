package affected

import "slices"

// How much of an edit's footprint another edit must have.
const (
	// copyShare makes a copy, whatever the messages say.
	copyShare = 0.8
	// namesakeShare makes a copy of a commit that has the same subject.
	namesakeShare = 0.15
	// doubtShare makes a commit that may be a copy.
	doubtShare = 0.4
	// revertShare, of both what the edit adds and what it removes, makes a revert.
	revertShare = 0.8
)

// A likeness says how far one edit repeats another.
type likeness struct {
	share float64
	// doubtful means that the share alone proves nothing: the edit keeps lines that the
	// other takes out, or is so much larger that it may have the same words by chance.
	doubtful bool
}

// isWhole reports whether code alone shows that the edit was made.
func (l likeness) isWhole() bool {
	const mostOfIt = 0.9
	return l.share >= mostOfIt && !l.doubtful
}

// repeats tells how much of e other makes too, at the same place.
func (s *search) repeats(e, other edit) (likeness, error) {
	if other.isEmpty() {
		return likeness{}, nil
	}
	t := e.repeatedIn(other)
	// To delete a whole function removes all that a fix in it removes, and is no copy of that fix.
	share := min(t.share(), 2*t.addedShare())
	if share < namesakeShare {
		return likeness{}, nil
	}
	// Of a short edit, most runs reach into the lines around it, and a branch may have others there.
	if slices.EqualFunc(e, other, func(a, b *fileEdit) bool { return a.lines == b.lines }) {
		share = 1
	}
	all, some, err := s.spares(e, other, false)
	if all || err != nil {
		return likeness{}, err
	}
	const muchLarger, nearlyAll = 4, 0.95
	return likeness{share, some || other.size() > muchLarger*e.size() && share < nearlyAll}, nil
}

// undoes reports whether other takes e back.
func (s *search) undoes(e, other edit) (bool, error) {
	if other.isEmpty() {
		return false, nil
	}
	if t := e.undoneIn(other); t.share() == 0 || min(t.addedShare(), t.removedShare()) < revertShare {
		return false, nil
	}
	all, _, err := s.spares(e, other, true)
	return !all, err
}

// spares looks at the places of e that other finds just as e found them, or with
// undone as e left them. all means that other stays away from every place of e:
// it makes a like edit elsewhere, such as in a twin function. some means that it
// keeps lines that e takes out.
func (s *search) spares(e, other edit, undone bool) (all, some bool, err error) {
	all = true
	for file, own := range e {
		if own.runs.isEmpty() {
			continue
		}
		from := own.old
		if undone {
			from = own.new
		}
		if len(own.hunks) == 0 || from.IsZero() || other[file].old.IsZero() {
			all = false
			continue
		}
		drift, err := s.drift(from, other[file].old)
		if err != nil {
			return false, false, err
		}
		for _, h := range own.hunks {
			if undone {
				h.Old = h.New
			}
			found, place := !touches(drift.Hunks, h.Old, 1), mapSpan(drift.Hunks, h.Old)
			all = all && found && !touches(other[file].hunks, place, 2)
			some = some || found && h.Old.Len() > 0 && !touches(other[file].hunks, place, 0)
		}
	}
	return all, some, nil
}
