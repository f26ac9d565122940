package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/sic/tracker"
	"github.com/faultline/faultline/szz/gitrepo"
)

// issueFlags are the flags of every command that searches earlier issues.
type issueFlags struct {
	files, columns, filters   []string
	dateOrder, zone, encoding string
	before                    string
	strict                    bool
	storeFlags
	// warnings are those that open printed.
	warnings []string
}

// registerExport adds the flags that load needs.
func (f *issueFlags) registerExport(cmd *cobra.Command, usage string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.files, "issues", nil, usage)
	flags.StringArrayVar(&f.columns, "column", nil, "which column holds a part of an issue, as in `title=Subject` (repeatable)")
	flags.StringVar(&f.dateOrder, "date-order", "", "the `order` in dates such as 01/02/2024: dmy or mdy")
	flags.StringVar(&f.zone, "time-zone", "UTC", "the `zone` of times that name none, such as Europe/Paris")
	flags.StringVar(&f.encoding, "encoding", "", "the `name` of the issues' encoding, if not UTF-8 or UTF-16")
}

func (f *issueFlags) register(cmd *cobra.Command) {
	f.registerExport(cmd, "earlier issues: a CSV or JSON `file` from Jira, GitHub or another tracker (repeatable)")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.filters, "filter", nil, "keep only the issues with `field=value`; any value of one field, and every field (repeatable)")
	flags.BoolVar(&f.strict, "strict-filter", false, "do not widen a filter that leaves no issue")
	flags.StringVar(&f.before, "before", "", "keep only the issues fixed before this `date`, as in 2024-02-14 or 2024-02-14T09:00:00Z")
	f.storeFlags.register(cmd)
}

func (f *issueFlags) given() bool { return len(f.files) > 0 }

func (f *issueFlags) location() (*time.Location, error) {
	zone, err := time.LoadLocation(f.zone)
	if err != nil {
		return nil, usagef("--time-zone: %w", err)
	}
	return zone, nil
}

func (f *issueFlags) searchOptions() (sic.SearchOptions, error) {
	opts := sic.SearchOptions{Strict: f.strict}
	for _, filter := range f.filters {
		field, value, ok := strings.Cut(filter, "=")
		if !ok || field == "" {
			return opts, usagef("--filter takes field=value, not %q", filter)
		}
		i := slices.IndexFunc(opts.Filter, func(c sic.Condition) bool { return strings.EqualFold(c.Field, field) })
		if i < 0 {
			i, opts.Filter = len(opts.Filter), append(opts.Filter, sic.Condition{Field: field})
		}
		opts.Filter[i].Values = append(opts.Filter[i].Values, value)
	}
	zone, err := f.location()
	if err != nil || f.before == "" {
		return opts, err
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if opts.Before, err = time.ParseInLocation(layout, f.before, zone); err == nil {
			return opts, nil
		}
	}
	return opts, usagef("--before takes a date such as 2024-02-14 or 2024-02-14T09:00:00Z, not %q", f.before)
}

// open reads the issues, ties them to the commits that lead to rev if there is
// a repository, and indexes them. Without --issues the index is nil. Call close
// when the work is done.
func (f *issueFlags) open(cmd *cobra.Command, repo *gitrepo.Repo, rev gitrepo.Hash) (*sic.Index, error) {
	if !f.given() {
		if len(f.filters) > 0 || f.before != "" || f.store != "" {
			return nil, usagef("--filter, --before and --store need --issues")
		}
		return nil, nil
	}
	export, err := f.load(cmd)
	if err != nil {
		return nil, err
	}
	links := locate.Links{Issues: export.Issues}
	if repo != nil && !rev.IsZero() {
		if links, err = locate.LinkIssues(cmd.Context(), repo, rev, export.Issues); err != nil {
			return nil, err
		}
	}
	f.warn(cmd, links.Warnings...)
	source, err := filepath.Abs(f.files[0])
	if err != nil {
		return nil, err
	}
	return f.index(cmd, source, links.Issues)
}

func (f *issueFlags) warn(cmd *cobra.Command, warnings ...string) {
	f.warnings = append(f.warnings, warnings...)
	warn(cmd, warnings...)
}

// load reads the issues, and warns of the rows that have problems.
func (f *issueFlags) load(cmd *cobra.Command) (tracker.Export, error) {
	export, err := f.read(cmd)
	if err != nil {
		return export, err
	}
	const shown = 20
	for _, p := range export.Problems[:min(shown, len(export.Problems))] {
		f.warn(cmd, p.String())
	}
	if rest := export.Problems[min(shown, len(export.Problems)):]; len(rest) > 0 {
		lines := make([]int, len(rest))
		for i, p := range rest {
			lines[i] = p.Line
		}
		f.warn(cmd, fmt.Sprintf("%d more rows have problems, at the lines %v", len(rest), lines))
	}
	return export, nil
}

func (f *issueFlags) read(cmd *cobra.Command) (export tracker.Export, err error) {
	opts := tracker.Options{Columns: map[string]string{}, DateOrder: tracker.DateOrder(f.dateOrder), Encoding: f.encoding}
	if opts.Location, err = f.location(); err != nil {
		return export, err
	}
	for _, column := range f.columns {
		part, name, ok := strings.Cut(column, "=")
		if !ok || part == "" || name == "" {
			return export, usagef("--column takes part=name, as in title=Subject, not %q", column)
		}
		opts.Columns[part] = name
	}
	export, err = tracker.ReadFiles(cmd.Context(), f.files, opts)
	switch {
	case errors.Is(err, tracker.ErrEncoding):
		err = fmt.Errorf("%w (--encoding)", err)
	case errors.Is(err, tracker.ErrColumns):
		err = fmt.Errorf("%w; name them as in --column id=Nr --column title=Subject", err)
	}
	return export, err
}
