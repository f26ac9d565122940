package szz

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/faultline/faultline/internal/gittest"
)

// A script writes a history as a series of replacements in its files.
type script struct {
	*gittest.History
	t     *testing.T
	files map[string]string
}

// add gives the edit that appends text to a file.
func (s *script) add(path, text string) gittest.Edit {
	s.files[path] += text
	return gittest.File(path, s.files[path])
}

// replace gives the edit that replaces the first old in a file.
func (s *script) replace(path, old, text string) gittest.Edit {
	if !strings.Contains(s.files[path], old) {
		s.t.Fatalf("%s has no %q", path, old)
	}
	s.files[path] = strings.Replace(s.files[path], old, text, 1)
	return gittest.File(path, s.files[path])
}

// writtenBy gives the last commit another author, who wrote it two days earlier.
func (s *script) writtenBy(name string) {
	s.Clock = s.Clock.Add(-s.Step)
	s.Git("commit", "-q", "--amend", "--no-edit", "--author", name+" <"+strings.ToLower(name)+"@example.com>",
		"--date", s.Clock.Add(-48*time.Hour).Format(time.RFC3339))
	s.Clock = s.Clock.Add(s.Step)
}

// goldenHistories each end with a fix. Together they give every signal a value.
var goldenHistories = map[string]func(*script){
	"cart-in-c": cartInC, "queue-in-python": queueInPython, "merge-in-go": mergeInGo, "caller-in-java": callerInJava,
}

// cartInC has a fix of several hunks, with a header, a test, and commits to other files that use the same names.
func cartInC(s *script) {
	const cart, header, other, test = "src/cart.c", "src/cart.h", "src/invoice.c", "tests/cart_test.c"
	s.Step = 9 * 24 * time.Hour
	s.Commit("Start the shop", s.add(cart, "/* A shop. */\n"))
	s.Commit("cart: add a shopping cart", s.add(cart, `#include "cart.h"

static int round_cents(int amount)
{
	return amount - amount % unit;
}

int cart_total(struct cart *cart)
{
	int total = 0;
	check_limits(cart, max_items);
	for (int i = 0; i < cart->count; i++) {
		total += cart->prices[i];
	}
	total = round_cents(total);
	return total;
}

int checkout(struct cart *cart)
{
	check_stock(cart);
	return charge(cart_total(cart), discount_rate);
}
`), s.add(header, "int checkout(struct cart *cart);\n"), s.add(test, "void test_total(void)\n{\n\tfill(&cart);\n\texpect(cart_total(&cart), 3);\n}\n"),
		s.add(other, "void print_invoice(struct cart *cart)\n{\n\tcheck_limits(cart, max_items);\n\tshow(old_rate, discount_rate, cart_total(cart));\n}\n"))
	s.Commit("cart: support a discount on the total",
		s.replace(cart, "\ttotal = round_cents(total);\n", "\tint rebate = total * old_rate;\n\ttotal = round_cents(total + rebate);\n\tlog_total(rebate, discount_rate);\n"),
		s.add(header, "int cart_total(struct cart *cart);\nextern int old_rate, discount_rate, max_items;\n"),
		s.replace(test, "3);", "4);"))
	s.writtenBy("Bea")
	s.Commit("cart: simplify the total", s.replace(cart, "\tcheck_limits(cart, max_items);\n", ""), s.replace(cart, "amount % unit", "amount % cents"))
	s.writtenBy("Cem")
	s.Commit("invoice: remove the discount from the total of a cart",
		s.replace(other, "\tcheck_limits(cart, max_items);\n\tshow(old_rate, discount_rate, cart_total(cart));\n", "\tshow(cart);\n"))
	s.Commit("cart: switch to a fixed discount", s.replace(cart, "cart_total(cart), discount_rate", "cart->sum, old_rate"),
		s.add(cart, "\nint preview(struct cart *cart)\n{\n\trebate = total * discount_rate;\n\treturn cart_total(cart) + cart_total(saved) - rebate;\n}\n"))
	s.Commit("cart: fix the preview", s.replace(cart, " + cart_total(saved)", ""), s.replace(cart, "cart->sum, old_rate", "cart->sum"))
	sweep := []gittest.Edit{s.replace(cart, "round_cents(total + rebate);", "round_cents(total +\n\t\t\t    rebate);"), s.replace(cart, "log_total(rebate, ", "log_total(rebate,\n\t\t  ")}
	for i := range 41 {
		sweep = append(sweep, s.add(fmt.Sprintf("docs/page%d.md", i), "A page.\n"))
	}
	s.Commit("Reformat everything", sweep...)
	s.Step = time.Minute
	s.Commit("invoice: print the discount rate", s.add(other, "\nint rebate_of(int total)\n{\n\treturn total * discount_rate;\n}\n"))
	s.writtenBy("Bea")
	s.Commit("cart: prepare for a check", s.replace(cart, "\tcheck_stock(cart);\n", "\tcheck_stock(cart, 1);\n"))
	s.writtenBy("Bea")
	s.Commit(`cart: fix the wrong discount in cart_total()

A regression since the discount was introduced: old_rate stayed where
discount_rate belongs, and with the missing check_limits() asan finds a leak.`,
		s.replace(cart, "total * old_rate", "total * discount_rate"), s.replace(cart, "total +\n", "total -\n"),
		s.replace(cart, "\tint total = 0;\n", "\tint total = 0;\n\tcheck_limits(cart, max_items);\n"), s.replace(test, "4);", "2);"))
	s.writtenBy("Bea")
}

