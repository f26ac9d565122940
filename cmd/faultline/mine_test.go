package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/faultline/faultline/internal/gittest"
)

// A mineScene is a repository with one bug and its fix, and files that name them.
type mineScene struct {
	bug, fix string
	*strings.Replacer
}

func newMineScene(t *testing.T) mineScene {
	h, scratch := gittest.New(t), t.TempDir()
	h.Commit("Start", gittest.File("sum.py", "def total(cart):\n    return 0\n"))
	bug := h.Commit("Count the items", gittest.File("sum.py", "def total(cart):\n    return len(cart) + 1\n"))
	fix := h.Commit("ABC-1: Fix the count", gittest.File("sum.py", "def total(cart):\n    return len(cart)\n"))
	s := mineScene{bug, fix, strings.NewReplacer("$DIR", h.Dir, "$REPOS", filepath.Dir(h.Dir), "$NAME", filepath.Base(h.Dir), "$TMP", scratch, "$BUG", bug, "$FIX", fix)}
	for name, text := range map[string]string{
		"cases":    `{"repo": "$NAME", "fix": "$FIX", "inducing": ["$BUG"]}`,
		"in.json":  `[{"repo_name": "$NAME", "fix_commit_hash": "$FIX"}]`,
		"reports":  `{"id": "1", "repo": "$NAME", "base": "$BUG", "title": "The total is too high", "files": ["sum.py"], "fixed_at": "2001-01-01T00:00:00Z"}`,
		"jira.csv": "Issue key,Summary,Issue Type,Created\nABC-1,Too high,Bug,1990-01-01\n",
		"fixes":    "\ufeff# mine\r\n$FIX Fix the count\r\nnope\r\n",
		"repos":    "$NAME\nno/such\n",
	} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(s.Replace(text)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// want runs a command line, and looks for text in what it prints.
func (s mineScene) want(t *testing.T, line string, code int, text string) {
	t.Helper()
	var out strings.Builder
	if got := run(t.Context(), strings.Fields(s.Replace(line)), strings.NewReader(""), &out, &out); got != code || !strings.Contains(out.String(), s.Replace(text)) {
		t.Errorf("%s: want code %d and %q, got %d and:\n%s", line, code, text, got, &out)
	}
}

func (s mineScene) wantFile(t *testing.T, name, text string) {
	t.Helper()
	if data, err := os.ReadFile(s.Replace(name)); err != nil || !strings.Contains(string(data), s.Replace(text)) {
		t.Errorf("%s lacks %q: %s, %v", name, text, data, err)
	}
}

func TestMine(t *testing.T) {
	s := newMineScene(t)
	s.want(t, "mine -C $DIR", exitOK, `"candidates":[{"commit":"$BUG"`)
	s.want(t, "mine -C $DIR --list HEAD~1..", exitOK, "$FIX\n")
	s.want(t, "mine -C $DIR --list --grep ^count", exitOK, "$BUG\n")
	s.want(t, "mine -C $DIR HEAD~1", exitOK, "none of the 2 commits is a fix")
	s.want(t, "mine -C $DIR --csv --rows $TMP/rows --labels $TMP/labels.csv", exitOK, ",1,true,$BUG,")
	s.wantFile(t, "$TMP/labels.csv", "Count the items,false,false,true,")
	s.want(t, "mine -C $DIR --rows $TMP/rows --blind", exitFailed, "name another file")
	s.want(t, "mine -C $DIR --issues $TMP/jira.csv --issue-dates", exitOK, "none was authored before 1990")
	s.want(t, "mine -C $DIR --fixes $TMP/fixes", exitPartial, `{"fix":"nope","error":`)
	s.want(t, "mine --cases $TMP/in.json --repos $REPOS", exitOK, `{"repo":"$NAME","fix":"$FIX"`)
	s.want(t, "mine --repo-list $TMP/repos --repos $REPOS --labels $TMP/labels", exitPartial, "no/such: the repository is missing")
	s.wantFile(t, "$TMP/labels", `"fixed_by":["$FIX"]`)
	for _, flags := range []string{"--grep (", "--temporal x", "--repo-list x", "--issue-dates", "--batch 3", "--csv --list", "--rows x --labels x", "--min-score 0.5"} {
		s.want(t, "mine "+flags, exitUsage, "--help")
	}
}

func TestEvalSZZ(t *testing.T) {
	s := newMineScene(t)
	s.want(t, "eval szz --cases $TMP/in.json --repos $REPOS --strategy R --pyszz $TMP/out.json", exitOK, "it has no label")
	s.wantFile(t, "$TMP/out.json", "\"inducing_commit_hash\": [\n      \"$BUG\"")
	s.want(t, "eval szz --cases $TMP/cases --repos $REPOS --strategy b,ag --rows $TMP/rows --csv $TMP/csv --categories", exitOK, "b-szz against ag-szz")
	s.wantFile(t, "$TMP/csv", "blame,ag-szz,0,$BUG,1,1,")
	s.want(t, "eval szz --cases $TMP/cases --repos $REPOS --against $TMP/rows --against $TMP/out.json --json", exitOK, `"b":"out.json","split":"all","both":1`)
	s.want(t, "eval szz --cases $TMP/cases --repos $TMP", exitFailed, "the repository is missing")
	s.want(t, "eval szz --cases $TMP/in.json --repos $REPOS", exitUsage, "no case has a label")
	s.want(t, "eval szz --cases $TMP/repos --repos $REPOS", exitFailed, "repos:1: case 1")
	s.want(t, "eval szz --cases $TMP/cases", exitUsage, "repos")
}

func TestWorkersTakeOnlyFlagsThatNameNoFile(t *testing.T) {
	for flag, want := range map[[2]string]string{
		{"rows", "x"}: "does not take", {"repos", "/"}: "does not take", {"model", "replay:x"}: "does not take", {"model", "openai:x"}: "--allow-models",
	} {
		request, _ := json.Marshal(order{Command: "mine", Flags: [][2]string{flag}})
		if _, err := new(workerCommand).serve(t.Context(), newWorker(), request); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: %v", flag, err)
		}
	}
	for _, name := range sharedFlags {
		if newMine().Flag(name) == nil && newEvalSZZ().Flag(name) == nil && newEvalLocate().Flag(name) == nil {
			t.Errorf("no command has --%s", name)
		}
	}
}

func TestAnExportOfSeveralRepositories(t *testing.T) {
	s := newModelScene(t)
	fix := s.Commit("Round the total\n\nFixes #12", gittest.File("cart.py", "def total(items):\n    return round(sum(items))\n"))
	const export = "id,title,type,repo\n12,Wrong total,Bug,acme/lib\n13,Add coupons,Feature,acme/shop\n"
	if err := os.WriteFile(filepath.Join(s.scratch, "issues.csv"), []byte(export), 0o600); err != nil {
		t.Fatal(err)
	}
	const flags, warning = " -C REPO --no-cache --issues TMP/issues.csv", "a bare number such as #12 ties no commit"
	s.want(t, "mine --list"+flags, exitOK, warning, "none of the 4 commits is a fix")
	s.want(t, "locate total"+flags, exitOK, warning)
	s.want(t, "cases locate"+flags, exitFailed, warning)
	s.Git("remote", "add", "origin", "https://example.com/acme/lib.git")
	s.want(t, "mine --list"+flags, exitOK, fix)
}
