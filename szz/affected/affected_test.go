package affected_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/szz/affected"
	"github.com/faultline/faultline/szz/gitrepo"
)

// The program has twin functions. The culprit breaks total, and the fix mends it.
const (
	sound = "    return sum(prices)\n"
	buggy = "    return sum(prices[2:]) * order.rate\n"
	fixed = "    if not order.items:\n        raise EmptyOrder(order.id)\n    return sum(prices[1:]) * order.rate\n"
)

func function(name, body string) string {
	return "def " + name + "(order):\n    log.debug('" + name + "')\n    check(order)\n    prices = [item.price for item in order.items]\n" + body + "\n\n"
}

func program(total, refund string) string {
	return "import log\n\n\n" + function("total", total) + "def check(order):\n    assert order.id\n    assert order.customer\n\n\n" + function("refund", refund)
}

func cart(total string) gittest.Edit { return gittest.File("cart.py", program(total, buggy)) }

// A story is a history with a culprit and its fix on main.
type story struct {
	*gittest.History
	t               *testing.T
	start, bug, fix string
	want            map[string]string
}

func newStory(t *testing.T) *story {
	s := &story{History: gittest.New(t), t: t, want: map[string]string{}}
	s.start = s.Commit("Add the cart", cart(sound))
	s.bug = s.Commit("Skip the header row", cart(buggy))
	s.Commit("Add a readme", gittest.File("README.md", "A cart.\n"))
	s.fix = s.Commit("Count the first item too", cart(fixed), gittest.File("test_cart.py", "assert total(order) == 3\n"), gittest.File("NEWS.md", "Fixed.\n"))
	return s
}

func (s *story) branch(name, from string) { s.Git("checkout", "-qb", name, from) }

func (s *story) run(args ...string) string {
	s.Git(args...)
	s.Clock = s.Clock.Add(s.Step)
	return s.Git("rev-parse", "HEAD")
}

// expect notes the verdict on the branch that is checked out.
func (s *story) expect(state affected.State, fixedBy string) {
	s.want[s.Git("branch", "--show-current")] = fmt.Sprintf("%s %s", state, fixedBy)
}

func (s *story) check(spec gitrepo.ChangeSpec, opts affected.Options) *affected.Result {
	s.t.Helper()
	repo, err := gitrepo.Open(s.Dir)
	if err != nil {
		s.t.Fatal(err)
	}
	defer repo.Close()
	fix, err := repo.ReadChangeset(s.t.Context(), spec)
	if err != nil {
		s.t.Fatal(err)
	}
	result, err := affected.Find(s.t.Context(), repo, fix, opts)
	if err != nil {
		s.t.Fatal(err)
	}
	checked := 0
	for _, ref := range result.Refs {
		want, ok := s.want[ref.Name]
		if got := fmt.Sprintf("%s %s", ref.State, ref.FixedBy); ok && got != want || len(ref.Evidence) == 0 {
			s.t.Errorf("blind %t: %s\n got %s\nwant %s", opts.Blind, ref, got, want)
		}
		if ok {
			checked++
		}
	}
	if checked != len(s.want) {
		s.t.Errorf("%d of %d refs have a verdict", checked, len(s.want))
	}
	return result
}

