package all_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/all"
	"github.com/faultline/faultline/udg/udgtest"
	"github.com/faultline/faultline/udg/worktree"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// fixtures gives the files of each language's fixtures.
func fixtures() (trees [][]txtar.File) {
	for _, name := range must(filepath.Glob("../*/testdata/*.txtar")) {
		trees = append(trees, must(txtar.ParseFile(name)).Files)
	}
	return trees
}

func cold(t *testing.T, fsys fs.FS) *udg.Graph {
	return must(udg.Build(t.Context(), fsys, udg.Options{Parsers: all.Parsers()}))
}

func network(t *testing.T, g *udg.Graph) *udg.Network {
	return must(g.Network(t.Context(), udg.Filter{Guesses: true}))
}

// answers asks a graph something of each kind, its files' edges in a random order first.
func answers(t *testing.T, g *udg.Graph, random *rand.Rand) []any {
	ctx, files := t.Context(), g.Files()
	found := make([]any, len(files))
	for _, i := range random.Perm(len(files)) {
		found[i] = []any{files[i], must(g.Edges(ctx, files[i].Path)), must(g.Literals(ctx, files[i].Path))}
	}
	return append(found, network(t, g), must(g.Search(ctx, "save row cart", udg.SearchOptions{K: -1})),
		must(g.Traverse(ctx, []string{udg.Root}, udg.TraverseOptions{Direction: udg.Both, Depth: -1})))
}

// edit changes, moves, removes or restores one file of a fixture on disk.
func edit(dir string, files []txtar.File, random *rand.Rand) error {
	f := files[random.IntN(len(files))]
	name, lines := filepath.Join(dir, f.Name), bytes.SplitAfter(f.Data, []byte("\n"))
	switch i := random.IntN(len(lines)); random.IntN(7) {
	case 0:
		return os.RemoveAll(name)
	case 1:
		name = filepath.Join(dir, path.Dir(files[random.IntN(len(files))].Name), path.Base(f.Name))
	case 2, 3:
		lines = slices.Delete(lines, i, i+1)
	case 4:
		lines = slices.Insert(lines, i, lines[random.IntN(len(lines))])
	case 5:
		lines = slices.Insert(lines, i, []byte("\n"))
	}
	return os.WriteFile(name, bytes.Join(lines, nil), 0o644)
}

func damage(cache string, random *rand.Rand) error {
	names := must(filepath.Glob(filepath.Join(cache, "*", "*")))
	if len(names) == 0 || random.IntN(3) > 0 {
		return nil
	}
	name := names[random.IntN(len(names))]
	data := must(os.ReadFile(name))
	data[random.IntN(len(data))] ^= 1
	return os.WriteFile(name, data, 0o644)
}

