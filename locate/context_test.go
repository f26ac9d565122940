package locate_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/udg"
)

// filler is n lines of code that share no word with any report.
func filler(n int, line string) string { return strings.Repeat(line+"\n", n) }

func TestInnermostFrameIsThePlaceGiven(t *testing.T) {
	python := "def pack(box):\n" + filler(200, "    box.n += 1") + "\ndef ship(box):\n    pack(box)\n\n" +
		"def explain():\n    return 'a KeyError means that the key is missing'\n"
	java := "package shop;\nclass Box {\n  void run() {}\n  void pack() {\n    start(new Runnable() { public void run() {\n" +
		filler(200, "      n += 1;") + "    }});\n  }\n}\n"
	traceback := func(line int) string {
		return fmt.Sprintf("A key is missing\nTraceback (most recent call last):\n  File \"/srv/shop/box.py\", line 204, in ship\n"+
			"  File \"/srv/shop/box.py\", line %d, in pack\n  File \"/usr/lib/python3/os.py\", line 7, in get\nKeyError", line)
	}
	for _, c := range []struct {
		name, path, text, report string
		line                     int
		first                    udg.Span
	}{
		{"python", "shop/box.py", python, traceback(150), 150, udg.Span{Start: 150, End: 150}},
		{"anonymous class", "shop/Box.java", java, "It crashes\njava.lang.Error\n\tat shop.Box$1.run(Box.java:120)", 120, udg.Span{Start: 120, End: 120}},
		{"constructor", "shop/Box.java", "package shop;\nclass Box {\n  void init() {}\n  Box() {\n    fail();\n  }\n}\n",
			"It crashes\njava.lang.Error\n\tat shop.Box.<init>(Box.java:5)", 5, udg.Span{Start: 5, End: 5}},
		{"link", "shop/box.py", python, "A key is missing, see https://forge.example/shop/box.py#L90", 90, udg.Span{Start: 90, End: 90}},
		// The trace is from another version, so its function is believed and not its line.
		{"line has moved", "shop/box.py", python, traceback(207), 0, udg.Span{Start: 1, End: 201}},
		{"line past the end", "shop/box.py", python, traceback(900), 0, udg.Span{Start: 1, End: 201}},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := inMemory(t, shop, map[string]string{c.path: c.text})
			r := ask(t, l, c.report)
			if f := r.Files[0]; f.Path != c.path || f.Line != c.line || f.Spans[0] != c.first {
				t.Fatalf("got %s, line %d, spans %v", f.Path, f.Line, f.Spans)
			}
			if c.line == 0 {
				return
			}
			if e := r.Entities[0]; e.Focus != c.first {
				t.Errorf("the first entity is %s, with the focus %v", e.ID, e.Focus)
			}
			for _, budget := range []int{30, 200, 4000} {
				if text := get(l.Snapshot().Context(r, locate.ContextOptions{Budget: budget}))(t); !strings.Contains(text, fmt.Sprintf("\n%d| ", c.line)) {
					t.Errorf("%d tokens lack the line:\n%s", budget, text)
				}
			}
		})
	}
}

func TestContextKeepsItsBudget(t *testing.T) {
	l := inMemory(t, shop, map[string]string{"shop/tax.py": "def total_tax(cart):\n" + filler(500, "    cart.add(rate)")})
	r := ask(t, l, "`Cart.total` is rounded wrongly in shop/tax.py:300")
	words := func(text string) int { return len(strings.Fields(text)) }
	for budget := 1; budget < 3000; budget += 1 + budget/4 {
		text := get(l.Snapshot().Context(r, locate.ContextOptions{Budget: budget, Count: words}))(t)
		if words(text) > budget || budget > 200 && !strings.Contains(text, "5|         return round_cents(") {
			t.Fatalf("a budget of %d gives %d words:\n%s", budget, words(text), text)
		}
	}
}

func TestExcerptsListTheLinesThatTheirTextsShow(t *testing.T) {
	l := inMemory(t, shop)
	r, numbered := ask(t, l, "The total of an empty cart is rounded below zero"), regexp.MustCompile(`(?m)^(\d+)\| `)
	for _, budget := range []int{20, 150, 300, 4000} {
		for _, e := range get(l.Snapshot().Excerpts(r, locate.ContextOptions{Budget: budget}))(t) {
			var shown, listed []string
			for _, m := range numbered.FindAllStringSubmatch(e.Text, -1) {
				shown = append(shown, m[1])
			}
			for _, span := range e.Spans {
				for n := span.Start; n <= span.End; n++ {
					listed = append(listed, strconv.Itoa(n))
				}
			}
			if !slices.Equal(shown, listed) || budget == 4000 && e.Path == "shop/cart.py" && shown == nil {
				t.Errorf("budget %d: the spans are %v, and the text is\n%s", budget, e.Spans, e.Text)
			}
		}
	}
}