func TestVerdicts(t *testing.T) {
	s := newStory(t)
	s.expect(affected.Fixed, s.fix)
	s.branch("old", s.start)
	s.expect(affected.Unaffected, "")
	s.branch("owed", s.bug)
	s.Commit("Work on other things", gittest.File("cart.py", "# A cart.\n"+program(buggy, sound)))
	s.expect(affected.Affected, "")

	s.branch("picked", s.bug)
	picked := s.run("cherry-pick", "-x", s.fix)
	s.expect(affected.Fixed, picked)
	s.branch("fix-reverted", "picked")
	s.run("revert", "--no-edit", picked)
	s.expect(affected.Affected, picked)
	s.branch("fix-applied-again", "fix-reverted")
	s.expect(affected.Fixed, s.run("revert", "--no-edit", "HEAD"))
	s.branch("adapted", s.bug)
	s.expect(affected.Fixed, s.Commit("[1.x] Count the first item too (#12)", cart("    return sum(prices[1:]) * order.rate if order.items else 0\n")))
	adapted := s.Git("rev-parse", "HEAD")
	s.branch("adapted-reverted", adapted)
	s.run("revert", "--no-edit", adapted)
	s.expect(affected.Affected, adapted)
	s.branch("adapted-again", "adapted-reverted")
	s.expect(affected.Fixed, s.run("revert", "--no-edit", "HEAD"))
	s.branch("reworded", s.bug)
	s.expect(affected.Fixed, s.Commit("Security update", cart(strings.ReplaceAll(fixed, "    ", "\t")), gittest.File("setup.py", "version = 2\n")))
	s.branch("split", s.bug)
	s.Commit("Refuse empty orders", cart("    if not order.items:\n        raise EmptyOrder(order.id)\n"+buggy))
	s.expect(affected.Fixed, s.Commit("Off by one", cart(fixed)))
	s.branch("renamed", s.bug)
	s.Commit("Rename", gittest.Remove("cart.py"), gittest.File("shop/basket.py", program(buggy, buggy)))
	s.expect(affected.Affected, "")
	s.branch("renamed-and-fixed", "renamed")
	s.expect(affected.Fixed, s.Commit("Mend the basket", gittest.File("shop/basket.py", program(fixed, buggy))))
	s.branch("twin", s.bug)
	s.Commit("Count the first item too", gittest.File("cart.py", program(buggy, fixed)))
	s.expect(affected.Affected, "")
	s.branch("same-subject", s.bug)
	s.Commit("Count the first item too", gittest.File("stock.py", "first = 0\n"))
	s.expect(affected.Affected, "")
	s.branch("merged-without-it", s.bug)
	s.run("merge", "-q", "--no-ff", "-s", "ours", "-m", "Merge main", "main")
	s.expect(affected.Affected, s.fix)

	s.branch("culprit-picked", s.start)
	s.Commit("Start 0.x", gittest.File("VERSION", "0\n"))
	s.run("cherry-pick", s.bug)
	s.expect(affected.Affected, "")
	s.branch("culprit-reverted", s.bug)
	s.run("revert", "--no-edit", s.bug)
	s.expect(affected.Unaffected, "")
	withoutTotal := gittest.File("cart.py", strings.Replace(program(buggy, buggy), function("total", buggy), "", 1))
	s.branch("function-removed", s.bug)
	s.Commit("Drop totals", withoutTotal)
	s.expect(affected.Unaffected, "")
	s.branch("file-removed", s.bug)
	s.Commit("Drop the cart", gittest.Remove("cart.py"))
	s.expect(affected.Unaffected, "")
	s.branch("function-moved", s.bug)
	s.Commit("Split the cart", withoutTotal, gittest.File("totals.py", function("total", buggy)))
	s.expect(affected.Affected, "")
	s.branch("rewritten", s.bug)
	s.Commit("Ask the ledger", cart("    yield from ledger.balance_of(customer)\n"))
	s.expect(affected.Unknown, "")
	s.branch("only-the-test", s.bug)
	s.Commit("Show the bug\n\nWe still have to backport "+s.fix, gittest.File("test_cart.py", "assert total(order) == 3\n"))
	s.expect(affected.Affected, "")
	s.Git("checkout", "-q", "--orphan", "imported")
	s.Commit("Import 1.1", cart(buggy))
	s.expect(affected.Affected, "")
	s.Git("checkout", "-q", "--orphan", "imported-earlier")
	s.Commit("Import 1.0", gittest.File("cart.py", program(sound, sound)))
	s.expect(affected.Unaffected, "")
	s.Git("checkout", "-q", "--orphan", "pages")
	s.Commit("Add a site", gittest.Remove("cart.py"), gittest.File("index.html", "hello\n"))
	s.expect(affected.Unaffected, "")

	for _, blind := range []bool{false, true} {
		s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{Culprit: s.bug, Blind: blind})
	}
	s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{})
	// From a backport, or from a patch, the original is one more copy.
	s.check(gitrepo.ChangeSpec{Rev: picked}, affected.Options{Culprit: s.bug})
	s.check(gitrepo.ChangeSpec{Rev: s.bug, Patch: []byte(s.Git("format-patch", "--stdout", "-1", s.fix))}, affected.Options{Culprit: s.bug})
}

func TestANoteFindsACopyThatSharesNoCode(t *testing.T) {
	s := newStory(t)
	s.branch("stable", s.bug)
	backport := s.Commit("Guard totals\n\nBackport of "+s.fix[:10]+" from main.", gittest.File("guard.py", "patch_totals()\n"))
	s.expect(affected.Fixed, backport)
	s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{Culprit: s.bug})
	s.expect(affected.Affected, "")
	s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{Culprit: s.bug, Blind: true})
	s.run("revert", "--no-edit", backport)
	s.expect(affected.Affected, backport)
	s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{Culprit: s.bug})
}

