package message

import (
	"slices"
	"strings"
	"testing"
)

func TestSuspectedChanges(t *testing.T) {
	for text, want := range map[string]string{
		"Fix it\n\nA regression from #12.":                           "12",
		"Fix it (#40)\n\nFollow-up to #12.":                          "12",
		"Fix it\n\nThe check was dropped in CL 4711.":                "4711",
		"Fix it\n\nr12345 accidentally removed the check.":           "R12345",
		"SHOP-9 Fix it\n\nIn SHOP-7 we made it lazy.":                "SHOP-7",
		"Fix it\n\nMissed in https://example.com/acme/shop/pull/13.": "13",
		"Fix it\n\nThis was not caused by #12.":                      "",
		"Fix it\n\nSee #12. Closes #13.":                             "",
		"Fix it\n\nMissed in acme/other#12.":                         "",
		"SHOP-9 added a test that fails":                             "",
	} {
		if got := strings.Join(SuspectedChanges(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
		// These IDs become labels, so blind mode must hide each of them.
		if blind := Scrub(text, func(string) string { return "" }); want != "" && strings.Contains(blind, strings.TrimPrefix(want, "R")) {
			t.Errorf("%q: blind mode leaves %q", text, blind)
		}
	}
}

func TestOwnIssues(t *testing.T) {
	for text, want := range map[string]string{
		"SHOP-7 Add a cart (#12)":                                       "SHOP-7 12",
		"Auto merge of #12 - ann:cart, r=bo":                            "12",
		"Add a cart\n\nCloses #12 from ann/cart":                        "12",
		"Add a cart\n\nReviewed-on: https://example.com/c/shop/+/4711":  "4711",
		"Add a cart\n\ngit-svn-id: https://example.com/trunk@12345 a-b": "R12345",
		"Add a cart\n\nCloses #12":                                      "",
	} {
		if got := strings.Join(OwnIssues(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestStandardIsNoChangeToBlame(t *testing.T) {
	const text = "Fix a crash\n\nIt is caused by utf-8 names, and shows after SHA-256 was added."
	if got := SuspectedChanges(text); len(got) > 0 || slices.ContainsFunc(Issues(text), func(i Issue) bool { return i.Role.Blames() }) {
		t.Errorf("got %q and %+v", got, Issues(text))
	}
}
