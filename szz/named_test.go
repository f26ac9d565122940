package szz_test

import (
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/szz"
)

func TestWhichMentionsAccuse(t *testing.T) {
	h, blamed := withBug(t, "sum.c")
	other := h.Commit("elsewhere", gittest.File("other.c", otherCode))
	// A tag stands in for a hash that starts with an issue's number.
	h.Git("tag", "471100")
	for message, want := range map[string]string{
		strings.Repeat("R: 0000000000000000\n", 100) + "\nFixes: HASH": other,
		"It looks like commit HASH broke this.":                        other,
		"The bug is a regression in 471100.":                           other,
		"Fixes bug 471100.":                                            blamed,
		"A regression, reported in #471100.":                           blamed,
		"A regression: last good commit HASH.":                         blamed,
		"The bug is reproducible on HASH.":                             blamed,
		"It worked in HASH and broke later.":                           blamed,
	} {
		h.Git("reset", "-q", "--hard", other)
		fix := h.Commit("third\n\n"+strings.Replace(message, "HASH", other[:12], 1), gittest.File("sum.c", mend(sumBuggy)+otherCode))
		if got := findIn(t, h.Dir, fix, szz.Options{}); got.Candidates[0].Commit.String() != want {
			t.Errorf("%q:\n%s", message, listing(got))
		}
	}
}

func TestCulpritNamedByItsPullRequest(t *testing.T) {
	h, blamed := withBug(t, "sum.c")
	other := h.Commit("Add more for UTF-8 (#12)", gittest.File("sum.c", sumBuggy+otherCode))
	for message, want := range map[string]string{
		"A regression from #12.": other, "See #12.": blamed, "Broken by other/lib#12.": blamed, "Caused by UTF-8 input.": blamed,
	} {
		h.Git("reset", "-q", "--hard", other)
		fix := h.Commit("third\n\n"+message, gittest.File("sum.c", mend(sumBuggy)+otherCode))
		if got := findIn(t, h.Dir, fix, szz.Options{}); got.Candidates[0].Commit.String() != want {
			t.Errorf("%q:\n%s", message, listing(got))
		}
	}
}

func TestNamedCommitAfterTheReportTakesNoShare(t *testing.T) {
	h, blamed := withBug(t, "sum.c")
	reported := h.Clock.Add(-h.Step)
	late := h.Commit("elsewhere", gittest.File("other.c", otherCode))
	fix := h.Commit("third\n\nFixes: "+late, gittest.File("sum.c", mend(sumBuggy)+otherCode))
	if got := findIn(t, h.Dir, fix, szz.Options{Before: reported}); got.Candidates[0].Commit.String() != blamed || got.Candidates[0].Score < 0.1 {
		t.Error(listing(got))
	}
}
