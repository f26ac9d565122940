package szzeval_test

import (
	"reflect"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/szz/szzeval"
)

func TestHistoryCasesFollowHashesPullRequestsAndIssues(t *testing.T) {
	h := gittest.New(t)
	first := h.Commit("SHOP-7 Add a cart")
	squashed := h.Commit("Add a total (#12)")
	h.Git("checkout", "-q", "-b", "side")
	merged := h.Commit("Add a discount")
	h.Git("checkout", "-q", "main")
	h.Git("merge", "-q", "--no-ff", "-m", "Merge pull request #13 from ann/side", "side")
	merge := h.Git("rev-parse", "HEAD")
	converted := h.Commit("Add a tax\n\ngit-svn-id: https://example.com/trunk@4711 a-b")
	var want []szzeval.Case
	for _, c := range []struct{ message, culprit string }{
		{"Stop\n\nFixes: " + first[:10], first},
		{"Fix the cart, broken by SHOP-7", first},
		{"Round\n\nA regression from #12.", squashed},
		{"Fix the discount\n\nCaused by https://example.com/acme/shop/pull/13", merged},
		{"Fix the rebate\n\nBroken by " + merge[:10], merged},
		{"Check again\n\nr4711 accidentally removed the check.", converted},
		{"Fix the tax\n\nCaused by #4711", ""},
		{"Document the total that was added in #12", ""},
		{"Fix the label\n\nCaused by #99", ""},
	} {
		if fix := h.Commit(c.message); c.culprit != "" {
			want = append([]szzeval.Case{{Repo: "shop", Fix: fix, Inducing: []string{c.culprit}}}, want...)
		}
	}
	repo, err := gitrepo.Open(h.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	for _, n := range []int{1, 10} {
		if got, err := szzeval.HistoryCases(t.Context(), repo, "shop", "HEAD", n); err != nil || !reflect.DeepEqual(got, want[:min(n, len(want))]) {
			t.Errorf("the newest %d: got %v, %v", n, got, err)
		}
	}
}

func TestLessonsTakeAFixOnce(t *testing.T) {
	h := gittest.New(t)
	bug := h.Commit("Add", gittest.File("a.c", "int a = 1;\n"))
	c := szzeval.Case{Repo: "shop", Fix: h.Commit("Mend", gittest.File("a.c", "int a = 2;\n")), Inducing: []string{bug}}
	repo, err := gitrepo.Open(h.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	unlabelled := szzeval.Case{Repo: c.Repo, Fix: c.Fix}
	lessons, warnings, err := szzeval.Lessons(t.Context(), []szzeval.Case{unlabelled, c, c}, szzeval.Options{Clone: repo})
	if len(lessons) != 1 || warnings != nil || err != nil {
		t.Errorf("%d lessons, %v, %v", len(lessons), warnings, err)
	}
}