func TestResultIsNotRenderedOnEditedFiles(t *testing.T) {
	h := shopHistory(t)
	l := open(t, h.Dir, locate.Options{})
	r := ask(t, l, "Receipts go to the wrong address")
	for _, c := range []struct {
		name string
		edit gittest.Edit
		want error
	}{
		{"another file is added", gittest.File("notes.txt", "Unrelated.\n"), nil},
		{"a ranked file is edited", gittest.File("shop/mail.py", "import os\n"+shop["shop/mail.py"]), locate.ErrStaleResult},
		{"it is removed", gittest.Remove("shop/mail.py"), locate.ErrStaleResult},
		{"it is restored", gittest.File("shop/mail.py", shop["shop/mail.py"]), nil},
	} {
		check(t, c.edit(h.Dir))
		check(t, l.Refresh(t.Context()))
		if _, err := l.Snapshot().Context(r, locate.ContextOptions{}); !errors.Is(err, c.want) {
			t.Errorf("after %s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestContextShowsLikelyStatementsUnderTheirFunction(t *testing.T) {
	text := "def settle(order):\n" + filler(150, "    order.n += 1") + "\n    fee = compute(\n        order.late_surcharge,\n        rate,\n    )\n\n" + filler(150, "    order.m += 1")
	l := inMemory(t, map[string]string{"bill.py": text})
	r := ask(t, l, "The late surcharge is added twice")
	small := get(l.Snapshot().Context(r, locate.ContextOptions{Budget: 200}))(t)
	for _, line := range []string{"\n1| def settle", "153|     fee = compute(", "156|     )"} {
		if !strings.Contains(small, line) {
			t.Errorf("the context lacks %q:\n%s", line, small)
		}
	}
	if large := get(l.Snapshot().Excerpts(r, locate.ContextOptions{Budget: 30000}))(t); large[0].Spans[0] != (udg.Span{Start: 1, End: 307}) {
		t.Errorf("a large budget shows only %v", large[0].Spans)
	}
}

func TestDefaultCountIsThreeBytesAToken(t *testing.T) {
	l := inMemory(t, shop, map[string]string{"shop/tax.py": "def total_tax(cart):\n" + filler(500, "    cart.add(rate)")})
	r := ask(t, l, "The total tax of a cart is wrong")
	for budget := 1; budget < 3000; budget += 1 + budget/4 {
		size := len(get(l.Snapshot().Context(r, locate.ContextOptions{Budget: budget}))(t))
		if size > 3*budget || budget > 500 && size < 3*budget*9/10 {
			t.Fatalf("a budget of %d gives %d bytes", budget, size)
		}
	}
}

func TestContextLeavesNoGapForABlankLine(t *testing.T) {
	l := inMemory(t, map[string]string{"cart.go": "package shop\n\nfunc total(cart Cart) int {\n\treturn sum(cart)\n}\n\nfunc empty(cart Cart) {\n\tclear(cart)\n}\n"})
	if got := get(l.Snapshot().Excerpts(ask(t, l, "An empty cart has a total"), locate.ContextOptions{}))(t)[0]; len(got.Spans) != 1 {
		t.Errorf("got\n%s", got.Text)
	}
}

func TestContextNamesTheFirstFilesBeforeItShowsCode(t *testing.T) {
	l := inMemory(t, shop, map[string]string{"shop/tax.py": "def total_tax(cart):\n" + filler(500, "    cart.add(total_tax)")})
	r := ask(t, l, "`total_tax` is wrong for the total of a cart, its receipt and its amount")
	text := get(l.Snapshot().Context(r, locate.ContextOptions{Budget: 500}))(t)
	for i, path := range r.Paths()[:4] {
		if !strings.Contains(text, fmt.Sprintf("## %d. %s\n", i+1, path)) {
			t.Errorf("%s is missing from\n%s", path, text)
		}
	}
}

func TestContextShowsNoStubAloneAndNoHalfSignature(t *testing.T) {
	text := "# frozen: true\n\ndef settle(\n    order,\n    rate,\n):\n" + filler(40, "    order.n += 1") +
		"    fee = late_surcharge(order)\n" + filler(40, "    order.m += 1") + "    def inner():\n" + filler(20, "        order.k += 1") + "    return\n"
	l := inMemory(t, map[string]string{"bill.py": text})
	r := ask(t, l, "The late surcharge is added twice")
	for budget := 150; budget < 1500; budget += 25 {
		for _, span := range get(l.Snapshot().Excerpts(r, locate.ContextOptions{Budget: budget}))(t)[0].Spans {
			if span.End < 6 || span.Start == 109 {
				t.Fatalf("a budget of %d shows lines %v alone", budget, span)
			}
		}
	}
}
