package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/faultline/faultline/internal/issuelink"
	"github.com/faultline/faultline/internal/outfile"
	"github.com/faultline/faultline/locate/loceval"
	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/szz/szzeval"
)

const defaultFixes = 1000

// fromHistory is the form of each half's HistoryCases.
type fromHistory[C any] func(ctx context.Context, repo *gitrepo.Repo, name, rev string, n int) ([]C, error)

func newCasesSZZ() *cobra.Command {
	return newCases(&cobra.Command{
		Use:   "szz [-C repo] [REV]",
		Short: "Write the fixes whose messages name their culprits",
		Long: `Writes a line of JSON for each fix whose message names its culprit, as in
"Fixes: 1a2b3c4" or "a regression from #12", newest first. "eval szz" and
"fit szz" read them.`,
		Example: "  faultline cases szz -C clones/acme/shop --name acme/shop > fixes.jsonl",
	}, szzeval.HistoryCases)
}

func newCasesLocate() *cobra.Command {
	var issues issueFlags
	cmd := &cobra.Command{
		Use:   "locate [-C repo] [--issues FILE] [REV]",
		Short: "Write reports with the files that their fixes changed",
		Long: `Writes a line of JSON for each fix of one to five source files, newest first.
The report is the issue that the fix cites or, without --issues, the fix's own
message. "eval locate" and "fit locate" read them.`,
		Example: "  faultline cases locate -C clones/acme/shop --name acme/shop --issues jira.csv > reports.jsonl",
	}
	issues.registerExport(cmd, "take the reports from a CSV or JSON `file` from Jira, GitHub or another tracker (repeatable)")
	return newCases(cmd, func(ctx context.Context, repo *gitrepo.Repo, name, rev string, n int) ([]loceval.Case, error) {
		if !issues.given() {
			return loceval.HistoryCases(ctx, repo, name, rev, n)
		}
		export, err := issues.load(cmd)
		if err != nil {
			return nil, err
		}
		warn(cmd, issuelink.Warnings(repo, export.Issues)...)
		cases, err := loceval.IssueCases(ctx, repo, name, rev, export.Issues)
		return cases[:min(len(cases), n)], err
	})
}

func newCases[C any](cmd *cobra.Command, find fromHistory[C]) *cobra.Command {
	var source repoFlags
	source.register(cmd)
	name := cmd.Flags().String("name", "", "the `name` of the clone within a folder of them (default: that of its own folder)")
	most := cmd.Flags().Int("fixes", defaultFixes, "how many of the newest fixes to take")
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		repo, err := source.open(cmd)
		if err != nil {
			return err
		}
		defer repo.Close()
		cases, err := historyCases(cmd, find, repo, cmp.Or(*name, cloneName(repo, source.dir)), append(args, "HEAD")[0], *most)
		for i := 0; i < len(cases) && err == nil; i++ {
			err = writeJSON(cmd.OutOrStdout(), cases[i])
		}
		return err
	}
	return cmd
}

func historyCases[C any](cmd *cobra.Command, find fromHistory[C], repo *gitrepo.Repo, name, rev string, n int) ([]C, error) {
	if n < 1 {
		return nil, usagef("--fixes must be at least 1")
	}
	cases, err := find(cmd.Context(), repo, name, rev, n)
	if repo.IsShallow() {
		warn(cmd, "the clone is shallow, so older fixes are unknown; git fetch --unshallow mends that")
	}
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("no commit of %s makes a case; \"faultline cases %s --help\" says which do", rev, cmd.Name())
	}
	return cases, err
}

// cloneName gives the name by which --repos would find, in the folder above it, the repository that was opened at dir.
func cloneName(repo *gitrepo.Repo, dir string) string {
	top := cmp.Or(repo.WorkTree(), repo.GitDir())
	if actual, _ := outfile.Target(dir); actual == top && filepath.Base(dir) != "." && filepath.Base(dir) != ".." {
		top = filepath.Clean(dir) // It may be a link with another name.
	}
	return strings.TrimSuffix(filepath.Base(strings.TrimSuffix(top, string(filepath.Separator)+".git")), ".git")
}
