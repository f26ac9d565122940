package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/szz/mine"
	"github.com/faultline/faultline/szz/szzeval"
)

// mineFixFlags say which fixes are mined.
type mineFixFlags struct {
	repo                 repoFlags
	issues               issueFlags
	allIssues            bool
	grep, list, repoList string
	cases                []string
}

func (m *mineFixFlags) register(cmd *cobra.Command) {
	m.repo.register(cmd)
	m.issues.registerExport(cmd, "take the fixes of the bugs in a CSV or JSON `file` from Jira, GitHub or another tracker (repeatable)")
	f := cmd.Flags()
	f.BoolVar(&m.allIssues, "all-issues", false, "take every issue of --issues, whatever its type or label")
	f.StringVar(&m.grep, "grep", "", "take the commits whose messages match this regular `expression`, in any case")
	f.StringVar(&m.list, "fixes", "", "take the commits in this `file`, one a line; - is standard input")
	f.StringVar(&m.repoList, "repo-list", "", "mine the repositories in this `file`, a line each: owner/name [RANGE]")
	f.StringArrayVar(&m.cases, "cases", nil, "take the fixes in this `file` of \"eval szz\" or PySZZ (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("issues", "fixes", "repo-list", "cases")
	cmd.MarkFlagsMutuallyExclusive("grep", "fixes", "cases")
	cmd.MarkFlagsMutuallyExclusive("directory", "repo-list", "cases")
}

func (m *mineFixFlags) several() bool { return m.repoList != "" || len(m.cases) > 0 }

// A minePlan is the work of one call.
type minePlan struct {
	repo    *gitrepo.Repo // Nil if there are several.
	fixes   []mine.Fix
	sources []mine.Source
	unread  int // Repositories.
}

func (m *mineFixFlags) plan(cmd *cobra.Command, span string, opts mine.Options) (p minePlan, err error) {
	sel := mine.Selection{Range: span}
	if m.grep != "" {
		if sel.Message, err = regexp.Compile("(?im)" + m.grep); err != nil {
			return p, usagef("--grep: %w", err)
		}
	}
	switch {
	case m.several() && span != "":
		return p, usagef("RANGE is for one repository; in --repo-list, write it after the name")
	case m.repoList != "":
		return m.planRepos(cmd, sel.Message, opts)
	case len(m.cases) > 0:
		return m.planCases()
	}
	if p.repo, err = m.repo.open(cmd); err != nil {
		return p, err
	}
	if m.list != "" {
		lines, err := readList(cmd, m.list)
		for _, commit := range firstWords(lines) {
			p.fixes = append(p.fixes, mine.Fix{Commit: commit})
		}
		p.sources = []mine.Source{{Range: span}}
		return p, err
	}
	if m.issues.given() {
		export, err := m.issues.load(cmd)
		if err != nil {
			return p, err
		}
		bugs, told := mine.Bugs(export.Issues)
		if sel.Issues, sel.Export = bugs, export.Issues; m.allIssues {
			sel.Issues = append(bugs[:0], export.Issues...)
		} else if !told {
			warn(cmd, "no issue has a type, or a label such as bug, so all are taken as bugs")
		} else if len(bugs) < len(export.Issues) {
			fmt.Fprintf(cmd.ErrOrStderr(), "%d of the %d issues are bugs by their type or label; --all-issues takes the rest too\n", len(bugs), len(export.Issues))
		}
	}
	found, err := mine.Fixes(cmd.Context(), p.repo, sel)
	warn(cmd, found.Warnings...)
	p.fixes, p.sources = found.Fixes, []mine.Source{{Range: found.Range}}
	return p, err
}

func (m *mineFixFlags) planRepos(cmd *cobra.Command, message *regexp.Regexp, opts mine.Options) (p minePlan, err error) {
	lines, err := readList(cmd, m.repoList)
	if err != nil {
		return p, err
	}
	var sources []mine.Source
	for _, words := range lines {
		if len(words) > 2 {
			return p, fmt.Errorf("%s: %q is not a repository's name with an optional range", m.repoList, strings.Join(words, " "))
		}
		sources = append(sources, mine.Source{Repo: words[0], Range: strings.Join(words[1:], "")})
	}
	listings, err := mine.FixesIn(cmd.Context(), sources, message, opts)
	seen := map[mine.Source]bool{}
	for _, l := range listings {
		for _, w := range l.Warnings {
			warn(cmd, l.Repo+": "+w)
		}
		if source := (mine.Source{Repo: l.Repo, Range: l.Range}); l.Error != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "error:", printable(l.Repo+": "+l.Error))
			p.unread++
		} else if !seen[source] {
			p.fixes, p.sources, seen[source] = append(p.fixes, l.Fixes...), append(p.sources, source), true
		}
	}
	return p, err
}

func (m *mineFixFlags) planCases() (p minePlan, err error) {
	lists, err := readFiles(m.cases, szzeval.ReadCases)
	for _, c := range slices.Concat(lists...) {
		p.fixes = append(p.fixes, mine.Fix{Repo: c.Repo, Commit: c.Fix, Reported: c.Reported})
	}
	slices.SortStableFunc(p.fixes, func(a, b mine.Fix) int { return cmp.Compare(a.Repo, b.Repo) })
	for _, fix := range p.fixes {
		p.sources = append(p.sources, mine.Source{Repo: fix.Repo})
	}
	p.sources = slices.Compact(p.sources)
	return p, err
}