func TestABackportOfOnlySomeFiles(t *testing.T) {
	s := newStory(t)
	const subject = "Count the first item everywhere"
	bill := func(total string) gittest.Edit { return gittest.File("bill.py", function("bill", total)) }
	mended := bill(strings.Replace(buggy, "2:", "1:", 1))
	s.branch("topic", s.bug)
	base := s.Commit("Add the bill", bill(buggy))
	fix := s.Commit(subject, cart(fixed), mended, gittest.File("test_bill.py", "assert bill(order) == 3\n"))
	s.expect(affected.Fixed, fix)
	s.branch("without-the-test", base)
	s.expect(affected.Fixed, s.Commit(subject, cart(fixed), mended))
	s.branch("part", base)
	part := s.Commit(subject, cart(fixed))
	s.expect(affected.Unknown, part)
	s.branch("completed", part)
	s.Commit("Mend the bill too", mended)
	s.expect(affected.Fixed, part)
	s.branch("noted-part", base)
	s.expect(affected.Unknown, s.Commit(subject+"\n\n(cherry picked from commit "+fix+")", cart(fixed)))
	s.branch("no-bill", s.bug)
	s.expect(affected.Fixed, s.Commit(subject, cart(fixed)))
	s.branch("another-bill", s.bug)
	s.Commit("Add a simple bill", bill(sound))
	s.expect(affected.Fixed, s.Commit(subject, cart(fixed)))
	for _, blind := range []bool{false, true} {
		for _, ref := range s.check(gitrepo.ChangeSpec{Rev: fix}, affected.Options{Culprit: s.bug, Blind: blind}).Refs {
			if ref.Name == "part" && !strings.Contains(ref.String(), "the part of the fix that is in bill.py") {
				t.Errorf("got %s", ref)
			}
		}
	}
}

func TestImportedReleases(t *testing.T) {
	s := newStory(t)
	imported := func(name, total string) string {
		s.Git("checkout", "-q", "--orphan", name)
		return s.Commit("Import "+name, cart(total))
	}
	s.Git("checkout", "-q", "--orphan", "1.0")
	s.Commit("Import 1.0", gittest.File("cart.py", program(sound, sound)))
	s.expect(affected.Unaffected, "")
	release := imported("1.2", fixed)
	s.Commit("Package it", gittest.File("setup.py", "version = 2\n"))
	s.expect(affected.Fixed, release)
	imported("1.2-patched", "    if not order.items:\n        raise EmptyOrder(order.id)\n    return ledger.total(order)\n")
	s.expect(affected.Unknown, "")
	s.branch("vendor", s.start)
	s.expect(affected.Fixed, s.Commit("Import 1.2", cart(fixed)))
	s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{Culprit: s.bug})
	s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{})

	// A fix that only restores older code does not show in a release.
	s.branch("reverted", s.bug)
	s.want = map[string]string{"1.0": "unaffected "}
	s.check(gitrepo.ChangeSpec{Rev: s.run("revert", "--no-edit", s.bug)}, affected.Options{Culprit: s.bug})
}

func TestAnImportWithOnlyTheFaultyPartOfTheCulprit(t *testing.T) {
	s := newStory(t)
	s.branch("topic", s.start)
	bug := s.Commit("Add taxes", gittest.File("cart.py", program(buggy, buggy)+"def tax(country, day):\n    return RATES[country].on(day) or DEFAULT_RATE\n"))
	s.Commit("Drop taxes", cart(buggy))
	fix := s.Commit("Mend the total", cart(fixed))
	s.Git("checkout", "-q", "--orphan", "imported")
	s.Commit("Import 1.1", cart(buggy))
	s.expect(affected.Unknown, "")
	s.check(gitrepo.ChangeSpec{Rev: fix}, affected.Options{Culprit: bug})
}

func TestAFixThatLandsASecondTime(t *testing.T) {
	s := newStory(t)
	s.branch("owed", s.bug)
	s.expect(affected.Affected, "")
	s.branch("first-try", s.fix)
	s.expect(affected.Fixed, s.fix)
	s.branch("reverted", s.fix)
	s.run("revert", "--no-edit", s.fix)
	s.expect(affected.Affected, s.fix)
	s.branch("again", "reverted")
	again := s.Commit("Mend the total for good", cart(fixed))
	s.expect(affected.Fixed, again)
	for _, opts := range []affected.Options{{}, {Blind: true}, {Culprit: s.bug}} {
		if got := s.check(gitrepo.ChangeSpec{Rev: again}, opts).Culprit.String(); got != s.bug {
			t.Errorf("%+v: the culprit is %s, want %s", opts, got, s.bug)
		}
	}
}

