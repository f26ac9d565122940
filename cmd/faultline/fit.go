package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/locate/loceval"
	"github.com/faultline/faultline/locate/suspects"
	"github.com/faultline/faultline/locate/suspects/suspecteval"
	"github.com/faultline/faultline/locate/testselect"
	"github.com/faultline/faultline/szz"
	"github.com/faultline/faultline/szz/szzeval"
)

// fitFlags are the flags of every fit.
type fitFlags struct {
	out   string
	folds int
}

func (f *fitFlags) register(cmd *cobra.Command) {
	outputFlag(cmd, &f.out, "out", "write the weights to this `file`")
	cmd.Flags().IntVar(&f.folds, "folds", 0, "also cross-validate over this many folds: of whole repositories or, if there is only one, of time")
	_ = cmd.MarkFlagRequired("out") // The flag exists.
}

// fitAndSave fits a ranker's weights, and writes them to the file out.
func fitAndSave[L any, W interface{ Bytes() ([]byte, error) }](cmd *cobra.Command, out string, lessons []L, fit func(context.Context, []L) (W, error)) error {
	weights, err := fit(cmd.Context(), lessons)
	if err != nil {
		return err
	}
	err = writeWhole(out, func(w io.Writer) error {
		data, err := weights.Bytes()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Fitted to %d cases; the weights are in %s\n", len(lessons), out)
	}
	return err
}

const (
	byRepositoryHeading = "On repositories left out"
	byTimeHeading       = "\nOn the newer half of the cases, each answered by weights that were fitted to older ones only:\n\n"
)

// printAccuracy sums up a cross-validation, given the place of each case's answer or 0.
func printAccuracy(cmd *cobra.Command, what string, places []int) {
	within := func(k int) float64 {
		hits := slices.DeleteFunc(slices.Clone(places), func(place int) bool { return place == 0 || place > k })
		return 100 * float64(len(hits)) / float64(len(places))
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%-25s first %.1f%%  top 5 %.1f%%  among the candidates %.1f%%\n", what, within(1), within(5), within(slices.Max(places)))
}

type fitSZZCommand struct {
	fitFlags
	cases  szzCaseFlags
	opts   szzeval.Options
	most   int
	ablate []string
}

func newFitSZZ() *cobra.Command {
	var c fitSZZCommand
	cmd := &cobra.Command{
		Use:   "szz (--cases FILE --repos DIR | -C repo) --out FILE",
		Short: "Fit the weights by which culprits are ranked",
		Long: `Fits the weights by which culprits are ranked, to fixes whose culprits are known.
Of a history, or of the output of "mine", those are the fixes whose messages name
the culprit. Use the result with "szz --weights".`,
		Example: `  faultline fit szz --cases fixes.jsonl --repos clones --out weights.json --folds 4
  faultline fit szz -C . --cases mined.jsonl --out weights.json --folds 3`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.register(cmd)
	c.cases.register(cmd)
	f := cmd.Flags()
	f.IntVar(&c.most, "most", 0, "take at most this many fixes of each repository")
	f.StringSliceVar(&c.ablate, "ablate", nil, "with --folds of repositories, also report it without each of these `families` of signals: lines, names, restored, time, commit, files, people, message, fix")
	return cmd
}

func (c *fitSZZCommand) run(cmd *cobra.Command, _ []string) error {
	ctx := cmd.Context()
	defer c.cases.close()
	cases, err := c.cases.read(cmd, &c.opts)
	if err != nil {
		return err
	}
	cases, c.opts.Search.Workers = szzeval.Sample(cases, c.most), c.cases.workers
	lessons, warnings, err := szzeval.Lessons(ctx, cases, c.opts)
	if warn(cmd, warnings...); err != nil {
		return err
	}
	if err := fitAndSave(cmd, c.out, lessons, szz.Fit); err != nil || c.folds == 0 {
		return err
	}
	if !slices.ContainsFunc(lessons, func(l *szz.Lesson) bool { return l.Group != lessons[0].Group }) {
		if len(c.ablate) > 0 {
			return usagef("--ablate needs the cases of several repositories")
		}
		report, err := szzeval.CrossValidateByTime(ctx, cases, c.folds, c.opts)
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), byTimeHeading)
		return report.WriteText(cmd.OutOrStdout())
	}
	for _, family := range append([]string{""}, c.ablate...) {
		places, err := szz.CrossValidate(ctx, lessons, c.folds, strings.Fields(family)...)
		if err != nil {
			return err
		}
		if family == "" {
			printAccuracy(cmd, byRepositoryHeading, places)
		} else {
			printAccuracy(cmd, "Without "+family, places)
		}
	}
	return nil
}

type fitLocateCommand struct {
	fitFlags
	cases locateCaseFlags
}

func newFitLocate() *cobra.Command {
	var c fitLocateCommand
	cmd := &cobra.Command{
		Use:   "locate (--cases FILE --repos DIR | -C repo) --out FILE",
		Short: "Fit the weights by which reports are located",
		Long: `Fits the weights by which reports are located, to labelled reports or to a
repository's own fixes. Use the result with "locate --weights".`,
		Example: `  faultline fit locate --cases reports.jsonl --repos clones --out weights.json
  faultline fit locate -C . --out weights.json --folds 3`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.register(cmd)
	c.cases.register(cmd)
	return cmd
}

func (c *fitLocateCommand) run(cmd *cobra.Command, _ []string) error {
	ctx, opts := cmd.Context(), c.cases.options()
	opts.Locator.CacheDir = cacheDirOf(cmd)
	defer c.cases.close()
	cases, err := c.cases.read(cmd, &opts)
	if err != nil {
		return err
	}
	lessons, warnings, err := loceval.Lessons(ctx, cases, opts)
	if warn(cmd, warnings...); err != nil {
		return err
	}
	fit := func(ctx context.Context, lessons []*locate.Lesson) (*locate.Weights, error) {
		weights, warnings, err := locate.Fit(ctx, lessons)
		warn(cmd, warnings...)
		return weights, err
	}
	if err := fitAndSave(cmd, c.out, lessons, fit); err != nil || c.folds == 0 {
		return err
	}
	if !slices.ContainsFunc(lessons, func(l *locate.Lesson) bool { return l.Group != lessons[0].Group }) {
		report, err := loceval.CrossValidateByTime(ctx, cases, c.folds, opts)
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), byTimeHeading)
		return report.WriteText(cmd.OutOrStdout())
	}
	places, err := locate.CrossValidate(ctx, lessons, c.folds)
	if err == nil {
		printAccuracy(cmd, byRepositoryHeading, places)
	}
	return err
}

