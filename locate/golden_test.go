package locate_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/internal/golden"
	"github.com/faultline/faultline/locate"
	"github.com/faultline/faultline/sic"
)

// A scenario is a small repository, a report about it, and any earlier issues.
type scenario func(t *testing.T) (dir, report string, issues []sic.Issue)

// TestGolden keeps each scenario's ranking and the value of every signal in
// testdata/golden. It also checks that each signal is not zero somewhere, so
// that none can be lost without a diff.
func TestGolden(t *testing.T) {
	nonZero := map[string]bool{}
	for name, build := range map[string]scenario{"python-trace": pythonTrace, "qt-label": qtLabel, "roles": fileRoles, "template": templateFixes} {
		dir, text, issues := build(t)
		q := locate.Query{K: -1}
		if issues != nil {
			q.Issues = get(sic.New(sic.Options{}))(t)
			get(q.Issues.Add(t.Context(), issues...))(t)
		}
		s, report := open(t, dir, locate.Options{}).Snapshot(), sic.ParseReport(text)
		result := get(s.Locate(t.Context(), report, q))(t)
		tables, blocks, err := s.SignalTables(t.Context(), report, q)
		check(t, err)

		var out strings.Builder
		var ids []string
		for i, f := range result.Files {
			fmt.Fprintf(&out, "%2d  %.3f  %s %v\n", i+1, f.Score, f.Path, f.Spans)
			writeEvidence(&out, f.Evidence)
		}
		writeSignals(&out, "file", tables, result.Paths(), nonZero)
		fmt.Fprintf(&out, "    %.3f  none of these\n", result.None)
		writeSignals(&out, "confidence", tables, result.Paths(), nonZero)
		for i, e := range result.Entities {
			fmt.Fprintf(&out, "%2d  %.3f  %s %v, focus %v\n", i+1, e.Score, e.ID, e.Span, e.Focus)
			writeEvidence(&out, e.Evidence)
			ids = append(ids, e.ID)
		}
		writeSignals(&out, "entity", tables, ids, nonZero)
		for i, block := range blocks {
			fmt.Fprintf(&out, "%2d  %s\n", i+1, block)
		}
		writeSignals(&out, "block", tables, blocks, nonZero)
		golden.Check(t, "golden/"+name+".txt", out.String())
	}
	for _, signal := range slices.Sorted(maps.Keys(nonZero)) {
		if !nonZero[signal] {
			t.Errorf("the %s is zero in every scenario: extend one so that it is not", signal)
		}
	}
}

func writeEvidence(out *strings.Builder, evidence []locate.Evidence) {
	for _, e := range evidence {
		fmt.Fprintf(out, "             %s: %s\n", e.Signal, e.Text)
	}
}

// writeSignals writes a line for each signal that is not zero throughout, with
// a column for each ranked place, and notes in nonZero which signals those are.
func writeSignals(out *strings.Builder, kind string, tables map[string]locate.SignalTable, ranked []string, nonZero map[string]bool) {
	table := tables[kind]
	ranked = ranked[:len(table.Rows)]
	fmt.Fprintf(out, "\n%-26s", kind+" signals, by rank")
	for i := range ranked {
		fmt.Fprintf(out, "%7d", i+1)
	}
	for i, signal := range table.Signals {
		values := ""
		for _, place := range ranked {
			values += fmt.Sprintf("%7.2f", table.Rows[place][i])
		}
		shown, key := strings.ContainsAny(values, "123456789"), kind+" signal "+signal
		if nonZero[key] = nonZero[key] || shown; shown {
			fmt.Fprintf(out, "\n%-26s%s", signal, values)
		}
	}
	out.WriteString("\n\n")
}

