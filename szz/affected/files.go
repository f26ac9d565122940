package affected

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/szz/internal/lineage"
)

// mostFiles is how many files of one commit are compared.
const mostFiles = 32

// A search reads what happened to the fix's files on every ref.
type search struct {
	ctx   context.Context
	repo  *gitrepo.Repo
	blind bool
	base  gitrepo.Hash // the commit that the fix builds on

	history    *lineage.Graph
	behindBase lineage.Set   // base and its ancestors
	sinceBase  lineage.Set   // base and its descendants
	forks      lineage.Paths // from each commit back to where it left base's ancestors
	// files has, for each of the fix's files, the paths that it has had on any ref.
	files [][]string
	// writers are the commits, merges aside, that changed any of the files. Parents come first.
	writers []gitrepo.Hash

	// titled lists the commits that have each title, and citing those that cite a hash, by its first digits.
	titled, citing map[string][]gitrepo.Hash
	// reverted has the commits whose title a revert quotes.
	reverted map[gitrepo.Hash]bool

	deltas map[[2]gitrepo.Hash]*fileEdit // by the two blobs
	gap    error                         // the first object that the clone lacks
}

// newSearch reads the history of a fix's files behind tips, all of which history has.
func newSearch(ctx context.Context, repo *gitrepo.Repo, history *lineage.Graph, tips []gitrepo.Hash, fix *gitrepo.Changeset, blind bool) (*search, error) {
	s := &search{
		ctx: ctx, repo: repo, blind: blind, base: fix.Base, deltas: map[[2]gitrepo.Hash]*fileEdit{},
		history: history, behindBase: history.Ancestors(fix.Base), sinceBase: history.Descendants(fix.Base),
	}
	s.forks = history.PathsTo(s.behindBase.Has)
	return s, s.followFiles(fix.Commit, tips)
}

// tolerate notes the error of a missing or oversized object, and returns any other.
func (s *search) tolerate(err error) error {
	if !gitrepo.Incomplete(err) {
		return err
	}
	s.gap = cmp.Or(s.gap, err)
	return nil
}

// mainChanges lists the files that say most about a commit. A backport often
// leaves out or rewrites tests, documents and change logs, so those count only
// if the commit has nothing else.
func (s *search) mainChanges(commit gitrepo.Hash) ([]gitrepo.Change, error) {
	changes, err := s.repo.Changes(s.ctx, commit, gitrepo.ChangeOptions{Renames: true})
	changes = slices.DeleteFunc(changes, func(c gitrepo.Change) bool { return c.Old == c.New })
	if len(changes) > 0 {
		best := tierOf(slices.MinFunc(changes, func(a, b gitrepo.Change) int { return tierOf(a) - tierOf(b) }))
		changes = slices.DeleteFunc(changes, func(c gitrepo.Change) bool { return tierOf(c) > best })
	}
	return changes[:min(len(changes), mostFiles)], s.tolerate(err)
}

// tierOf is 0 for source code, 1 for configuration and data, 2 for tests and 3 for documents.
func tierOf(c gitrepo.Change) int {
	switch role := filerole.Of(c.Path); {
	case role&(filerole.Test|filerole.Example) != 0:
		return 2
	case role&(filerole.Document|filerole.Translation) != 0:
		return 3
	case role&(filerole.Source|filerole.Header|filerole.View) == 0:
		return 1
	}
	return 0
}

// followFiles finds every version of the fix's files behind tips, across renames.
func (s *search) followFiles(fix gitrepo.Hash, tips []gitrepo.Hash) error {
	changes, err := s.mainChanges(fix)
	if err != nil {
		return err
	}
	writers := map[gitrepo.Hash]bool{}
	for _, c := range changes {
		if c.Submodule {
			continue
		}
		file := len(s.files)
		s.files = append(s.files, slices.Compact([]string{c.OldPath, c.Path}))
		seen := map[gitrepo.File]bool{}
		for _, tip := range append([]gitrepo.Hash{s.base}, tips...) {
			start, err := s.findRenamed(file, tip)
			if err == nil && !start.Blob.IsZero() {
				err = s.readVersions(file, start, seen, writers)
			}
			if err = s.tolerate(err); err != nil {
				return err
			}
		}
	}
	s.writers = slices.SortedFunc(maps.Keys(writers), s.history.Compare)
	return nil
}

// readVersions walks back through a file's history as far as it has not been seen.
func (s *search) readVersions(file int, start gitrepo.File, seen map[gitrepo.File]bool, writers map[gitrepo.Hash]bool) error {
	for pending := []gitrepo.File{start}; len(pending) > 0; pending = pending[1:] {
		v, err := s.repo.LastChange(s.ctx, pending[0].Commit, pending[0].Path)
		if err != nil {
			return err
		}
		if seen[v.File] {
			continue
		}
		seen[v.File] = true
		s.addPath(file, v.Path)
		if !v.Merge && v.Boundary == "" {
			writers[v.Commit] = true
		}
		pending = append(pending, v.Sources...)
	}
	return nil
}

func (s *search) addPath(file int, path string) {
	if !slices.Contains(s.files[file], path) {
		s.files[file] = append(s.files[file], path)
	}
}

// isFixFile reports whether one of the fix's files has had a path.
func (s *search) isFixFile(path string) bool {
	return slices.ContainsFunc(s.files, func(paths []string) bool { return slices.Contains(paths, path) })
}

// find gives one of the fix's files as a commit has it. Its Blob is zero if the commit lacks it.
func (s *search) find(file int, commit gitrepo.Hash) (found gitrepo.File, err error) {
	for _, path := range s.files[file] {
		if commit.IsZero() || err != nil || !found.Blob.IsZero() {
			break
		}
		found.Commit, found.Path = commit, path
		found.Blob, err = s.repo.BlobAt(s.ctx, commit, path)
	}
	return found, err
}

// findRenamed is find, and also learns the names that a branch has given the file since it forked.
func (s *search) findRenamed(file int, tip gitrepo.Hash) (gitrepo.File, error) {
	lacks := func(commit gitrepo.Hash) (bool, error) {
		found, err := s.find(file, commit)
		return found.Blob.IsZero(), err
	}
	for {
		found, err := s.find(file, tip)
		if err != nil || !found.Blob.IsZero() {
			return found, err
		}
		before, after, err := firstWhere(s.forks.From(tip), lacks)
		if err != nil || before.IsZero() {
			return found, err
		}
		changes, err := s.repo.Changes(s.ctx, after, gitrepo.ChangeOptions{Base: before, Renames: true})
		i := slices.IndexFunc(changes, func(c gitrepo.Change) bool {
			return c.Kind == gitrepo.Renamed && slices.Contains(s.files[file], c.OldPath)
		})
		if err != nil || i < 0 {
			return found, err
		}
		s.addPath(file, changes[i].Path)
	}
}

// firstWhere bisects a path of commits whose last one has a property. It gives
// a commit that has it and the one before that lacks it, or zeros if the path's first has it.
func firstWhere(path []gitrepo.Hash, has func(gitrepo.Hash) (bool, error)) (before, after gitrepo.Hash, err error) {
	if len(path) < 2 {
		return before, after, nil
	}
	if from, err := has(path[0]); from || err != nil {
		return before, after, err
	}
	i := 1 + sort.Search(len(path)-2, func(i int) bool {
		found, failed := has(path[i+1])
		err = cmp.Or(err, failed)
		return found
	})
	return path[i-1], path[i], err
}
