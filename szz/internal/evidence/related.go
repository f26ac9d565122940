package evidence

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/linediff"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/szz/gitrepo"
)

// This file finds files that are related to the fix but that it does not change, and searches their histories.

// fileNames has, for each word that may be the name of a file, how clearly the fix speaks of it, from 0 to 1.
type fileNames map[string]float64

var wordSeparators = strings.NewReplacer("_", "", "-", "")

// plainName is the same for CartItem, cart_item and cart-item.
func plainName(name string) string { return strings.ToLower(wordSeparators.Replace(name)) }

func (names fileNames) add(word string, weight float64) {
	if name := plainName(word); len(name) > 3 {
		names[name] = max(names[name], weight)
	}
}

func (names fileNames) addWords(r tokenRange, weight float64) {
	for i, t := range r.tokens {
		if t.Word {
			names.add(string(r.word(i)), weight)
		}
	}
}

func (names fileNames) weightOf(file string) float64 { return names[plainName(filerole.Stem(file))] }

// collectFileNames gives full weight to the names in the fix's message, to those of its files, and to
// what its tests are named after, such as Cart for CartTest. Words in and near its hunks get less.
func (s *search) collectFileNames() {
	const inHunk, nearHunk = 0.7, 0.3
	s.fileNames = fileNames{}
	for _, n := range s.query.names {
		if n.weights[inMessage] > 0 {
			s.fileNames.add(string(n.text), 1)
		}
	}
	for _, f := range s.files {
		s.fileNames.add(filerole.Stem(f.Path), 1)
		s.fileNames.add(filerole.Tested(filerole.Stem(f.Path)), 1)
	}
	for _, h := range s.hunks {
		s.fileNames.addWords(h.old, inHunk)
		s.fileNames.addWords(h.new, inHunk)
		from, to := h.linesAround(nearbyLines)
		s.fileNames.addWords(tokenize(h.file.text, from, to), nearHunk)
	}
}

// searchRelatedFiles adds the commits that changed the C header of the heaviest
// fixed file, or one of the few other files that are most related to the fix.
func (s *search) searchRelatedFiles() error {
	fixed := slices.MaxFunc(s.files, func(a, b *fixFile) int { return cmp.Compare(a.weight, b.weight) })
	files, err := s.relatedFiles(fixed)
	for i := 0; i < len(files) && err == nil; i++ {
		err = s.Tolerate(s.searchFile(files[i], fixed))
	}
	return err
}

// relatedFiles chooses among the files that changed together with the fix's: by
// how often they did, and by whether the fix names them.
func (s *search) relatedFiles(fixed *fixFile) (files []string, err error) {
	const maxCommits, maxRelated = 30, 3
	scores := map[string]float64{}
	traced := slices.DeleteFunc(s.byRoughScore(), (*Candidate).isElsewhere)
	for _, c := range traced[:min(len(traced), maxCommits)] {
		changes, err := s.Repo.Changes(s.ctx, c.Hash, gitrepo.ChangeOptions{Limit: maxListedFiles})
		if err = s.Tolerate(err); err != nil {
			return nil, err
		}
		for _, change := range changes {
			if change.Kind != gitrepo.Deleted && !change.Submodule {
				scores[change.Path] += coChangeWeight(changes)
			}
		}
	}
	for file, together := range scores {
		isBeside := path.Dir(file) == path.Dir(fixed.OldPath)
		scores[file] = importanceOf(file) * (math.Sqrt(together) + 2*s.fileNames.weightOf(file) + 0.3*rank.Indicator(isBeside))
	}
	if header := path.Join(path.Dir(fixed.OldPath), filerole.Stem(fixed.OldPath)+".h"); fixed.syntax.Family == "c" {
		scores[header] = math.Inf(1)
	}
	for _, f := range s.files {
		delete(scores, f.OldPath)
	}
	maps.DeleteFunc(scores, func(_ string, score float64) bool { return score == 0 })
	files = slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), strings.Compare(a, b)) })
	return files[:min(len(files), maxRelated)], nil
}

// coChangeWeight is how much one commit says that its files belong together. A large one says little.
func coChangeWeight(changes []gitrepo.Change) float64 {
	return ratio(1, math.Sqrt(float64(len(changes))))
}

// searchFile adds the commits that changed a file, and matches them with the
// query. It goes back as far as the trace of a fixed file did.
func (s *search) searchFile(name string, fixed *fixFile) error {
	const maxVersions = 20
	file := gitrepo.File{Commit: s.parent.Hash, Path: name}
	var before, after *linediff.Text
	for range maxVersions {
		v, err := s.Repo.LastChange(s.ctx, file.Commit, file.Path)
		if errors.Is(err, gitrepo.ErrNoFile) || err == nil && len(v.Sources) == 0 {
			return nil
		}
		if err != nil {
			return err
		}
		if file = v.Sources[0]; !v.Merge {
			if c := s.candidate(v.Commit); !slices.Contains(c.matchedBlobs, v.Blob) {
				if before, after, err = s.readPair(file.Blob, v.Blob, before); err != nil {
					return err
				}
				s.matchOtherFile(c, v.Blob, before, after)
			}
		}
		if v.Time.Before(fixed.tracedTo) {
			break
		}
	}
	return nil
}