func TestAShortFixBetweenOtherLines(t *testing.T) {
	s := newStory(t)
	s.branch("topic", s.bug)
	fix := s.Commit("Release the lock", cart("    unlock()\n"+buggy))
	s.branch("stable", s.bug)
	s.Commit("Round prices", cart("    prices = rounded(prices, 2)\n"+buggy))
	s.expect(affected.Fixed, s.Commit("Mend a hang", cart("    prices = rounded(prices, 2)\n    unlock()\n"+buggy)))
	s.check(gitrepo.ChangeSpec{Rev: fix}, affected.Options{Culprit: s.bug})
}

func TestAFixThatRevertsTheCulprit(t *testing.T) {
	s := newStory(t)
	s.branch("old", s.start)
	s.expect(affected.Unaffected, "")
	s.branch("owed", s.bug)
	s.expect(affected.Affected, "")
	s.branch("reverted", s.bug)
	revert := s.run("revert", "--no-edit", s.bug)
	s.expect(affected.Fixed, revert)
	s.check(gitrepo.ChangeSpec{Rev: revert}, affected.Options{})
}

func TestAFixOfSeveralCommits(t *testing.T) {
	s := newStory(t)
	s.branch("topic", s.bug)
	first := s.Commit("Mend the total", cart(fixed))
	second := s.Commit("Load the rate", gittest.File("cart.py", strings.Replace(program(fixed, buggy), "import log", "import log, rates", 1)))
	s.expect(affected.Fixed, second)
	s.branch("half", s.fix+"~")
	s.run("cherry-pick", "-x", first)
	s.expect(affected.Unknown, "")
	s.branch("whole", "half")
	s.expect(affected.Fixed, s.run("cherry-pick", "-x", second))
	s.branch("squashed", s.fix+"~")
	s.Git("merge", "-q", "--squash", "topic")
	s.expect(affected.Fixed, s.Commit("Backport the topic"))
	s.check(gitrepo.ChangeSpec{Rev: s.bug + "..topic"}, affected.Options{Culprit: s.bug})
}

func TestAnUncertainCulpritMakesAnUncertainVerdict(t *testing.T) {
	s := newStory(t)
	s.branch("before-both", s.start)
	s.expect(affected.Unaffected, "")
	s.branch("between", s.bug)
	s.expect(affected.Unknown, "")
	s.branch("after-both", s.bug)
	other := s.Commit("Check less", gittest.File("cart.py", strings.Replace(program(buggy, buggy), "assert order.id", "pass", 1)))
	s.expect(affected.Affected, "")
	s.branch("topic", other)
	fix := s.Commit("Mend the cart\n\nFixes: "+s.bug+"\nFixes: "+other, cart(fixed))
	delete(s.want, "main")
	if result := s.check(gitrepo.ChangeSpec{Rev: fix}, affected.Options{}); !strings.Contains(fmt.Sprint(result.Warnings), "uncertain") {
		t.Errorf("warnings: %q", result.Warnings)
	}
}

func TestAShallowCloneClearsNoBranch(t *testing.T) {
	s := newStory(t)
	s.branch("stable", s.bug)
	s.Commit("One")
	s.Commit("Two")
	clone := t.TempDir()
	s.Git("clone", "-q", "--depth=2", "--no-single-branch", "file://"+s.Dir, clone)
	s.Dir, s.want = clone, map[string]string{"origin/stable": "unknown ", "origin/main": "fixed " + s.fix}
	if result := s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{}); !strings.Contains(fmt.Sprint(result.Warnings), "shallow") {
		t.Errorf("warnings: %q", result.Warnings)
	}
}

func TestRangesAndOSV(t *testing.T) {
	s := newStory(t)
	s.branch("1.x", s.bug)
	picked := s.run("cherry-pick", "-x", s.fix)
	for tag, commit := range map[string]string{
		"v1.8": s.start, "v1.9": s.bug, "v1.10": s.bug, "v1.11": picked, "v2.0-rc1": s.bug, "v2.0": s.fix + "~", "v2.1": s.fix, "sdk/v0.1": s.bug, "nightly": s.bug,
	} {
		s.Git("tag", "-a", "-m", tag, tag, commit)
	}
	result := s.check(gitrepo.ChangeSpec{Rev: s.fix}, affected.Options{Culprit: s.bug})
	if got, want := fmt.Sprintf("%q", result.Ranges), `["1.9 to 1.10; fixed in 1.11" "2.0; fixed in 2.1" "sdk 0.1; no later release"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	const want = `[{"type":"ECOSYSTEM","events":[{"introduced":"1.9"},{"fixed":"1.11"},{"introduced":"2.0-rc1"},{"fixed":"2.1"}]},` +
		`{"type":"ECOSYSTEM","events":[{"introduced":"0.1"}],"database_specific":{"product":"sdk"}}]`
	if got, _ := json.Marshal(result.OSV()); string(got) != want {
		t.Errorf("got %s", got)
	}
}
