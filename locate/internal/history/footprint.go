package history

import (
	"context"

	"github.com/faultline/faultline/internal/bom"
	"github.com/faultline/faultline/internal/store"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/szz/gitrepo"
)

// Footprint gives the [digest.Footprint] of what a log's commit did to a file. age counts
// commits from the newest, and path is the file's at the log's tip. A commit that
// added or renamed the file has none.
func (ix *Index) Footprint(ctx context.Context, log Log, age int, path string) (textindex.Bag, error) {
	path, commit := log.pathAt(age, path), log.records[age].hash
	key := store.NewKey("footprint", digest.Format, log.fingerprint, commit.String(), path)
	if keys, ok := ix.store.Get(key); ok {
		return keys, nil
	}
	changes, err := ix.repo.Changes(ctx, commit, gitrepo.ChangeOptions{Paths: []string{path}})
	if err != nil {
		return nil, err
	}
	var keys textindex.Bag
	if len(changes) == 1 && changes[0].Kind == gitrepo.Modified && !changes[0].Submodule {
		after, err := ix.repo.ReadText(changes[0].New)
		if err != nil {
			return nil, err
		}
		before, err := ix.repo.ReadText(changes[0].Old)
		if err != nil {
			return nil, err
		}
		keys = digest.Footprint(bom.Source(before), bom.Source(after))
	}
	ix.store.Put(key, keys)
	return keys, nil
}

// pathAt gives the path that a file had after the commit of some age.
func (log Log) pathAt(age int, path string) string {
	for _, r := range log.records[:age] {
		for _, rename := range r.renames {
			if rename.to == path {
				path = rename.from
				break
			}
		}
	}
	return path
}
