package locate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/locate"
)

// ledger has functions that no word of a report tells apart. The one at index edited has one more line.
func ledger(edited int) string {
	var text strings.Builder
	for i, name := range []string{"north", "south", "east", "west"} {
		fmt.Fprintf(&text, "def %s(ledger):\n    %s_first = ledger.open()\n", name, name)
		if i == edited {
			fmt.Fprintf(&text, "    %s_first = round(%s_first)\n", name, name)
		}
		fmt.Fprintf(&text, "    %s_second = ledger.close()\n    return %s_first + %s_second\n\n", name, name, name)
	}
	return text.String()
}

func TestFunctionWrittenByASimilarCommitComesFirst(t *testing.T) {
	for edited, name := range []string{"north", "south", "east", "west"} {
		h := gittest.New(t)
		h.Commit("Keep books", gittest.File("books.py", ledger(-1)), gittest.File("README", "Books.\n"))
		h.Commit("Drop the pennies of a ledger", gittest.File("books.py", ledger(edited)))
		h.Commit("Move the module", gittest.Remove("books.py"), gittest.File("shop/books.py", ledger(edited)))
		h.Commit("Describe it", gittest.File("README", "It keeps books.\n"))
		first := ask(t, open(t, h.Dir, locate.Options{}), "Pennies go missing from the ledger").Entities[0]
		cites := func(e locate.Evidence) bool { return strings.Contains(e.Text, "Drop the pennies") }
		if first.ID != "shop/books.py:"+name || !slices.ContainsFunc(first.Evidence, cites) {
			t.Errorf("after an edit to %s, the first is %s, for %+v", name, first.ID, first.Evidence)
		}
	}
}

func TestCloneWithoutOldVersionsSaysSo(t *testing.T) {
	h := gittest.New(t)
	h.Commit("Keep books", gittest.File("books.py", ledger(-1)))
	h.Commit("Drop the pennies of a ledger", gittest.File("books.py", ledger(2)))
	h.Git("config", "uploadpack.allowFilter", "true")
	clone, cache := t.TempDir(), t.TempDir()
	h.Git("clone", "--filter=blob:none", "file://"+h.Dir, clone)
	answer := func(dir string) *locate.Result {
		l := open(t, dir, locate.Options{CacheDir: cache})
		defer l.Close()
		return ask(t, l, "Pennies go missing from the ledger")
	}
	if got := answer(clone).Warnings; len(got) != 1 || !strings.Contains(got[0], "partial clone") {
		t.Errorf("the warnings are %q", got)
	}
	if r := answer(h.Dir); r.Entities[0].ID != "books.py:east" || len(r.Warnings) > 0 {
		t.Errorf("with the same cache, a full clone gives %s first, and the warnings %q", r.Entities[0].ID, r.Warnings)
	}
}
