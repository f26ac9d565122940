package locate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/faultline/faultline/internal/issuelink"
	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/locate/internal/history"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/szz/gitrepo"
)

// Links are issues with the commits and files of their fixes.
type Links struct {
	Issues []sic.Issue
	// Tied counts the issues that have a fixing commit in the history.
	Tied     int
	Warnings []string
}

// LinkIssues ties issues to their fixes among rev and its ancestors: the
// commits that an issue lists, and those whose messages cite it as ABC-123,
// "Fixes #12", "BUG: 123" or by its address. It returns all the issues, in
// order, and leaves its argument as it was.
//
// A tied issue gains its commits, newest first; the last one's date, if it has
// no Fixed; and, if it lists no Files, those that the commits changed and rev
// still has. All paths, listed ones too, are carried across renames to rev's.
func LinkIssues(ctx context.Context, repo *gitrepo.Repo, rev gitrepo.Hash, issues []sic.Issue) (Links, error) {
	l := &linker{repo: repo, rev: rev, issues: slices.Clone(issues)}
	ties := issuelink.New(repo, issues)
	err := l.walk(ctx, func(c *gitrepo.Commit) bool {
		ties.Visit(c)
		return true
	})
	if err != nil {
		return Links{}, err
	}
	l.fixes = ties.Fixes()
	links, err := l.finish(ctx)
	links.Warnings = append(links.Warnings, issuelink.Warnings(repo, issues)...)
	if err == nil && len(issues) > 0 && !slices.ContainsFunc(links.Issues, func(i sic.Issue) bool { return len(i.Files) > 0 }) {
		links.Warnings = append(links.Warnings, fmt.Sprintf("none of the %d issues, such as %q, could be tied to a file through the messages of %d commits",
			len(issues), issues[0].ID, len(l.commits)))
	}
	return links, err
}

// CommitIssues makes issues of rev and its ancestors, for a project with no
// export: the newest 8,000, less merges and those of which rev has no changed
// file or more than 100. An issue's ID is its commit's short hash, and its
// Files are as in [LinkIssues].
func CommitIssues(ctx context.Context, repo *gitrepo.Repo, rev gitrepo.Hash) (Links, error) {
	return CommitIssuesBefore(ctx, repo, rev, time.Time{})
}

// CommitIssuesBefore is [CommitIssues] for the newest 8,000 commits that were
// committed before a time. The zero time leaves none out.
func CommitIssuesBefore(ctx context.Context, repo *gitrepo.Repo, rev gitrepo.Hash, before time.Time) (Links, error) {
	const mostFiles = 100
	l := &linker{repo: repo, rev: rev}
	err := l.walk(ctx, func(c *gitrepo.Commit) bool {
		if len(c.Parents) == 1 && (before.IsZero() || c.Committer.When.Before(before)) {
			issue := sic.ParseReport(message.Prose(c.Message))
			issue.ID = c.Hash.Short()
			l.issues, l.fixes = append(l.issues, issue), append(l.fixes, []int{len(l.commits) - 1})
		}
		return len(l.issues) < history.MostCommits
	})
	if err != nil {
		return Links{}, err
	}
	links, err := l.finish(ctx)
	links.Issues = slices.DeleteFunc(links.Issues, func(i sic.Issue) bool { return len(i.Files) == 0 || len(i.Files) > mostFiles })
	links.Tied = len(links.Issues)
	return links, err
}

// A linker holds the work of one call. A commit's age is its index in commits.
type linker struct {
	repo   *gitrepo.Repo
	rev    gitrepo.Hash
	issues []sic.Issue
	// fixes holds the ages of each issue's fixes, newest first.
	fixes [][]int
	// commits is the history, newest first.
	commits  []linkCommit
	warnings []string
}

// tolerate turns the error of an incomplete clone into a warning.
func (l *linker) tolerate(err error) error {
	if !gitrepo.Incomplete(err) {
		return err
	}
	if len(l.warnings) == 0 {
		l.warnings = []string{fmt.Sprintf("some issues may lack files, as the history is incomplete: %v", err)}
	}
	return nil
}

// walk records each commit and then shows it to visit, until that returns false.
func (l *linker) walk(ctx context.Context, visit func(c *gitrepo.Commit) bool) error {
	for c, err := range l.repo.Log(ctx, l.rev) {
		if err != nil {
			return l.tolerate(err)
		}
		if c.Shallow {
			l.warnings = []string{"the clone is shallow, so older fixes are unknown; git fetch --unshallow mends that"}
		}
		l.commits = append(l.commits, linkCommit{hash: c.Hash, when: c.Committer.When.UTC(), parents: len(c.Parents)})
		if !visit(c) {
			break
		}
	}
	return nil
}

// finish fills in the issues from their fixes.
func (l *linker) finish(ctx context.Context) (Links, error) {
	if err := l.findFiles(ctx); err != nil {
		return Links{}, err
	}
	links := Links{Issues: l.issues, Warnings: l.warnings}
	for i, fixes := range l.fixes {
		if len(fixes) == 0 {
			continue
		}
		links.Tied++
		issue := &l.issues[i]
		if issue.Fixed.IsZero() {
			issue.Fixed = l.commits[fixes[0]].when
		}
		var commits []string
		for _, age := range fixes {
			commits = append(commits, l.commits[age].hash.String())
		}
		for _, listed := range issue.Commits {
			if !slices.ContainsFunc(commits, func(full string) bool { return strings.HasPrefix(full, listed) }) {
				commits = append(commits, listed)
			}
		}
		issue.Commits = commits
	}
	return links, nil
}
