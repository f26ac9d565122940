package history

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/internal/store"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/ranker"
	"github.com/faultline/faultline/szz/gitrepo"
)

// format is part of a cached message's key. Raise it when summarize gives other bytes.
var format = "message 4." + strconv.Itoa(textindex.Version)

// maxChangedFiles is how many files a commit may change and still be evidence about each.
const maxChangedFiles = 100

// A record is what a commit said and did.
type record struct {
	ranker.Commit // without its Files, which depend on the revision
	hash          gitrepo.Hash
	changed       []string
	renames       []rename
	// err says what could not be read. Such a record is read again next time.
	err error
}

type rename struct{ from, to string }

var errUnsureRename = fmt.Errorf("%w: a file that may have been renamed (git fetch --refetch --no-filter brings it)", gitrepo.ErrMissing)

func (ix *Index) read(ctx context.Context, commit gitrepo.Ancestor) *record {
	summary, messageErr := ix.summary(commit.Hash)
	changes, changesErr := ix.repo.Changes(ctx, commit.Hash, gitrepo.ChangeOptions{Renames: true})
	r := &record{hash: commit.Hash, err: cmp.Or(messageErr, changesErr)}
	r.When = commit.Time.Unix()
	if label, rest, ok := bytes.Cut(summary, []byte{0}); ok {
		r.Label, r.Fix, r.Message = string(label), rest[0] == 1, rest[1:]
	}
	for _, c := range changes {
		if c.Unsure {
			r.err = errUnsureRename
		}
		if c.Kind == gitrepo.Renamed {
			r.renames = append(r.renames, rename{c.OldPath, c.Path})
		}
		if c.Old != c.New {
			r.changed = append(r.changed, c.Path)
		}
	}
	if len(r.changed) > maxChangedFiles {
		r.changed = nil
	}
	r.Size = len(r.changed)
	return r
}

// summary gives the summary of a commit's message, from the cache if it is there.
func (ix *Index) summary(hash gitrepo.Hash) ([]byte, error) {
	key := store.NewKey(format, ix.fingerprint, hash.String())
	if summary, ok := ix.store.Get(key); ok {
		return summary, nil
	}
	commit, err := ix.repo.Commit(hash)
	if err != nil {
		return nil, err
	}
	summary := summarize(commit)
	ix.store.Put(key, summary)
	return summary, nil
}

// summarize gives a commit's label, a zero byte, a byte that is 1 for a fix,
// and the bag of the words of its message.
func summarize(commit *gitrepo.Commit) []byte {
	const maxMessageBytes, maxSubjectBytes = 4000, 100
	text := strings.ReplaceAll(commit.Message, "\x00", " ")
	prose := message.Prose(text[:min(len(text), maxMessageBytes)])
	subject, _, _ := strings.Cut(prose, "\n")
	label := commit.Hash.Short() + " " + strings.ToValidUTF8(subject[:min(len(subject), maxSubjectBytes)], "")
	isFix := byte(0)
	if message.IsFix(text) {
		isFix = 1
	}
	return append(append([]byte(label), 0, isFix), textindex.NewBag(subject, prose)...)
}
