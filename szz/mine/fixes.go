package mine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/faultline/faultline/internal/issuelink"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/szz/gitrepo"
)

// ErrRange means that a range of commits is not written as REV or OLD..NEW.
var ErrRange = errors.New("a range is REV or OLD..NEW")

// A Fix is a commit to be traced.
type Fix struct {
	// Repo names its clone within [Options.Repos]. [Trace] does not need it.
	Repo string `json:"repo,omitempty"`
	// Commit is anything that [gitrepo.Repo.Resolve] takes.
	Commit string `json:"commit"`
	// Issues are those that it fixed, and Reported is when the first of them was.
	Issues   []string  `json:"issues,omitempty"`
	Reported time.Time `json:"reported,omitzero"`
}

// A Selection says which commits are fixes. The zero value takes those of
// HEAD's history whose messages say so: see [SaysFix].
type Selection struct {
	// Range is a revision with its ancestors, or OLD..NEW as in git.
	Range string
	// Message, if set, takes the commits whose messages match it, except merges.
	Message *regexp.Regexp
	// Issues, if not nil, takes the commits that fixed one of them instead:
	// those that it lists, and those that cite it as ABC-123, "Fixes #12" or
	// "BUG: 123". [Bugs] picks them from an export. With Message, both must hold.
	Issues []sic.Issue
	// Export is the whole export from which Issues were picked, if they were. It
	// shows whether a bare #12 could be an issue of several repositories.
	Export []sic.Issue
}

// Found holds the fixes of a history, oldest first.
type Found struct {
	Fixes []Fix `json:"fixes"`
	// Range is the one that was read, in full hashes.
	Range    string   `json:"range"`
	Warnings []string `json:"warnings,omitempty"`
}

// Fixes finds a history's fixes. A root commit is never one.
func Fixes(ctx context.Context, repo *gitrepo.Repo, sel Selection) (Found, error) {
	h, err := resolveRange(repo, sel.Range)
	if err != nil {
		return Found{}, err
	}
	known := slices.Concat(sel.Export, sel.Issues) // Of two with one ID, the later is tied.
	ties := issuelink.New(repo, known)
	var commits []gitrepo.Hash // Newest first; zero where the message rules one out.
	for c, err := range h.commits(ctx) {
		if err != nil {
			return Found{}, err
		}
		if sel.Issues != nil {
			ties.Visit(c)
		}
		if commits = append(commits, gitrepo.Hash{}); sel.admits(c) {
			commits[len(commits)-1] = c.Hash
		}
	}
	fixed := map[int][]int{}
	for issue, places := range ties.Fixes()[len(sel.Export):] {
		for _, place := range places {
			fixed[place] = append(fixed[place], issue)
		}
	}
	found := Found{Range: h.String(), Warnings: append(h.warnings, issuelink.Warnings(repo, known)...)}
	for place, hash := range slices.Backward(commits) {
		if hash.IsZero() || sel.Issues != nil && fixed[place] == nil {
			continue
		}
		fix := Fix{Commit: hash.String()}
		for _, i := range fixed[place] {
			issue := sel.Issues[i]
			if fix.Issues = append(fix.Issues, issue.ID); !issue.Created.IsZero() && (fix.Reported.IsZero() || issue.Created.Before(fix.Reported)) {
				fix.Reported = issue.Created
			}
		}
		found.Fixes = append(found.Fixes, fix)
	}
	if len(found.Fixes) == 0 {
		found.Warnings = append(found.Warnings, fmt.Sprintf("none of the %d commits is a fix", len(commits)))
	}
	return found, nil
}

func (s Selection) admits(c *gitrepo.Commit) bool {
	switch {
	case len(c.Parents) == 0 || len(c.Parents) > 1 && s.Issues == nil:
		return false
	case s.Message != nil:
		return s.Message.MatchString(c.Message)
	}
	return s.Issues != nil || SaysFix(c.Message)
}

// A history is a range of commits.
type history struct {
	repo     *gitrepo.Repo
	tip      gitrepo.Hash
	except   []gitrepo.Hash
	warnings []string
}

func resolveRange(repo *gitrepo.Repo, text string) (h *history, err error) {
	h = &history{repo: repo}
	if old, tip, ok := gitrepo.SplitRange(text); ok {
		if strings.HasPrefix(tip, ".") || strings.Contains(tip, "..") {
			return nil, fmt.Errorf("%w, not %q", ErrRange, text)
		}
		hash, err := repo.Resolve(cmp.Or(old, "HEAD"))
		if err != nil {
			return nil, err
		}
		text, h.except = tip, []gitrepo.Hash{hash}
	}
	h.tip, err = repo.Resolve(cmp.Or(text, "HEAD"))
	return h, err
}

func (h *history) String() string {
	if len(h.except) == 0 {
		return h.tip.String()
	}
	return h.except[0].String() + ".." + h.tip.String()
}

// commits yields the newest first, and notes where the clone is shallow.
func (h *history) commits(ctx context.Context) iter.Seq2[*gitrepo.Commit, error] {
	return func(yield func(*gitrepo.Commit, error) bool) {
		for c, err := range h.repo.Log(ctx, h.tip, h.except...) {
			if err == nil && c.Shallow {
				h.warnings = []string{"the clone is shallow, so older fixes are unknown; git fetch --unshallow mends that"}
			}
			if !yield(c, err) {
				return
			}
		}
	}
}
