package message

import (
	"strings"
	"testing"
)

func FuzzScrub(f *testing.F) {
	f.Add("Fix it\n\nFixes: abc1234 (\"a\n b\")\n", " (\"x\") #12 https://a/b")
	f.Fuzz(func(t *testing.T, before, after string) {
		const hash = "0f1e2d3c4b5a"
		if got := Scrub(before+" "+hash+" "+after, func(string) string { return after }); strings.Contains(got, " "+hash+" ") {
			t.Fatalf("the hash is in %q", got)
		}
	})
}

func TestScrubHidesKeysInLowerCase(t *testing.T) {
	got := Scrub("Follow up on shop-2234; keep base-64 names", func(string) string { return "" })
	if want := "Follow up on <ref>; keep base-64 names"; got != want {
		t.Errorf("got %q", got)
	}
}