type fitSuspectsCommand struct {
	fitFlags
	cases suspectsCaseFlags
}

func newFitSuspects() *cobra.Command {
	var c fitSuspectsCommand
	cmd := &cobra.Command{
		Use:   "suspects --cases FILE (--repos DIR | -C repo) --out FILE",
		Short: "Fit the weights by which the commits of a range are ranked",
		Long: `Fits the weights by which the commits of a range are ranked, to cases such as
"eval suspects" takes. Use the result with "suspects --weights" or "bisect --weights".`,
		Example: "  faultline fit suspects --cases regressions.jsonl --repos clones --out weights.json --folds 4",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	c.register(cmd)
	c.cases.register(cmd)
	return cmd
}

func (c *fitSuspectsCommand) run(cmd *cobra.Command, _ []string) error {
	defer c.cases.close()
	cases, opts, err := c.cases.read(cmd)
	if err != nil {
		return err
	}
	lessons, warnings, err := suspecteval.Lessons(cmd.Context(), cases, opts)
	if warn(cmd, warnings...); err != nil {
		return err
	}
	if err := fitAndSave(cmd, c.out, lessons, suspects.Fit); err != nil || c.folds == 0 {
		return err
	}
	places, err := suspects.CrossValidate(cmd.Context(), lessons, c.folds)
	if err == nil {
		printAccuracy(cmd, "On the cases left out", places)
	}
	return err
}

type fitTestsCommand struct {
	fitFlags
	fixes int
}

func newFitTests() *cobra.Command {
	var c fitTestsCommand
	cmd := &cobra.Command{
		Use:   "tests --out FILE REPO...",
		Short: "Fit the weights by which tests are ranked",
		Long: `Fits the weights by which tests are ranked, to the newest fixes in each
repository that edit both code and tests. Use the result with "tests --weights".`,
		Example: `  faultline fit tests --out weights.json --folds 3 clones/*/*`,
		Args:    needs("a repository", cobra.MinimumNArgs(1)),
		RunE:    c.run,
	}
	c.register(cmd)
	addCacheFlags(cmd)
	cmd.Flags().IntVar(&c.fixes, "fixes", 80, "how many fixes of each repository to take")
	return cmd
}

func (c *fitTestsCommand) run(cmd *cobra.Command, dirs []string) error {
	if c.folds > 0 && len(dirs) == 1 {
		return usagef("--folds needs several repositories")
	}
	var lessons []*testselect.Lesson
	for _, dir := range dirs {
		locator, err := locate.Open(cmd.Context(), dir, locate.Options{Rev: "HEAD", CacheDir: cacheDirOf(cmd)})
		if err != nil {
			return err
		}
		more, err := testselect.Lessons(cmd.Context(), locator, dir, c.fixes)
		if closeCached(cmd, locator); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		lessons = append(lessons, more...)
	}
	if err := fitAndSave(cmd, c.out, lessons, testselect.Fit); err != nil || c.folds == 0 {
		return err
	}
	places, err := testselect.CrossValidate(cmd.Context(), lessons, c.folds)
	if err == nil {
		printAccuracy(cmd, byRepositoryHeading, places)
	}
	return err
}