func TestCachedEqualsCold(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(5, 6))
	for n, files := range fixtures() {
		dir, cache := t.TempDir(), t.TempDir()
		if err := os.CopyFS(dir, must(txtar.FS(&txtar.Archive{Files: files}))); err != nil {
			t.Fatal(err)
		}
		tree, live := must(worktree.Open(dir, worktree.Options{})), must(udg.NewBuilder(udg.Options{Parsers: all.Parsers()}))
		for step := range 8 {
			snapshot := must(tree.Snapshot(ctx))
			reopened := must(udg.NewBuilder(udg.Options{Parsers: all.Parsers(), CacheDir: cache}))
			want := answers(t, cold(t, os.DirFS(dir)), random)
			for name, builder := range map[string]*udg.Builder{"an open builder": live, "a cache folder": reopened} {
				if got := answers(t, must(builder.Build(ctx, snapshot)), random); !reflect.DeepEqual(got, want) {
					t.Fatalf("fixture %d, step %d: %s gives\n%v\nwant\n%v", n, step, name, got, want)
				}
			}
			if err := errors.Join(reopened.Close(), damage(cache, random), edit(dir, files, random)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAnImportOfAnEmptyFolderHasNoEdge(t *testing.T) {
	g := cold(t, fstest.MapFS{"Main.qml": {Data: []byte("import \"parts\"\nItem {}\n")}, "parts": {Mode: fs.ModeDir}})
	for _, e := range must(g.Edges(t.Context(), "Main.qml")) {
		if e.Kind == udg.Imports {
			t.Errorf("got %v", e)
		}
	}
}

func TestEdgesOutlastTheProcess(t *testing.T) {
	fsys, cache := fstest.MapFS{}, t.TempDir()
	write := func(name, text string) { fsys[name] = &fstest.MapFile{Data: []byte(text)} }
	write("go.mod", "module shop\n")
	write("main.go", "package main\nimport \"shop/cart\"\nfunc main() { cart.Sum() }\n")
	var builder *udg.Builder
	for _, step := range []struct {
		why, name, text string
		reopen          bool
		resolved        int64
	}{
		{"nothing is stored", "cart/cart.go", "package cart\nfunc Sum() {}\n", true, 2},
		{"nothing changed", "cart/cart.go", "package cart\nfunc Sum() {}\n", true, 0},
		{"a body changed", "cart/cart.go", "package cart\n\nfunc Sum() { Sum() }\n", true, 1},
		{"a definition changed", "cart/cart.go", "package cart\nfunc Total() {}\n", true, 2},
		{"it changed back", "cart/cart.go", "package cart\nfunc Sum() {}\n", true, 0},
		{"a build file changed under stored edges", "go.mod", "module store\n", false, 2},
		{"a build file changed", "go.mod", "module store\n", true, 2},
	} {
		if write(step.name, step.text); step.reopen {
			builder = must(udg.NewBuilder(udg.Options{Parsers: all.Parsers(), CacheDir: cache}))
			defer builder.Close()
		}
		if got, want := network(t, must(builder.Build(t.Context(), fsys))), network(t, cold(t, fsys)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", step.why, got, want)
		}
		if err := builder.Flush(); err != nil || builder.Cost().Resolved != step.resolved {
			t.Errorf("%s: resolved %d files, want %d; %v", step.why, builder.Cost().Resolved, step.resolved, err)
		}
	}
}

func TestConcurrentQuestionsAgree(t *testing.T) {
	for n, files := range fixtures() {
		fsys := must(txtar.FS(&txtar.Archive{Files: files}))
		want, shared := answers(t, cold(t, fsys), rand.New(rand.NewPCG(0, 0))), cold(t, fsys)
		var wg sync.WaitGroup
		for seed := range uint64(8) {
			wg.Go(func() {
				if !reflect.DeepEqual(answers(t, shared, rand.New(rand.NewPCG(seed, 1))), want) {
					t.Errorf("fixture %d gives another answer", n)
				}
			})
		}
		wg.Wait()
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, save := range map[string]func([]byte) []byte{
		"CRLF":            func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"CR":              func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r")) },
		"byte order mark": func(b []byte) []byte { return append([]byte("\uFEFF"), b...) },
		"UTF-16": func(b []byte) []byte {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b))
		},
		"Latin-1":         func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("want:"), []byte("caf\xe9")) },
		"no last newline": func(b []byte) []byte { return bytes.TrimSuffix(b, []byte("\n")) },
	} {
		for _, files := range fixtures() {
			clean, saved := fstest.MapFS{}, fstest.MapFS{}
			for _, f := range files {
				if !bytes.Contains(f.Data, []byte("parses in part")) {
					clean[f.Name], saved[f.Name] = &fstest.MapFile{Data: f.Data}, &fstest.MapFile{Data: save(f.Data)}
				}
			}
			if got, want := network(t, cold(t, saved)), network(t, cold(t, clean)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s changes the graph around %s: %q", name, files[0].Name, got.Warnings)
			}
		}
	}
}

// Whatever the text, no parser panics, ids are unique and edges end at nodes.
func FuzzAnyTextGivesAWellFormedGraph(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, files := range fixtures() {
		for _, file := range files {
			cut := random.IntN(len(file.Data) + 1)
			f.Add(path.Ext(file.Name), slices.Concat(file.Data[:cut], file.Data[min(cut+random.IntN(9), len(file.Data)):]))
		}
	}
	f.Fuzz(func(t *testing.T, suffix string, text []byte) {
		if strings.ContainsAny(suffix, "/:") || !fs.ValidPath("a"+suffix) {
			t.Skip()
		}
		n, known := network(t, cold(t, fstest.MapFS{"a" + suffix: {Data: text}})), map[string]bool{}
		for _, node := range n.Nodes {
			if known[node.ID] || node.Span.Start > node.Span.End {
				t.Errorf("bad node %+v", node)
			}
			known[node.ID] = true
		}
		for _, e := range n.Edges {
			if !known[e.From] || !known[e.To] {
				t.Errorf("bad edge %+v", e)
			}
		}
		if warnings := strings.Join(n.Warnings, "\n"); strings.Contains(warnings, "panicked") {
			t.Error(warnings)
		}
	})
}

func TestBridges(t *testing.T) { udgtest.Run(t, "testdata/*.txtar", all.Parsers()...) }

func ExampleParsers() {
	ctx, files := context.Background(), fstest.MapFS{
		"tax.py":  {Data: []byte("def rate(): return 0.2\n")},
		"cart.py": {Data: []byte("import tax\ndef total(net): return net * tax.rate()\n")},
	}
	graph, err := udg.Build(ctx, files, udg.Options{Parsers: all.Parsers()})
	if err != nil {
		log.Fatal(err)
	}
	calls, err := graph.Network(ctx, udg.Filter{Kinds: []udg.EdgeKind{udg.Invokes}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(calls.Edges[0].From, "calls", calls.Edges[0].To)
	// Output: cart.py:total calls tax.py:rate
}