// queueInPython has a fix that moves a line back, takes back an edit, and deletes a line.
func queueInPython(s *script) {
	const queue, pool = "work/queue.py", "work/pool.py"
	const acquire, pop = "        self.mutex.acquire(blocking=True)\n", "        item = self.items.pop(first_index)\n"
	s.Step = 5 * time.Hour
	s.Commit("Implement a queue", s.add(queue, "class Queue:\n    def take(self):\n"+acquire+"        self.count_call()\n        self.wake_writers()\n"+pop+
		"        self.mutex.release()\n        return item\n\n    def full(self):\n        return len(self.items) >= self.limit\n\n"+
		"    def close(self):\n        self.closed = True\n        self.flush(wait=True)\n"),
		s.add(pool, "def busy(self):\n    return len(self.items) > self.limit\n"))
	s.Commit("Move the mutex down", s.replace(queue, acquire, ""), s.replace(queue, pop, pop+acquire))
	s.Commit("Allow one more item", s.replace(queue, ">= self.limit", "> self.limit"))
	s.Commit("Revert the limit of a full pool", s.replace(pool, "> self.limit", ">= self.limit"))
	s.Commit("Drop the items on close", s.replace(queue, "        self.flush(", "        self.items = None\n        self.flush("))
	s.Git("commit", "-q", "--amend", "--no-edit", "--author", "Committer <committer@example.com>")
	s.Commit("Fix a race and a crash in a full queue, and a build warning",
		s.replace(queue, acquire, ""), s.replace(queue, "take(self):\n", "take(self):\n"+acquire),
		s.replace(queue, "> self.limit", ">= self.limit"), s.replace(queue, "        self.items = None\n", ""))
	s.Git("commit", "-q", "--amend", "--no-edit", "--author", "Committer <committer@example.com>")
}

// mergeInGo has a fix of a test alone, to a line that a merge wrote.
func mergeInGo(s *script) {
	const test = "sum_test.go"
	s.Commit("Test the sum", s.add(test, "package sum\n\nfunc TestSum(t *testing.T) {\n\tcheck(t, Sum(1, 2), 3)\n}\n"))
	s.Git("checkout", "-q", "-b", "side")
	s.Commit("Describe the sum", s.add("README.md", "Sums.\n"))
	s.Git("checkout", "-q", "main")
	s.Commit("Name the module", s.add("go.mod", "module sum\n"))
	s.Merge("side", s.replace(test, "3)\n", "3)\n\tverifyNegative(t, Sum(-1, -2), 3)\n"))
	s.Commit("Expect a negative sum", s.replace(test, "-2), 3)", "-2), -3)"))
}

// callerInJava has a fix of a line that a commit rewrote, and a commit to the class that the line calls.
func callerInJava(s *script) {
	const checkout, prices, test = "shop/Checkout.java", "shop/PriceList.java", "test/CheckoutTest.java"
	s.Step = 20 * 24 * time.Hour
	s.Commit("Describe the shop", s.add("README.md", "A shop.\n"))
	s.Commit("Add a checkout",
		s.add(checkout, "class Checkout {\n  int charge(Item item) {\n    return card.debit(PriceList.priceOf(item));\n  }\n}\n"),
		s.add(prices, "class PriceList {\n  int priceOf(Item item) {\n    return lookUp(item.code);\n  }\n}\n"),
		s.add(test, "class CheckoutTest {\n}\n"))
	s.Commit("Charge for handling", s.replace(checkout, "priceOf(item)", "priceOf(item) + handlingSurcharge"))
	s.Commit("Pay through the gateway", s.replace(checkout, "return card.debit(PriceList.priceOf(item) + handlingSurcharge)",
		"gateway.submitPayment(session, customer, handlingSurcharge + PriceList.priceOf(item))"))
	s.Commit("List gross prices", s.replace(prices, "lookUp(item.code)", "lookUp(item.code) + handlingSurcharge"))
	s.Commit("Fix the double surcharge on a listed price", s.replace(checkout, "handlingSurcharge + ", ""),
		s.replace(test, "}\n", "  void testGrossPrice() { assertEquals(3, charge(apple)); }\n}\n"))
}
