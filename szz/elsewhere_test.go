package szz_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/szz"
)

const (
	priceListPath = "shop/PriceList.java"
	priceList     = "class PriceList {\n  int priceOf(Item item) {\n    return lookUp(item.code);\n  }\n}\n"
	checkoutPath  = "shop/Checkout.java"
	checkout      = "class Checkout {\n  int charge(Item item) {\n    int amount = PriceList.priceOf(item);\n    return card.debit(amount);\n  }\n}\n"
)

// withShop starts a history with a class and its caller, and lets a year pass.
func withShop(t *testing.T, more ...gittest.Edit) *gittest.History {
	h := gittest.New(t)
	h.Commit("start", gittest.File("README.md", "A shop.\n"))
	h.Commit("second", append(more, gittest.File(priceListPath, priceList), gittest.File(checkoutPath, checkout))...)
	h.Clock = h.Clock.Add(365 * 24 * time.Hour)
	return h
}

// bury adds commits that have nothing to do with the bug.
func bury(h *gittest.History, commits int) {
	for i := range commits {
		h.Commit("note", gittest.File("README.md", fmt.Sprintln("A shop.", i)))
	}
}

func wantSignal(t *testing.T, c szz.Candidate, text string) {
	t.Helper()
	if !slices.ContainsFunc(c.Evidence, func(e szz.Evidence) bool { return strings.Contains(e.Text, text) }) {
		t.Errorf("%q has no evidence with %q: %v", c.Subject, text, c.Evidence)
	}
}

// No message leads to the culprit, and it is not among the last commits: only the file that the fix calls does.
func TestCalleeInAnotherFileGainsAResult(t *testing.T) {
	h := withShop(t)
	bug := h.Commit("third", gittest.File(priceListPath, strings.Replace(priceList, "    return", "    if (item.withdrawn) return NOT_FOR_SALE;\n    return", 1)))
	bury(h, 8)
	fix := h.Commit("Handle NOT_FOR_SALE", gittest.File(checkoutPath, strings.Replace(checkout, "    return", "    if (amount == PriceList.NOT_FOR_SALE) return 0;\n    return", 1)))
	wantSignal(t, wantFirst(t, h.Dir, fix, bug).Candidates[0], "NOT_FOR_SALE")
}

func TestFixOfATestFindsTheChangeOfWhatItTests(t *testing.T) {
	const path, test = "test/PriceListTest.java", "class PriceListTest {\n  void testPrice() {\n    assertEquals(3, prices.priceOf(apple));\n  }\n}\n"
	h := withShop(t, gittest.File(path, test))
	bug := h.Commit("third", gittest.File(priceListPath, strings.Replace(priceList, "priceOf", "netPriceFor", 1)))
	bury(h, 8)
	wantFirst(t, h.Dir, h.Commit("Mend the build", gittest.File(path, strings.Replace(test, "priceOf", "netPriceFor", 1))), bug)
}

func TestTheLastCommitsAreCandidatesWhateverTheySay(t *testing.T) {
	h := withShop(t)
	bug := h.Commit("third", gittest.File("bank/cards.py", "def debit(amount, currency_code):\n    return send(amount, currency_code)\n"))
	fix := h.Commit("fourth", gittest.File(checkoutPath, strings.Replace(checkout, "debit(amount)", "debit(amount, currency_code)", 1)))
	got := findIn(t, h.Dir, fix, szz.Options{K: 2})
	if !strings.Contains(listing(got), bug[:12]) {
		t.Error(listing(got))
	}
}

// Blame ends at a commit that rewrote a line. The one that first wrote its faulty part is still shown.
func TestTheLineThatARewriteReplacedIsFollowed(t *testing.T) {
	h := withShop(t)
	const sound, faulty = "card.debit(amount)", "card.debit(amount + handlingSurcharge)"
	bug := h.Commit("third", gittest.File(checkoutPath, strings.Replace(checkout, sound, faulty, 1)))
	text := strings.Replace(checkout, "return "+sound, "gateway.submitPayment(session, customer, handlingSurcharge + amount)", 1)
	h.Commit("fourth", gittest.File(checkoutPath, text))
	got := findIn(t, h.Dir, h.Commit("fifth", gittest.File(checkoutPath, strings.Replace(text, "handlingSurcharge + ", "", 1))), szz.Options{K: 2})
	if !strings.Contains(listing(got), bug[:12]) {
		t.Error(listing(got))
	}
}