// pythonTrace has a history, earlier issues, and a report with every kind of mention.
func pythonTrace(t *testing.T) (dir, report string, issues []sic.Issue) {
	const cart = `from shop.billing.money import round_cents
from shop.basket import Basket

class Cart(Basket):
    # A cart holds the prices of an order.
    def __init__(self, prices):
        self.prices = prices

    def total(self):
        def _discounted(price):
            return price * self.discount
        if not self.prices:
            return 0
        return round_cents(sum(map(_discounted, self.prices)))

    def get_total_price(self):
        return self.total()
`
	const money = `def round_cents(amount):
    if amount < 0:
        raise ValueError("amount %s may not lie below zero" % amount)
    return int(amount * 100) / 100
`
	const test = "from shop.cart import Cart\n\ndef test_total_with_discount():\n    assert Cart([1]).total() == 1\n"
	h := gittest.New(t)
	h.Commit("Open the shop",
		gittest.File("shop/__init__.py", "from shop.cart import Cart\n"),
		gittest.File("shop/basket.py", "class Basket:\n    discount = 1\n"),
		gittest.File("shop/cart.py", cart), gittest.File("shop/billing/money.py", money),
		gittest.File("shop/billing/tax_rates.py", "def tax(total):\n    return total / 5\n"),
		gittest.File("tests/test_cart.py", test))
	h.Commit("Fix the total of a cart with a discount", gittest.File("shop/cart.py", cart+"\n"), gittest.File("tests/test_cart.py", test+"\n"))
	h.Commit("Round billing amounts down (#4711)", gittest.File("shop/billing/money.py", money+"\n"), gittest.File("shop/cart.py", cart))
	h.Commit("Tidy", gittest.File("shop/basket.py", "class Basket:\n    discount = 1.0\n    def clear(self): pass\n    limit = 20\n"))
	report = "Cart.total fails in billing when the total price has a discount\n" +
		"Since #4711, `shop.billing.money` rejects it. The `Cart` calls `round_cents`, see shop/cart.py:14, and the basket is left empty.\n\n" +
		"```\n# As in shop/basket.py, with no tax rates\nCart([5]).total()\n```\n\n" +
		"Traceback (most recent call last):\n" +
		"  File \"/srv/shop/cart.py\", line 14, in total\n" +
		"  File \"/srv/shop/billing/money.py\", line 3, in round_cents\n" +
		"ValueError: amount -3 may not lie below zero\n"
	return h.Dir, report, []sic.Issue{{ID: "SHOP-7", Title: "A discount makes the total negative", Files: []string{"shop/billing/money.py"}}}
}

// qtLabel has no history. Its report quotes what a user sees, and the QML leads to the C++.
func qtLabel(t *testing.T) (dir, report string, issues []sic.Issue) {
	return folder(t, map[string]string{
		"ui/Checkout.qml": `import Shop 1.0
Page {
    Wallet { id: wallet }
    Button {
        text: qsTr("Pay Later")
        onClicked: wallet.postpone()
    }
}
`,
		"src/wallet.h":   "class Wallet : public QObject {\n    Q_OBJECT\npublic:\n    Q_INVOKABLE void postpone();\n};\n",
		"src/wallet.cpp": "#include \"wallet.h\"\n\nvoid Wallet::postpone()\n{\n    pay(later);\n}\n",
		"src/main.cpp":   "#include \"wallet.h\"\n\nint main()\n{\n    qmlRegisterType<Wallet>(\"Shop\", 1, 0, \"Wallet\");\n}\n",
	}), "Pay Later does nothing at the checkout\nI press \"Pay Later\" and the page stays.", nil
}

// fileRoles has the same words in a file of each role.
func fileRoles(t *testing.T) (dir, report string, issues []sic.Issue) {
	const code = "func ExpireVoucher() {}\n"
	return folder(t, map[string]string{
		"voucher.go":        "package shop\n\n" + code,
		"voucher_test.go":   "package shop\n\nfunc TestExpireVoucher() {}\n",
		"docs/vouchers.md":  "A voucher expires after a year.\n",
		"examples/main.go":  "package main\n\n" + code,
		"vendor/gift/a.go":  "package gift\n\n" + code,
		"scripts/expire.go": "package main\n\n" + code,
	}), "Vouchers expire too soon", nil
}

// templateFixes has a history in which fixes change templates alone, and a function in two versions.
func templateFixes(t *testing.T) (dir, report string, issues []sic.Issue) {
	const page = "<h1>Invoice</h1>\n<p class=\"due_date_note\">{{ due }}</p>\n"
	h := gittest.New(t)
	h.Commit("Print invoices", gittest.File("templates/invoice.html", page), gittest.File("templates/footer.html", "<p>An invoice is due in a month.</p>\n"),
		gittest.File("invoice.py", "class Invoice:\n    def due(self):\n        return self.date + month\n\nclass Reminder:\n    def due(self):\n        return None\n"))
	h.Commit("Fix the heading", gittest.File("templates/invoice.html", page+"\n"))
	h.Commit("Fix the margin", gittest.File("templates/invoice.html", page))
	h.Commit("Fix the tax", gittest.File("tax.py", "rate = 20\n"))
	return h.Dir, "The invoice lacks its due date\nThe `due_date_note` is empty in my `webKit` browser. Is this the cause?\n\n    return self.date + month\n", nil
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for path, text := range files {
		check(t, gittest.File(path, text)(dir))
	}
	return dir
}
