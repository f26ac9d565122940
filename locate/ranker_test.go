package locate_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/sic"
)

func TestClues(t *testing.T) {
	l := inMemory(t, shop, map[string]string{
		"ui/Basket.qml":   "Page {\n    Button { text: qsTr(\"Pay &Later\") }\n}\n",
		"ui/Help.qml":     "Page {\n    // To pay is covered later.\n    Label { text: qsTr(\"Welcome\") }\n}\n",
		"Makefile":        "install:\n\tcp -r shop $(PREFIX)/lib\n",
		"shop/install.py": "def install(folder): pass\n",
		"cafe.rb":         "def brew_espresso\nend\n",
	})
	for _, c := range []struct{ name, report, file, evidence, entity string }{
		{"words", "Items are reserved twice", "shop/stock.py", "reserved", "shop/stock.py:Shelf.reserve"},
		{"name", "`Cart.empty` keeps old things", "shop/cart.py", "Cart", "shop/cart.py:Cart.empty"},
		{"message", "Crash\nIt says: amount -3 may not lie below zero", "shop/money.py", "lie below", "shop/money.py:round_cents"},
		{"link", "Typo\nSee https://forge.example/shop/blob/main/shop/mail.py#L2", "shop/mail.py", "named in the report", "shop/mail.py:send_receipt"},
		{"trace", "It fails\nTraceback (most recent call last):\n  File \"/srv/app.py\", line 9, in main\n  File \"C:\\lib\\shop\\stock.py\", line 3, in reserve\nAttributeError",
			"shop/stock.py", "stack trace, at reserve", "shop/stock.py:Shelf.reserve"},
		{"visible text", `Nothing happens when I press "Pay Later"`, "ui/Basket.qml", "Pay Later", ""},
		{"build file", "The Makefile installs into the wrong PREFIX", "Makefile", "PREFIX", ""},
		{"no parser", "Espresso is brewed cold", "cafe.rb", "Espresso", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := ask(t, l, c.report)
			wantFirst(t, r, c.file, c.evidence)
			if c.entity != "" && r.Entities[0].ID != c.entity {
				t.Errorf("the first entity is %s, want %s", r.Entities[0].ID, c.entity)
			}
		})
	}
}

func TestNameThatIsNotUTF8SurvivesJSON(t *testing.T) {
	h := gittest.New(t)
	h.Commit("open", gittest.File("caf\xe9.py", "def brew(): pass\n"))
	for _, rev := range []string{"", "HEAD"} {
		got := asJSON(t, ask(t, open(t, h.Dir, locate.Options{Rev: rev}), "brew"))
		if !strings.Contains(got, `"path":"caf\udce9.py"`) || !strings.Contains(got, `"id":"caf\udce9.py:brew"`) {
			t.Errorf("got %s", got)
		}
	}
}

func TestNamingATypeIsNotNamingItsConstructor(t *testing.T) {
	l := inMemory(t, map[string]string{"Block.java": "class Block {\n  Block(int n) {\n    size = n;\n  }\n  static Block of(int n) {\n    return make(1 / n);\n  }\n}\n"})
	if first := ask(t, l, "Block.of(...) divides by zero").Entities[0].ID; first != "Block.java:Block.of" {
		t.Errorf("the first entity is %s", first)
	}
}

func TestFunctionOfAComponentRanksAsAMethod(t *testing.T) {
	l := inMemory(t, map[string]string{"Basket.qml": "Page {\n  Label { text: title }\n  function clearVoucher() {\n    voucher.code = null\n  }\n}\n"})
	if first := ask(t, l, "Clearing a voucher keeps its code").Entities[0].ID; first != "Basket.qml:Basket.clearVoucher" {
		t.Errorf("the first entity is %s", first)
	}
}

