// Package history gives the ranker the commits that lead to a revision: the
// words of each message, and the files that each commit changed.
//
// The order of the commits and their changes come from the repository, whose
// history index keeps them. This package caches only what it reads from a
// message or a diff. It follows each changed file through later renames to its path at
// the revision, which it works out anew for each revision.
package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/store"
	"github.com/faultline/faultline/locate/internal/ranker"
	"github.com/faultline/faultline/szz/gitrepo"
)

// MostCommits is how far back a log goes, not counting merges.
const MostCommits = 8000

// An Index reads the logs of one repository, and each commit only once. It is
// safe for concurrent use.
type Index struct {
	repo  *gitrepo.Repo
	store *store.Store

	// lock is held during a call of Log, and guards the fields below. It is a
	// channel so that a waiting call can be cancelled.
	lock    chan struct{}
	records map[gitrepo.Hash]*record
	// fingerprint is the repository's when the records were read.
	fingerprint string
}

// New gives an index of repo that caches what it reads from messages in s.
func New(repo *gitrepo.Repo, s *store.Store) *Index {
	return &Index{repo: repo, store: s, lock: make(chan struct{}, 1), records: map[gitrepo.Hash]*record{}}
}

// A Log is the newest commits that lead to a revision. The zero Log is empty.
type Log struct {
	// Warning says why the log is incomplete, if it is.
	Warning string

	records     []*record // newest first
	tip         gitrepo.Hash
	fingerprint string
}

// IsCurrent reports whether reading the log of tip again would give log. An
// incomplete log never is, as the clone may have fetched more since.
func (ix *Index) IsCurrent(log Log, tip gitrepo.Hash) bool {
	if tip != log.tip || tip.IsZero() {
		return tip == log.tip
	}
	fingerprint, err := ix.repo.Fingerprint()
	return err == nil && fingerprint == log.fingerprint && log.Warning == ""
}

// Log reads tip and its ancestors. A zero tip has none.
func (ix *Index) Log(ctx context.Context, tip gitrepo.Hash) (log Log, err error) {
	if log.tip = tip; tip.IsZero() {
		return log, nil
	}
	select {
	case ix.lock <- struct{}{}:
		defer func() { <-ix.lock }()
	case <-ctx.Done():
		return Log{}, ctx.Err()
	}
	if log.fingerprint, err = ix.repo.Fingerprint(); err != nil {
		return Log{}, err
	}
	if log.fingerprint != ix.fingerprint {
		ix.records, ix.fingerprint = map[gitrepo.Hash]*record{}, log.fingerprint
	}
	commits, gap := ix.newest(ctx, tip)
	log.records = make([]*record, len(commits))
	// Neighbouring commits share trees, so each processor takes them in batches.
	const batch = 64
	if err := parallel.For(ctx, (len(commits)+batch-1)/batch, func(b int) {
		for i := b * batch; i < min((b+1)*batch, len(commits)); i++ {
			if log.records[i] = ix.records[commits[i].Hash]; log.records[i] == nil {
				log.records[i] = ix.read(ctx, commits[i])
			}
		}
	}); err != nil {
		return Log{}, err
	}
	for i, r := range log.records {
		if r.err == nil {
			ix.records[commits[i].Hash] = r
		} else if gap == nil {
			gap = fmt.Errorf("the history is incomplete: %w", r.err)
		}
	}
	if gap != nil {
		log.Warning = gap.Error()
	}
	return log, nil
}

// newest lists the newest commits that have one parent. gap says why older ones may be missing.
func (ix *Index) newest(ctx context.Context, tip gitrepo.Hash) (commits []gitrepo.Ancestor, gap error) {
	for c, err := range ix.repo.Ancestors(ctx, tip) {
		switch {
		case err != nil:
			return commits, fmt.Errorf("the history is incomplete: %w", err)
		case len(commits) == MostCommits:
			return commits, gap
		case c.Shallow:
			gap = errShallow
		case c.Parents == 1:
			commits = append(commits, c)
		}
	}
	return commits, gap
}

var errShallow = errors.New("the clone is shallow, so its history counts for less; git fetch --unshallow mends that")

// Commits gives the log's commits, with each changed file followed through
// later renames to its position in files.
func (log Log) Commits(files []*ranker.File) []ranker.Commit {
	if len(log.records) == 0 {
		return nil
	}
	positions := make(map[string]int32, len(files)) // by the path that the file had at the commit at hand
	for i, f := range files {
		positions[f.Path] = int32(i)
	}
	commits, all := make([]ranker.Commit, len(log.records)), make([]int32, 0, 4*len(log.records))
	for i, r := range log.records {
		start := len(all)
		for _, path := range r.changed {
			if position, ok := positions[path]; ok {
				all = append(all, position)
			}
		}
		for _, rename := range r.renames {
			if position, ok := positions[rename.to]; ok {
				positions[rename.from] = position
			}
		}
		commits[i] = r.Commit
		commits[i].Files = slices.Clip(all[start:])
	}
	return commits
}
