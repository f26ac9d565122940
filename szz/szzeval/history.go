package szzeval

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/szz/gitrepo"
)

// mostCulprits is the most commits that a blamed pull request or issue may have. More would say too little.
const mostCulprits = 5

// HistoryCases makes cases of the n newest fixes that lead to rev and whose
// messages name their culprit: by its hash, as in "Fixes: 1a2b3c4", or by its pull
// request or issue, as in "a regression from #12" or "broken by ABC-123". Weaker words count too,
// as in "follow-up to #12" or "r1234 removed the check".
// Merges and reverts are left out. name is the cases' Repo.
func HistoryCases(ctx context.Context, repo *gitrepo.Repo, name, rev string, n int) ([]Case, error) {
	tip, err := repo.ResolveContext(ctx, rev)
	if err != nil {
		return nil, err
	}
	h := history{repo: repo, blamedBy: map[string][]*namingFix{}}
	for commit, err := range repo.Log(ctx, tip) {
		if err == nil {
			err = h.noteCulprit(ctx, commit)
		}
		if err == nil && h.labelled < n {
			err = h.noteFix(ctx, commit)
		}
		if err != nil {
			return nil, err
		}
		if h.labelled >= n && len(h.blamedBy) == 0 {
			break
		}
	}
	var cases []Case
	for _, f := range h.fixes {
		if len(f.culprits) > 0 && len(f.culprits) <= mostCulprits && len(cases) < n {
			cases = append(cases, Case{Repo: name, Fix: f.Hash.String(), Inducing: f.culprits})
		}
	}
	return cases, nil
}

// A history gathers fixes and their culprits from commits, newest first.
type history struct {
	repo  *gitrepo.Repo
	fixes []*namingFix
	// labelled counts the fixes that have a culprit so far.
	labelled int
	// blamedBy has the fixes that blame each pull request or issue.
	blamedBy map[string][]*namingFix
}

type namingFix struct {
	*gitrepo.Commit
	culprits []string
}

// noteFix takes a commit if it is a fix that names a culprit.
func (h *history) noteFix(ctx context.Context, commit *gitrepo.Commit) error {
	if len(commit.Parents) != 1 || message.IsRevert(commit.Message) || !message.SpeaksOfBug(commit.Message) {
		return nil
	}
	f := &namingFix{Commit: commit}
	for _, cited := range message.Commits(commit.Message) {
		if cited.Role != message.Culprit {
			continue
		}
		// What does not resolve is most often a word or a number, and no hash.
		hash, err := h.repo.Resolve(cited.Hash)
		if err != nil {
			continue
		}
		culprit, err := h.repo.Commit(hash)
		if err == nil {
			err = h.blame(ctx, f, culprit)
		}
		if err != nil && !gitrepo.Incomplete(err) {
			return err
		}
	}
	var blamed []string
	if f.culprits == nil { // A hash is more exact.
		blamed = message.SuspectedChanges(commit.Message)
	}
	for _, id := range blamed {
		h.blamedBy[id] = append(h.blamedBy[id], f)
	}
	if f.culprits != nil || blamed != nil {
		h.fixes = append(h.fixes, f)
	}
	return nil
}

// noteCulprit labels the fixes that blame a commit's pull request or issue.
func (h *history) noteCulprit(ctx context.Context, commit *gitrepo.Commit) error {
	// Most messages have none of the IDs, which is quicker to see than what they cite.
	words := strings.FieldsFunc(strings.ToUpper(commit.Message), func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if !slices.ContainsFunc(words, func(word string) bool { return h.blamedBy[word] != nil || h.blamedBy["R"+word] != nil }) {
		return nil
	}
	for _, id := range message.OwnIssues(commit.Message) {
		for _, f := range h.blamedBy[id] {
			if err := h.blame(ctx, f, commit); err != nil {
				return err
			}
		}
	}
	return nil
}

// blame labels a fix with a commit. A merge stands for the commits that it brings.
func (h *history) blame(ctx context.Context, f *namingFix, commit *gitrepo.Commit) error {
	if len(commit.Parents) < 2 {
		return h.label(ctx, f, commit.Hash)
	}
	seen := 0
	for brought, err := range h.repo.Ancestors(ctx, commit.Parents[1], commit.Parents[0]) {
		if err == nil && brought.Parents == 1 {
			seen, err = seen+1, h.label(ctx, f, brought.Hash)
		}
		if err != nil || seen > mostCulprits {
			return err
		}
	}
	return nil
}

// label adds a culprit to a fix, if it is an ancestor.
func (h *history) label(ctx context.Context, f *namingFix, culprit gitrepo.Hash) error {
	if slices.Contains(f.culprits, culprit.String()) || len(f.culprits) > mostCulprits {
		return nil
	}
	isAncestor, err := h.repo.IsAncestor(ctx, culprit, f.Parents[0])
	if isAncestor {
		if f.culprits = append(f.culprits, culprit.String()); len(f.culprits) == 1 {
			h.labelled++
		}
	}
	if gitrepo.Incomplete(err) {
		return nil
	}
	return err
}
