// Package issuelink ties a tracker's issues to the commits that fixed them.
package issuelink

import (
	"slices"

	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/szz/gitrepo"
)

// Ties gathers the fixes of issues from a history: the commits that an issue
// lists, and those whose messages cite it.
type Ties struct {
	keys          issueKeys
	listed        map[gitrepo.Hash][]int
	fixes, merges [][]int
	visited       int
	mainLine      gitrepo.Hash // The next commit to which first parents lead from the first visited.
}

// New prepares to tie issues to commits of repo. [Warnings] says what it will leave untied.
func New(repo *gitrepo.Repo, issues []sic.Issue) *Ties {
	keys := newIssueKeys(issues, homeOf(repo, repositories(issues)))
	t := &Ties{keys: keys, listed: map[gitrepo.Hash][]int{}, fixes: make([][]int, len(issues)), merges: make([][]int, len(issues))}
	for i, issue := range issues {
		for _, name := range issue.Commits {
			hash, err := gitrepo.ParseHash(name)
			if err != nil {
				hash, _ = repo.Resolve(name) // Another repository's commit ties to nothing.
			}
			t.listed[hash] = append(t.listed[hash], i)
		}
	}
	return t
}

// Visit takes the next commit, in the order of [gitrepo.Repo.Log].
func (t *Ties) Visit(c *gitrepo.Commit) {
	place := t.visited
	t.visited++
	mainLine := place == 0 || c.Hash == t.mainLine
	if mainLine && len(c.Parents) > 0 {
		t.mainLine = c.Parents[0]
	}
	for _, i := range t.listed[c.Hash] {
		t.fixes[i] = append(t.fixes[i], place)
	}
	// A root commit adds everything, and a merge into a side branch brings others' work.
	if len(c.Parents) == 0 || len(c.Parents) > 1 && !mainLine {
		return
	}
	for _, i := range t.keys.fixedBy(c.Message) {
		if len(c.Parents) > 1 {
			t.merges[i] = append(t.merges[i], place)
		} else if !slices.Contains(t.listed[c.Hash], i) {
			t.fixes[i] = append(t.fixes[i], place)
		}
	}
}

// Fixes gives, for each issue, the rising places of its fixes among the commits
// visited. Merges count only for an issue that has no other.
func (t *Ties) Fixes() [][]int {
	fixes := slices.Clone(t.fixes)
	for i := range fixes {
		if len(fixes[i]) == 0 {
			fixes[i] = t.merges[i]
		}
	}
	return fixes
}
