package issuelink

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/gitconfig"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/szz/gitrepo"
)

// Warnings says if a bare #12 in repo's messages cannot be tied, because the
// issues are of several repositories and nothing tells which of them repo is.
func Warnings(repo *gitrepo.Repo, issues []sic.Issue) []string {
	names := repositories(issues)
	if homeOf(repo, names) != "" || len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("a bare number such as #12 ties no commit to an issue, as the issues are of %d repositories, such as %s and %s, "+
		"and the clone's remotes do not tell which it is; give only its own issues", len(names), names[0], names[1])}
}

// repositories lists, in lower case, those of the issues that are known by a number.
func repositories(issues []sic.Issue) (names []string) {
	for _, issue := range issues {
		if issue.Repo != "" && strings.Trim(number(issue), "0123456789") == "" {
			names = append(names, strings.ToLower(issue.Repo))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// number is an issue's ID without the # or the owner/name# before it.
func number(issue sic.Issue) string {
	return strings.TrimPrefix(strings.TrimPrefix(issue.ID, issue.Repo+"#"), "#")
}

// homeOf tells which of some repositories repo is a clone of: the only one, or
// the one that its remotes name. It gives "" if that leaves none or several.
func homeOf(repo *gitrepo.Repo, names []string) string {
	if len(names) > 1 {
		config, _ := gitconfig.Load(repo.GitDir(), repo.CommonDir(), nil) // What cannot be read names no remote.
		names = namedBy(config.RemoteURLs(), names)
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// namedBy keeps the names in which an address ends or, failing that, those that
// differ from one only in the owner, as a fork does.
func namedBy(urls, names []string) []string {
	var exact, forked []string
	for _, name := range names {
		endsIn := func(end string) bool {
			return slices.ContainsFunc(urls, func(url string) bool {
				url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/"), ".git")
				return strings.HasSuffix(url, "/"+end) || strings.HasSuffix(url, ":"+end)
			})
		}
		if endsIn(name) {
			exact = append(exact, name)
		} else if endsIn(path.Base(name)) {
			forked = append(forked, name)
		}
	}
	if exact == nil {
		return forked
	}
	return exact
}