func TestTemplateCountsForNothing(t *testing.T) {
	const line = "Please send the receipt and address of your order"
	l := inMemory(t, shop, map[string]string{".github/ISSUE_TEMPLATE/bug.md": line + "\n"})
	if got, want := asJSON(t, ask(t, l, "Wrong total\n"+line+"\n<!-- shelf -->")), asJSON(t, ask(t, l, "Wrong total")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGraphLeadsToWhatTheMatchCalls(t *testing.T) {
	s, report := inMemory(t, shop).Snapshot(), sic.Issue{Title: "The total of a cart is a little low"}
	with := get(s.Locate(t.Context(), report, locate.Query{}))(t)
	without := get(s.Locate(t.Context(), report, locate.Query{Strategy: locate.Ranker{Without: []locate.Source{locate.SourceGraph}}}))(t)
	if !slices.Contains(with.Paths(), "shop/money.py") || slices.Contains(without.Paths(), "shop/money.py") {
		t.Errorf("with the graph %v, without it %v", with.Paths(), without.Paths())
	}
}

func TestHistoryFollowsRenames(t *testing.T) {
	h := shopHistory(t)
	text := shop["shop/stock.py"] + "limit = 3\n"
	fix := h.Commit("Fix overselling at midnight", gittest.File("shop/stock.py", text))
	h.Commit("Tidy", gittest.Remove("shop/stock.py"), gittest.File("shop/depot.py", text))
	wantFirst(t, ask(t, open(t, h.Dir, locate.Options{}), "We oversell again at midnight"), "shop/depot.py", fix[:12])
}

func TestSimilarIssuesRaiseButNeverHide(t *testing.T) {
	issues := get(sic.New(sic.Options{}))(t)
	get(issues.Add(t.Context(), sic.Issue{ID: "SHOP-7", Title: "Customers complain at midnight", Files: []string{"shop/stock.py"}}))(t)
	s := inMemory(t, shop).Snapshot()
	find := func(title string) *locate.Result {
		return get(s.Locate(t.Context(), sic.Issue{Title: title}, locate.Query{Issues: issues}))(t)
	}
	wantFirst(t, find("Customers complain again"), "shop/stock.py", "")
	wantFirst(t, find("Customers complain that send_receipt in mail.py has the wrong address"), "shop/mail.py", "")
}

// A thesaurus embeds texts by whether they have any of its words.
type thesaurus []string

func (words thesaurus) EmbedQuery(_ context.Context, text string) ([]float32, error) {
	if len(words) == 0 {
		return nil, errOffline
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
		return []float32{1, 0}, nil
	}
	return []float32{0, 1}, nil
}

func (words thesaurus) EmbedDocuments(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	vectors = make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i], err = words.EmbedQuery(ctx, text)
	}
	return vectors, err
}

var errOffline = errors.New("offline")

func TestEmbedderBreaksATie(t *testing.T) {
	s := inMemory(t, map[string]string{"a.py": "def paint(wall): pass\n", "b.py": "def paint(auto): pass\n"}).Snapshot()
	report := sic.Issue{Title: "Cannot paint a vehicle"}
	r := get(s.Locate(t.Context(), report, locate.Query{Strategy: locate.Ranker{Embedder: thesaurus{"vehicle", "auto"}}}))(t)
	if wantFirst(t, r, "b.py", "in meaning"); r.Cost.Embedded != 3 {
		t.Errorf("%d texts embedded, want 3", r.Cost.Embedded)
	}
	if _, err := s.Locate(t.Context(), report, locate.Query{Strategy: locate.Ranker{Embedder: thesaurus{}}}); !errors.Is(err, errOffline) {
		t.Errorf("a failing embedder gives %v", err)
	}
}

func TestKOnlyCutsTheRanking(t *testing.T) {
	w, files := writer{rand.New(rand.NewPCG(3, 3))}, map[string]string{}
	for i := range 300 {
		files[fmt.Sprintf("shop/m%d.py", i)] = w.program()
	}
	s, report := inMemory(t, files).Snapshot(), sic.Issue{Title: w.sentence()}
	few, many := get(s.Locate(t.Context(), report, locate.Query{K: 3}))(t), get(s.Locate(t.Context(), report, locate.Query{K: -1}))(t)
	if len(many.Files) < 250 || !slices.Equal(few.Paths(), many.Paths()[:3]) || few.Files[0].Score != many.Files[0].Score {
		t.Errorf("3 places are %v, and the first of %d are %v", few.Paths(), len(many.Files), many.Paths()[:3])
	}
	if !slices.IsSortedFunc(many.Files, func(a, b locate.File) int { return cmp.Compare(b.Score, a.Score) }) {
		t.Error("the scores do not fall")
	}
}

func TestFitLearnsATeamsHabit(t *testing.T) {
	// In this team the fix always lands in a script.
	s := inMemory(t, map[string]string{"a.py": "def paint(wall): pass\n", "scripts/b.py": "def scrub(wall): pass\n"}).Snapshot()
	report := sic.Issue{Title: "Cannot paint the wall", Files: []string{"scripts/b.py"}}
	lesson := get(s.Lesson(t.Context(), report, nil, locate.Query{}))(t)
	if _, _, err := locate.Fit(t.Context(), []*locate.Lesson{lesson}); !errors.Is(err, locate.ErrFewLessons) {
		t.Errorf("one lesson gives %v", err)
	}
	fitted, warnings, err := locate.Fit(t.Context(), slices.Repeat([]*locate.Lesson{lesson}, 60))
	if check(t, err); len(warnings) != 1 {
		t.Errorf("warnings %v, want one about the models that had no cases", warnings)
	}
	stored := get(fitted.Bytes())(t)
	r := get(s.Locate(t.Context(), report, locate.Query{Strategy: locate.Ranker{Weights: get(locate.ParseWeights(stored))(t)}}))(t)
	if r.Files[0].Path != "scripts/b.py" {
		t.Errorf("got %v, want the script first", r.Paths())
	}
	if _, err := locate.ParseWeights(stored[:len(stored)/2]); err == nil {
		t.Error("half a file of weights was read")
	}
}

