package locate_test

import (
	"math"
	"slices"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/locate"
)

func TestRareNameFindsItsFileOfAnyKind(t *testing.T) {
	l := inMemory(t, shop, map[string]string{
		"deploy/limits.yaml": "cart:\n  max_open_carts: 10\n",
		"CHANGES.md":         "Added max_open_carts for the cart.\n",
		"web/site.css":       ".cart-total--empty { width: 10px }\n",
		"macros/cents.sql":   "{% macro cents_to_euros(amount) %}\n  {{ amount }} / 10\n{% endmacro %}\n",
	})
	wantFirst(t, ask(t, l, "A cart cannot be opened\nIt seems that `max_open_carts` is too low."), "deploy/limits.yaml", "")
	// The parts of this name are words of the source code too.
	if f := ask(t, l, "The text is cut off\nThe `cart-total--empty` class is too narrow.").Files; f[1].Path != "web/site.css" || f[1].Score < 0.3 {
		t.Errorf("the second file is %+v", f[1])
	}
	wantFirst(t, ask(t, l, "The amount is ten times too high\nSee `cents_to_euros`."), "macros/cents.sql", "")
}

func TestFixesDecideWhichKindsOfFileAreTheProduct(t *testing.T) {
	const page, report = "<h1>Receipt</h1>\n<p>Thank you for your order. The footer has our logo.</p>\n", "The logo in the footer of the receipt is cut off"
	scoreAfter := func(message string) float64 {
		h := shopHistory(t)
		h.Commit("Add a page", gittest.File("templates/receipt.html", page))
		for _, text := range []string{"<hr>", "<br>"} {
			h.Commit(message, gittest.File("templates/base.html", text))
		}
		r := ask(t, open(t, h.Dir, locate.Options{}), report)
		return r.Files[slices.Index(r.Paths(), "templates/receipt.html")].Score
	}
	if fixed, changed := scoreAfter("Fix the layout"), scoreAfter("Change the layout"); fixed < 0.5 || fixed <= changed {
		t.Errorf("a template scores %.3f where fixes change templates, and %.3f elsewhere", fixed, changed)
	}
}

func TestScoresLeaveAShareForNoneOfThese(t *testing.T) {
	l := inMemory(t, shop)
	fits := ask(t, l, "`Cart.total` does not round the sum of the prices")
	stray := ask(t, l, "Bluetooth headphones disconnect after suspend\nThe `btusb_resume` driver logs a firmware timeout, in no fixed order.")
	total := stray.None
	for _, f := range stray.Files {
		total += f.Score
	}
	if fits.None > 0.05 || stray.None < 0.25 || math.Abs(total-1) > 1e-6 {
		t.Errorf("none of these is %.2f for a fitting report and %.2f for a stray one, whose scores add up to %.2f", fits.None, stray.None, total)
	}
}
