package issuelink

import (
	"fmt"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/szz/gitrepo"
)

func TestABareNumberIsOfTheClonesOwnRepository(t *testing.T) {
	distinct := []sic.Issue{{ID: "12", Repo: "acme/lib"}, {ID: "13", Repo: "Acme/Shop"}, {ID: "14", Repo: "acme/lib"}, {ID: "15", Repo: "acme/lib"}}
	clashing := []sic.Issue{{ID: "acme/lib#12", Repo: "acme/lib"}, {ID: "acme/shop#12", Repo: "acme/shop"}}
	for _, c := range []struct {
		issues        []sic.Issue
		remotes, want string
		warns         bool
	}{
		{distinct, "https://example.com/acme/shop.git", "13 14 15", false},
		{distinct, "git@example.com:acme/lib", "12 14 15", false},
		{distinct, "https://example.com/ann/shop/", "13 14 15", false},
		{distinct, "https://example.com/acme/workshop", "14 15", true},
		{distinct, "https://example.com/acme/shop https://example.com/acme/lib", "14 15", true},
		{distinct, "", "14 15", true},
		{distinct[:1], "", "12", false},
		{clashing, "https://example.com/acme/shop", "acme/shop#12", false},
		{clashing, "", "", true},
	} {
		h := gittest.New(t)
		for i, url := range strings.Fields(c.remotes) {
			h.Git("remote", "add", fmt.Sprint("r", i), url)
		}
		repo, err := gitrepo.Open(h.Dir)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, place := range New(repo, c.issues).keys.fixedBy("Stop\n\nFixes #12, #13, acme/lib#14\nBUG: 15") {
			got = append(got, c.issues[place].ID)
		}
		if warnings := Warnings(repo, c.issues); strings.Join(got, " ") != c.want || (warnings != nil) != c.warns {
			t.Errorf("remotes %q: tied %q, want %q; warnings %q", c.remotes, got, c.want, warnings)
		}
		repo.Close()
	}
}
