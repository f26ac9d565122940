package testselect

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/internal/golden"
	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/szz/gitrepo"
)

var file = gittest.File

const (
	buggyCart = "class Cart:\n    def total(self, prices):\n        return sum(prices[1:])\n\n    def is_empty(self, prices):\n        return not prices\n"
	cartTests = "from shop.cart import Cart\n\n\ndef test_empty():\n    assert Cart().is_empty([])\n\n\ndef test_total_of_prices():\n    assert Cart().total([0, 2]) == 2\n"
)

var fixedCart = strings.Replace(buggyCart, "[1:]", "", 1)

// newShop makes a history in which checkout calls the cart, and the greeting has nothing to do with either.
func newShop(t *testing.T) *gittest.History {
	h := gittest.New(t)
	h.Commit("Add a greeting",
		file("shop/__init__.py", ""),
		file("shop/greeting.py", "def greet():\n    return 'hello'\n"),
		file("tests/helpers.py", "from shop.cart import Cart\n\n\ndef full_cart():\n    return Cart()\n"),
		file("tests/fixtures/test_cart.py", "def test_total():\n    pass\n"),
		file("tests/test_greeting.py", "from shop.greeting import greet\n\n\ndef test_greet():\n    assert greet()\n"))
	h.Commit("Add the cart, with a total of prices", file("shop/cart.py", buggyCart), file("tests/shop/test_cart.py", cartTests))
	h.Commit("Add checkout",
		file("shop/checkout.py", "from shop.cart import Cart\n\n\ndef pay(prices):\n    return Cart().total(prices)\n"),
		file("shop/checkout_test.py", "from shop.checkout import pay\n\n\ndef test_pay():\n    assert pay([]) == 0\n"))
	h.Commit("Round the bill", file("shop/cart.py", buggyCart+"\n\nDIGITS = 2\n"), file("tests/test_bill.py", "from helpers import full_cart\n\n\ndef test_bill():\n    assert full_cart()\n"))
	return h
}