func FuzzReport(f *testing.F) {
	f.Add("Cart.total fails\n  File \"shop/cart.py\", line 5, in total\n#1 0x1 in Cart::total () at cart.cpp:3\nFile > Open \"a b\"")
	files := fstest.MapFS{}
	for path, text := range shop {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	l := get(locate.New(f.Context(), files, nil, locate.Options{}))(f)
	defer l.Close()
	f.Fuzz(func(t *testing.T, report string) {
		if r, err := l.Locate(t.Context(), sic.ParseReport(report)); !errors.Is(err, locate.ErrEmptyReport) {
			asJSON(t, get(r, err)(t)) // That fails on a score that is no number.
		}
	})
}

func TestWeightsOfTheFirstFormat(t *testing.T) {
	// The sample prefers the file that matches least.
	weights := get(locate.ParseWeights(get(os.ReadFile("testdata/weights-v1.json"))(t)))(t)
	s := inMemory(t, map[string]string{"a.py": "def paint(wall): pass\n", "b.py": "def scrub(wall): pass\n"}).Snapshot()
	r := get(s.Locate(t.Context(), sic.Issue{Title: "paint the wall"}, locate.Query{Strategy: locate.Ranker{Weights: weights}}))(t)
	if r.Files[0].Path != "b.py" {
		t.Errorf("got %v, want b.py first", r.Paths())
	}
}

func TestCitedCommitLeadsToItsFiles(t *testing.T) {
	h := shopHistory(t)
	cited := h.Commit("Tune it (#4711)", gittest.File("shop/stock.py", shop["shop/stock.py"]+"limit = 3\n"))
	h.Commit("Tune more", gittest.File("shop/mail.py", shop["shop/mail.py"]+"limit = 3\n"))
	l := open(t, h.Dir, locate.Options{})
	for _, citation := range []string{cited[:8], "#4711"} {
		wantFirst(t, ask(t, l, "The limit is wrong since "+citation), "shop/stock.py", "cites: "+cited[:12])
	}
}

func TestSpansLeaveOutLicenceAndImports(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.go", "// Copyright Voucher Inc.\n\n// Package voucher.\npackage voucher\n\nimport (\n\t\"voucher/expiry\"\n)\n\n// Check a voucher.\nvar check = 1\n", "[10-11]"},
		{"a.py", "# Voucher licence\n\"\"\"Vouchers.\"\"\"\nfrom voucher import (\n  expiry,\n)\n\ndef f():\n  return voucher\n", "[7-8]"},
		{"a.h", "/*\n * Copyright: voucher expiry\n */\n#ifndef A\n#define A\n#include <voucher.h>\nint unrelated;\n#endif\n", "[6]"},
		{"a.rs", "// Voucher expiry license\n\nfn unrelated() {}\n", "[]"},
		{"a.js", "// Checks a voucher's license.\nconst f = 1\n", "[1-2]"},
		{"a.md", "Copyright of a voucher\n\nimport it\n", "[1-3]"},
	} {
		got := ask(t, inMemory(t, map[string]string{c.path: c.text}), "Voucher expiry").Files[0].Spans
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: the spans are %v, want %s", c.path, got, c.want)
		}
	}
}

func TestFileThatTheParserGivesUpOnIsNamed(t *testing.T) {
	r := ask(t, inMemory(t, map[string]string{"a.js": "total = " + strings.Repeat("1 +\n", 20_100) + "1"}), "total")
	if len(r.Files) != 1 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "a.js: not read closely: syntax nests") {
		t.Errorf("got %v, with the warnings %q", r.Paths(), r.Warnings)
	}
}

func TestLessonsAreGatheredFromNoWeights(t *testing.T) {
	s := inMemory(t, shop).Snapshot()
	report := sic.Issue{Title: "The total of a cart is wrong", Files: []string{"shop/cart.py"}}
	var ranked []bool // Whether each pass's weights can rank files at all.
	get(locate.GatherLessons(t.Context(), func(strategy locate.Ranker, _ bool) ([]*locate.Lesson, error) {
		q := locate.Query{Strategy: strategy}
		ranked = append(ranked, len(get(s.Locate(t.Context(), report, q))(t).Files) > 0)
		lesson, err := s.Lesson(t.Context(), report, nil, q)
		return []*locate.Lesson{lesson}, err
	}))(t)
	if want := []bool{false, false, true, true}; !slices.Equal(ranked, want) {
		t.Errorf("the passes could rank files: %v, want %v", ranked, want)
	}
}

func TestPathIsAppliedBeforeK(t *testing.T) {
	s, report := inMemory(t, shop).Snapshot(), sic.Issue{Title: "The total of a cart is not rounded"}
	for _, strategy := range []locate.Strategy{locate.Ranker{}, locate.BM25{}} {
		r := get(s.Locate(t.Context(), report, locate.Query{Strategy: strategy, K: 1, Path: "shop/money.py"}))(t)
		if !slices.Equal(r.Paths(), []string{"shop/money.py"}) {
			t.Errorf("%s gives %v", strategy.Name(), r.Paths())
		}
	}
}
