package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/faultline/faultline/internal/gittest"
)

const modelKey = "k3y-0f-no-known-shape"

// A modelScene is a repository with a fixed bug, its case files, and a service
// that knows the answers.
type modelScene struct {
	*gittest.History
	bug, fix, scratch string
	server            *httptest.Server
	summariesEmbedded atomic.Int32
}

func newModelScene(t *testing.T) *modelScene {
	t.Helper()
	cart := func(body string) gittest.Edit {
		return gittest.File("cart.py", "def total(items):\n    return "+body+"\n")
	}
	s := &modelScene{History: gittest.New(t), scratch: t.TempDir()}
	s.Commit("Add the cart", cart("sum(items)"))
	s.bug = s.Commit("Skip the header", cart("sum(items[2:])"))
	s.fix = s.Commit("Count the first item of the total\n\nBroken by "+s.bug, cart("sum(items[1:])"))
	repo := filepath.Base(s.Dir)
	report := `{"id": "%s", "repo": %q, "base": %q, "title": "Wrong total", "files": ["cart.py"], "created": "%d-01-01T00:00:00Z", "fixed_at": "%[4]d-02-01T00:00:00Z"}` + "\n"
	for name, text := range map[string]string{
		"fixes":   fmt.Sprintf(`{"repo": %q, "fix": %q, "inducing": [%q]}`, repo, s.fix, s.bug),
		"reports": fmt.Sprintf(report, "1", repo, s.bug, 2020) + fmt.Sprintf(report, "2", repo, s.bug, 2021),
	} {
		if err := os.WriteFile(filepath.Join(s.scratch, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s.server = httptest.NewServer(http.HandlerFunc(s.respond))
	t.Cleanup(s.server.Close)
	for _, vendor := range []string{"OPENAI", "ANTHROPIC", "EMBEDDER"} {
		t.Setenv(vendor+"_BASE_URL", s.server.URL)
		t.Setenv(vendor+"_API_KEY", modelKey)
	}
	t.Setenv("AZURE_OPENAI_ENDPOINT", s.server.URL)
	t.Setenv("GOOGLE_GEMINI_BASE_URL", s.server.URL)
	return s
}

func (s *modelScene) respond(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var req struct{ Input []string }
	has := func(text string) bool { return bytes.Contains(body, []byte(text)) }
	text := `{"reasoning": "It skips two.", "locations": ["cart.py:total"]}`
	if has("You find the commit") {
		text = `{"reasoning": "It skips two.", "commit": "` + s.bug[:10] + `"}`
	}
	switch {
	case json.Unmarshal(body, &req) != nil || has(`"model":"refused"`):
		http.Error(w, "wrong key "+modelKey, http.StatusUnauthorized)
	case has(`"model":"broken"`):
		fmt.Fprint(w, `{"error": {"code": 502, "message": "upstream died"}}`)
	case has(`"model":"wordy"`):
		fmt.Fprint(w, `{"choices": [{"finish_reason": "length", "message": {"content": "The cause"}}]}`)
	case r.URL.Path == "/embeddings":
		s.summariesEmbedded.Add(int32(bytes.Count(body, []byte("It skips two."))))
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Repeat(`,{"embedding": [1, 2]}`, len(req.Input))[1:])
	case strings.HasSuffix(r.URL.Path, ":generateContent"):
		fmt.Fprintf(w, `{"candidates": [{"content": {"parts": [{"text": %q}]}}]}`, text)
	case r.URL.Path == "/v1/messages":
		fmt.Fprintf(w, `{"content": [{"type": "text", "text": %q}]}`, text)
	case has("list_candidates") && !has("tool_call_id"):
		fmt.Fprint(w, `{"choices": [{"message": {"tool_calls": [{"id": "1", "function": {"name": "list_candidates"}}]}}]}`)
	default:
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}`, text)
	}
}

// want runs a command line, in which REPO, REPOS and TMP stand for folders, and
// checks its exit code and that its two outputs hold each of the texts.
func (s *modelScene) want(t *testing.T, line string, code int, texts ...string) (stdout string) {
	t.Helper()
	args := strings.Fields(line)
	for i, arg := range args {
		args[i] = strings.NewReplacer("REPOS", filepath.Dir(s.Dir), "REPO", s.Dir, "TMP", s.scratch).Replace(arg)
	}
	var out, errs bytes.Buffer
	got := run(t.Context(), args, strings.NewReader(""), &out, &errs)
	all := out.String() + errs.String()
	for _, text := range texts {
		if got != code || !strings.Contains(all, text) || strings.Contains(all, modelKey) {
			t.Errorf("%s: exit %d, want %d and %q in\n%s", line, got, code, text, all)
		}
	}
	return out.String()
}

func TestRecordedRunsReplay(t *testing.T) {
	s := newModelScene(t)
	recorded := map[string]string{}
	for line, model := range map[string]string{
		"szz -C REPO --json --sure 2 HEAD":                                    "anthropic:m",
		"szz -C REPO --json --strategy paper HEAD":                            "openai:m",
		"locate -C REPO --json --no-cache --sure 2 total":                     "openai:m",
		"szz -C REPO --json --sure 2 --strategy one-call HEAD":                "gemini:m",
		"locate -C REPO --json --no-cache --sure 2 --strategy one-call total": "azure:m",
		"suspects -C REPO --json --no-cache --sure 2 total":                   "openai:m",
	} {
		recorded[line] = s.want(t, line+" --transcript TMP/log --model "+model, exitOK, `"reasoning":"It skips two."`, "tokens in")
	}
	s.server.Close()
	for line, want := range recorded {
		if got := s.want(t, line+" --model replay:TMP/log", exitOK, `"stop":"answered"`); got != want {
			t.Errorf("%s replayed as\n%s\nand ran as\n%s", line, got, want)
		}
	}
}

func TestRowsOfAnEditedRecordingAreNotUsedAgain(t *testing.T) {
	for _, line := range []string{"mine -C REPO --grep first", "eval szz --cases TMP/fixes --repos REPOS", "eval locate --cases TMP/reports --repos REPOS"} {
		s := newModelScene(t)
		line += " --no-cache --sure 2"
		s.want(t, line+" --model openai:m --transcript TMP/log", exitOK, "tokens in")
		line += " --model replay:TMP/log --rows TMP/rows"
		s.want(t, line, exitOK, "tokens in")
		s.want(t, line, exitOK, "model: not asked")
		log := filepath.Join(s.scratch, "log")
		text, err := os.ReadFile(log)
		if err == nil {
			err = os.WriteFile(log, bytes.ReplaceAll(text, []byte("It skips two."), []byte("It skips one.")), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		s.want(t, line, exitFailed, "recording=", "name another file")
	}
}

func TestEveryTableOfThePapersRuns(t *testing.T) {
	s := newModelScene(t)
	const fixes, reports = "eval szz --cases TMP/fixes --repos REPOS ", "eval locate --cases TMP/reports --repos REPOS --no-cache --earlier-cases "
	s.want(t, fixes+"--model openai:m --strategy blame-only,blame-fallback,tkg-only,agent-only,paper,paper@5", exitOK, "paper@5", "model: 5 turns, 2 tool calls")
	s.want(t, reports+"--model openai:m --strategy sic,code-search,sic+code-search,locagent-x,paper", exitOK, "locagent-x", "model: 8 turns")
	s.want(t, reports+"--strategy sic --json --embedder openai:e --vectors-only", exitOK, `"file_match":1`)
	s.want(t, reports+"--strategy sic --json --embedder openai:e --vectors-only --summarizer anthropic:m --sic-mode summ", exitOK, `"file_match":1`)
	if s.summariesEmbedded.Load() == 0 {
		t.Error("no summary was embedded")
	}
}

func TestAModelThatCannotBeUsedFailsTheCommand(t *testing.T) {
	s := newModelScene(t)
	const fixes, reports = "eval szz --cases TMP/fixes --repos REPOS", "eval locate --cases TMP/reports --repos REPOS --no-cache"
	for _, line := range []string{"szz -C REPO HEAD", "szz -C REPO HEAD HEAD", "locate -C REPO --no-cache total", "suspects -C REPO --no-cache total", fixes, reports} {
		if out := s.want(t, line+" --sure 2 --model openai:refused", exitFailed, "cannot be used", "HTTP 401"); out != "" {
			t.Errorf("%s printed a ranking or a score:\n%s", line, out)
		}
		s.want(t, line+" --sure 2 --model openai:broken", exitFailed, "upstream died")
		s.want(t, line+" --sure 2 --model openai:wordy", exitOK, "--max-output-tokens")
		s.want(t, line+" --sure 0.001 --model openai:refused", exitOK, "model: not asked")
	}
}

func TestModelFlagsAreChecked(t *testing.T) {
	s := newModelScene(t)
	for flags, want := range map[string]string{
		"--strategy paper":                     "needs --model",
		"--model gpt":                          "takes openai:NAME",
		"--model openai:m --strategy tkg-only": "asks no model",
		"--model openai:m --strategy paper@x":  "positive K",
		"--model openai:m --max-steps -1":      "negative",
		"--transcript TMP/log":                 "needs --model",
	} {
		s.want(t, "szz -C REPO HEAD "+flags, exitUsage, want)
	}
	s.want(t, "szz -C REPO HEAD --model replay:TMP/fixes", exitFailed, "not a readable transcript")
	t.Setenv("AZURE_OPENAI_ENDPOINT", "")
	s.want(t, "szz -C REPO HEAD --model azure:m", exitFailed, "AZURE_OPENAI_ENDPOINT")
}

func TestBlindServerHidesTheNamedCulprit(t *testing.T) {
	s := newModelScene(t)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- run(t.Context(), []string{"mcp", "-C", s.Dir, "--blind", "--no-cache"}, serverIn, serverOut, io.Discard)
		serverOut.Close()
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for tool, arguments := range map[string]map[string]string{
		"query_node":   {"fix": "HEAD", "commit": s.fix},
		"read_commit":  {"fix": "HEAD", "commit": s.fix},
		"locate_issue": {"report": "Count the first item of the total"},
	} {
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; !strings.Contains(text, "cart.py") || strings.Contains(text, "by "+s.bug[:6]) {
			t.Errorf("%s gave\n%s", tool, text)
		}
	}
	client.Close()
	if got := <-code; got != exitOK {
		t.Errorf("exit %d", got)
	}
}

func TestServerEndsIfItCannotLoad(t *testing.T) {
	s := newModelScene(t)
	in, silent := io.Pipe()
	defer silent.Close()
	var errs bytes.Buffer
	args := []string{"mcp", "-C", s.Dir, "--no-cache", "--issues", filepath.Join(s.scratch, "absent.csv")}
	if code := run(t.Context(), args, in, io.Discard, &errs); code != exitFailed || !strings.Contains(errs.String(), "absent.csv") {
		t.Errorf("exit %d: %s", code, &errs)
	}
}