func open(t *testing.T, h *gittest.History, spec gitrepo.ChangeSpec) (*locate.Locator, *gitrepo.Changeset) {
	t.Helper()
	locator, err := locate.Open(t.Context(), h.Dir, locate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { locator.Close() })
	repo, _ := locator.Snapshot().History()
	change, err := repo.ReadChangeset(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return locator, change
}

func forHead(t *testing.T, h *gittest.History, opts Options) *Result {
	t.Helper()
	locator, change := open(t, h, gitrepo.ChangeSpec{Rev: "HEAD"})
	result, err := ForChange(t.Context(), locator, change, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func ids(tests []Test) (ids []string) {
	for _, test := range tests {
		ids = append(ids, test.ID)
	}
	return ids
}

func TestGoldenSignalsAndRanks(t *testing.T) {
	h := newShop(t)
	h.Commit("Fix the total of prices", file("shop/cart.py", fixedCart+"\n\nDIGITS = 2\n"))
	locator, change := open(t, h, gitrepo.ChangeSpec{Rev: "HEAD"})
	s, err := searchForChange(t.Context(), locator, change)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	unused := map[string]bool{}
	show := func(kind, id string, names []string, row []float32) {
		fmt.Fprintln(&out, id)
		for i, value := range row {
			if _, seen := unused[kind+names[i]]; !seen || value != 0 {
				unused[kind+names[i]] = value == 0
			}
			if value != 0 {
				fmt.Fprintf(&out, "\t%s %.3f\n", names[i], value)
			}
		}
	}
	fileNames, _ := signalNames(fileSignals)
	functionNames, _ := signalNames(functionSignals)
	for _, c := range s.shortlist() {
		show("file ", c.Path, fileNames, c.row)
		_, rows := c.measureFunctions()
		for i, row := range rows {
			show("function ", c.tests.Cases[i].ID, functionNames, row)
		}
	}
	for _, test := range forHead(t, h, Options{}).Tests {
		fmt.Fprintf(&out, "%.3f %s\n", test.Score, test.Command)
		for _, e := range test.Evidence {
			fmt.Fprintf(&out, "\t%s\n", e.Text)
		}
	}
	golden.Check(t, "shop.golden", out.String())
	for name, isUnused := range unused {
		if isUnused {
			t.Errorf("the %s is zero throughout, so the golden file does not guard it", name)
		}
	}
}

func TestEachFormOfAChangeGetsTheSameTests(t *testing.T) {
	h := newShop(t)
	if err := file("shop/cart.py", fixedCart)(h.Dir); err != nil {
		t.Fatal(err)
	}
	patch := h.Git("diff") + "\n"
	var want string
	for _, spec := range []gitrepo.ChangeSpec{{Worktree: true}, {Patch: []byte(patch)}, {Rev: "HEAD"}} {
		if spec.Message = "Count the first price"; spec.Rev != "" {
			h.Commit(spec.Message)
		}
		locator, change := open(t, h, spec)
		result, err := ForChange(t.Context(), locator, change, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := ids(result.Tests)[:2]; !slices.Equal(got, []string{"tests/shop/test_cart.py", "tests/shop/test_cart.py:test_total_of_prices"}) {
			t.Errorf("%s: the first tests are %q", change.Form, got)
		}
		got, _ := json.Marshal(result.Tests)
		if want == "" {
			want = string(got)
		} else if string(got) != want {
			t.Errorf("%s: got %s, want %s", change.Form, got, want)
		}
	}
}

func TestEditedTestsComeFirst(t *testing.T) {
	h := newShop(t)
	h.Commit("Fix", file("shop/cart.py", fixedCart), file("tests/test_new.py", "def test_first_price():\n    pass\n"))
	want := []string{"tests/test_new.py", "tests/test_new.py:test_first_price", "tests/shop/test_cart.py"}
	if got := ids(forHead(t, h, Options{K: 1}).Tests)[:3]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAllGivesWhatCanReachTheChange(t *testing.T) {
	for name, test := range map[string]struct {
		edit gittest.Edit
		want string
	}{
		"through code and helpers": {file("shop/cart.py", fixedCart), "shop/checkout_test.py tests/shop/test_cart.py tests/test_bill.py"},
		"a deleted file":           {gittest.Remove("shop/greeting.py"), "tests/test_greeting.py"},
		"pytest's set-up":          {file("tests/shop/conftest.py", "SEED = 1\n"), "tests/shop/test_cart.py"},
		"a test that others use":   {file("tests/helpers.py", "def full_cart():\n    pass\n\n\ndef test_full():\n    pass\n"), "tests/helpers.py tests/helpers.py:test_full tests/test_bill.py"},
		"a manifest":               {file("shop/pyproject.toml", "[project]\n"), "shop/checkout_test.py"},
		"test data":                {file("shop/testdata/1.csv", "1\n"), "shop/checkout_test.py"},
		"a document":               {file("README.md", "A shop.\n"), ""},
	} {
		h := newShop(t)
		h.Commit("Change", test.edit)
		result := forHead(t, h, Options{All: true})
		if got := strings.Join(slices.Sorted(slices.Values(ids(result.Tests))), " "); got != test.want || got == "" && len(result.Warnings) == 0 {
			t.Errorf("%s: got %q and %q, want %q", name, got, result.Warnings, test.want)
		}
	}
}

func TestALanguageWithNoParser(t *testing.T) {
	const tax = "defmodule Tax do\n  def rate_for(country), do: %d\nend\n"
	h := gittest.New(t)
	h.Commit("Start", file("mix.exs", ""), file("lib/tax.ex", fmt.Sprintf(tax, 1)), file("lib/menu.ex", "defmodule Menu do\nend\n"),
		file("test/menu_test.exs", "defmodule MenuTest do\n  test \"opens\" do\n    Menu.open()\n  end\nend\n"),
		file("test/tax_test.exs", "defmodule TaxTest do\n  test \"has a rate\" do\n    Tax.rate_for(:fr)\n  end\nend\n"))
	h.Commit("Fix", file("lib/tax.ex", fmt.Sprintf(tax, 2)))
	if got := forHead(t, h, Options{}).Tests; got[0].Command != "mix test test/tax_test.exs" || got[1].Command != "mix test test/tax_test.exs:2" {
		t.Errorf("got %+v", got)
	}
	if got := ids(forHead(t, h, Options{All: true}).Tests); !slices.Equal(got, []string{"test/tax_test.exs"}) {
		t.Errorf("all that reach it are %q", got)
	}
}

func TestAChangeToTestsAloneStillRanksOthers(t *testing.T) {
	h := newShop(t)
	h.Commit("Test more", file("tests/shop/test_cart.py", cartTests+"\n\ndef test_more():\n    pass\n"))
	if got := ids(forHead(t, h, Options{}).Files()); len(got) != 4 || got[0] != "tests/shop/test_cart.py" {
		t.Errorf("got %q", got)
	}
}

func TestTestsThatNoEdgeLeadsFrom(t *testing.T) {
	for source, test := range map[string]string{"lib/Tax.pm": "t/tax.t", "src/tax.cr": "spec/tax_spec.cr", "R/tax.R": "tests/testthat/test-tax.R", "tax/init.go": "tax/rate_test.go"} {
		h := gittest.New(t)
		h.Commit("Start", file(source, "package tax\n"), file(test, "package p\n\nfunc TestRate() {}\n"), file("tests/test_menu.sh", "menu\n"))
		h.Commit("Fix", file(source, "package tax\n\nvar rate = 2\n"))
		if got := ids(forHead(t, h, Options{}).Files()); len(got) != 2 || got[0] != test {
			t.Errorf("%s: the ranking is %q", source, got)
		}
		if got := ids(forHead(t, h, Options{All: true}).Tests); !slices.Equal(got, []string{test}) {
			t.Errorf("%s: all that reach it are %q", source, got)
		}
	}
}

func TestForPlaces(t *testing.T) {
	locator, _ := open(t, newShop(t), gitrepo.ChangeSpec{})
	places, err := locator.Locate(t.Context(), sic.Issue{Title: "`greet` says hello twice"})
	if err != nil {
		t.Fatal(err)
	}
	result, err := ForPlaces(t.Context(), locator.Snapshot(), places, Options{})
	if err != nil || result.Tests[0].ID != "tests/test_greeting.py" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTheFirstCommandFailsOnABug(t *testing.T) {
	const sum = "package sum\n\nfunc Of(a, b int) int { return a %s b }\n"
	h := gittest.New(t)
	h.Commit("Start", file("it's here/go.mod", "module example.com/m\n"), file("it's here/sum/sum.go", fmt.Sprintf(sum, "+")),
		file("it's here/sum/sum_test.go", "//go:build slow && !windows\n\npackage sum\n\nimport \"testing\"\n\nfunc TestOf(t *testing.T) {\n\tif Of(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n"))
	h.Commit("Break it", file("it's here/sum/sum.go", fmt.Sprintf(sum, "-")))
	cmd := exec.Command("sh", "-c", forHead(t, h, Options{}).Tests[0].Command)
	cmd.Dir = h.Dir
	if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "--- FAIL: TestOf") {
		t.Errorf("%s printed %s", cmd, out)
	}
}

func TestFitLearnsFromAHistory(t *testing.T) {
	h := gittest.New(t)
	edit := func(name string, n int) []gittest.Edit {
		return []gittest.Edit{
			file(name+".py", fmt.Sprintf("def %s():\n    return %d\n", name, n)),
			file("test_"+name+".py", fmt.Sprintf("def test_other():\n    pass\n\n\ndef test_%s():\n    assert %s() == %d\n", name, name, n)),
		}
	}
	names := []string{"price", "stock", "rebate"}
	h.Commit("Start", slices.Concat(edit(names[0], 0), edit(names[1], 0), edit(names[2], 0))...)
	for i := range 30 {
		h.Commit("Fix a number", edit(names[i%3], i+1)...)
	}
	locator, _ := open(t, h, gitrepo.ChangeSpec{})
	lessons, err := Lessons(t.Context(), locator, "shop", 100)
	if err != nil || len(lessons) != 30 {
		t.Fatalf("got %d lessons, %v", len(lessons), err)
	}
	var stored [2][]byte
	for i := range stored {
		w, err := Fit(t.Context(), lessons)
		if err != nil {
			t.Fatal(err)
		}
		stored[i], _ = w.Bytes()
	}
	weights, err := ParseWeights(stored[0])
	if err != nil || !slices.Equal(stored[0], stored[1]) {
		t.Fatalf("two fits differ, or cannot be read: %v", err)
	}
	h.Commit("Fix", edit("stock", 99)[0])
	if got := ids(forHead(t, h, Options{Weights: weights}).Tests)[:2]; !slices.Equal(got, []string{"test_stock.py", "test_stock.py:test_stock"}) {
		t.Errorf("got %q", got)
	}
	if _, err := ParseWeights(append([]byte("\uFEFF"), stored[0]...)); err != nil {
		t.Errorf("with a byte-order mark: %v", err)
	}
	if _, err := ParseWeights([]byte(`{"format": 1}`)); err == nil {
		t.Error("another ranker's weights were taken")
	}
}

func TestWarningsThatAreLeftOutAreCounted(t *testing.T) {
	h := newShop(t)
	var minified []gittest.Edit
	for i := range 7 {
		minified = append(minified, file(fmt.Sprintf("web/page%d.js", i), strings.Repeat("f(1);", 5000)))
	}
	h.Commit("Add the pages", minified...)
	h.Commit("Count the first price", file("shop/cart.py", fixedCart))
	if got := forHead(t, h, Options{}).Warnings; len(got) != 5 || got[4] != "3 more files were skipped or not parsed" {
		t.Errorf("got %q", got)
	}
}
