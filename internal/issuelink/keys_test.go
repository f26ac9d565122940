package issuelink

import (
	"strings"
	"testing"

	"github.com/faultline/faultline/sic"
)

var citedIssues = []sic.Issue{{ID: "ABC-1"}, {ID: "ABC-12"}, {ID: "12", Repo: "acme/shop"}, {ID: "#13"}, {ID: "123"}, {ID: "BUG-7"}, {ID: "40012"}}

func TestIssueKeysInMessages(t *testing.T) {
	keys := newIssueKeys(citedIssues, "acme/shop")
	for message, want := range map[string]string{
		"ABC-12. Stop at the end":                         "ABC-12",
		"[abc-1][ABC-12] Stop":                            "ABC-1 ABC-12",
		"ABC-123 and XABC-1 are others":                   "",
		"fix for https://example.com/browse/ABC-1":        "ABC-1",
		"Stop\n\nReported as ABC-1.":                      "ABC-1",
		"ABC-12: Stop\n\nABC-1 did the same.":             "ABC-12",
		"ABC-12: regression from ABC-1":                   "ABC-12",
		"Stop\n\nSee ABC-1, ABC-12":                       "",
		"Revert \"ABC-1: Stop\"":                          "",
		"Merge pull request #12 from ann/ABC-1-stop":      "ABC-1",
		"Stop (#13)\n\nFixes #12":                         "12",
		"Stop\n\nThis closes: #12, #13 and #123.":         "12 #13 123",
		"Stop\n\nFixed issue #12, which #13 hid.":         "12",
		"Stop\n\nRefs #12":                                "",
		"#12 Stop":                                        "12",
		"GH-12: Stop":                                     "12",
		"Stop\n\nFixes acme/shop#12, other/lib#13":        "12",
		"Fixes https://example.com/acme/shop/issues/12":   "12",
		"Fixes https://example.com/other/lib/issues/12":   "",
		"Fixes https://example.com/acme/shop/-/issues/13": "#13",
		"Stop\n\nBUG: 123\nCCBUG: 12\nFIXED-IN: 13":       "123",
		"Fix https://example.com/show_bug.cgi?id=123":     "123",
		"Fix BZ 123":             "123",
		"Port the fix for 40012": "40012",
		"40012 - Stop":           "40012",
		"Listen on port 40012":   "",
		"Stop\n\n\tBUG:123":      "123",
		"ABC-12_stop_at_the_end": "ABC-12",
		"Merge fix_ABC-1":        "ABC-1",
		"BUG-7 Stop":             "BUG-7",
		"Fix 12 warnings in version 13, colour #123abc, a#123": "",
	} {
		var got []string
		for _, place := range keys.fixedBy(message) {
			got = append(got, citedIssues[place].ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func FuzzIssueKeys(f *testing.F) {
	f.Add("ABC-1: Stop (#13)\n\nFixes acme/shop#12, https://example.com/a/b/issues/13\nBUG: 123")
	keys := newIssueKeys(citedIssues, "acme/shop")
	f.Fuzz(func(t *testing.T, message string) {
		for _, place := range keys.fixedBy(message) {
			if number := strings.TrimLeft(citedIssues[place].ID, "ABCUG-#"); !strings.Contains(message, number) {
				t.Errorf("%s is not cited", citedIssues[place].ID)
			}
		}
	})
}
