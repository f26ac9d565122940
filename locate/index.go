package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/gitattr"
	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/store"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/locate/internal/history"
	"github.com/faultline/faultline/locate/internal/ranker"
	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/udg"
)

const defaultCacheSize = 2 << 30

// An index holds the caches that a locator's snapshots share.
type index struct {
	repo    *gitrepo.Repo // Nil if there is no history.
	builder *udg.Builder
	store   *store.Store
	history *history.Index
	// indexes is nil if the locator is lazy.
	indexes *ranker.IndexCache
	// latest is the snapshot that the next one starts from.
	latest atomic.Pointer[Snapshot]
	closed atomic.Bool
}

func newIndex(repo *gitrepo.Repo, opts Options) (*index, error) {
	size, dir := cmp.Or(max(opts.CacheSize, 0), defaultCacheSize), opts.CacheDir
	builder, err := udg.NewBuilder(udg.Options{Parsers: opts.Parsers, Languages: opts.Languages, CacheDir: dir, CacheSize: size/4 + 1})
	if err != nil {
		return nil, err
	}
	if dir != "" {
		dir = filepath.Join(dir, "locate")
	}
	ix := &index{repo: repo, builder: builder}
	if !opts.Lazy {
		ix.indexes = new(ranker.IndexCache)
	}
	ix.store = store.Open(dir, size/4*3+1)
	ix.history = history.New(repo, ix.store)
	return ix, nil
}

func (ix *index) close() error {
	ix.closed.Store(true)
	return errors.Join(ix.store.Close(), ix.builder.Close())
}

// snapshot indexes some files, and the history up to commit if that is not zero.
func (ix *index) snapshot(ctx context.Context, fsys fs.FS, commit gitrepo.Hash) (*Snapshot, error) {
	s, old := &Snapshot{index: ix, commit: commit}, cmp.Or(ix.latest.Load(), new(Snapshot))
	s.corpus.Indexes = ix.indexes
	var filesErr, logErr error
	sameHistory := ix.history.IsCurrent(old.log, commit)
	steps := []func(){
		func() { filesErr = s.readFiles(ctx, fsys, old) },
		func() {
			if s.log = old.log; !sameHistory {
				s.log, logErr = ix.history.Log(ctx, commit)
			}
		},
	}
	if err := cmp.Or(parallel.For(ctx, len(steps), func(i int) { steps[i]() }), filesErr, logErr); err != nil {
		return nil, err
	}
	samePath := func(a, b udg.File) bool { return a.Path == b.Path }
	if sameHistory && slices.EqualFunc(s.files, old.files, samePath) {
		s.corpus.Past = old.corpus.Past
	} else {
		s.corpus.Past = s.log.Commits(s.corpus.Files)
	}
	if s.corpus.Activity = old.corpus.Activity; !sameHistory || s.corpus.Catalog != old.corpus.Catalog {
		s.corpus.Activity = new(ranker.ActivityCache)
	}
	if s.log.Warning != "" {
		s.warnings = slices.Insert(s.warnings, 0, s.log.Warning)
	}
	ix.latest.Store(s)
	return s, nil
}

// readFiles summarises the files that old does not have.
func (s *Snapshot) readFiles(ctx context.Context, fsys fs.FS, old *Snapshot) (err error) {
	if s.graph, err = s.index.builder.Build(ctx, fsys); err != nil {
		return err
	}
	s.files, s.warnings = s.graph.Files(), s.graph.Warnings()
	s.corpus.Files = make([]*ranker.File, len(s.files))
	var unknown []int
	before := 0
	for i, f := range s.files {
		for before < len(old.files) && old.files[before].Path < f.Path {
			before++
		}
		if before < len(old.files) && old.files[before] == f && !old.unread {
			s.corpus.Files[i] = old.corpus.Files[before]
		} else {
			unknown = append(unknown, i)
		}
	}
	errs := make([]error, len(unknown))
	if err := parallel.For(ctx, len(unknown), func(n int) {
		s.corpus.Files[unknown[n]], errs[n] = s.readFile(s.files[unknown[n]])
	}); err != nil {
		return err
	}
	for n, err := range errs {
		if err != nil {
			s.unread, s.warnings = true, append(s.warnings, fmt.Sprintf("%s: ranked by its path alone: %v", s.files[unknown[n]].Path, err))
		}
	}
	s.corpus.Form, s.corpus.Catalog = s.readForms(), ranker.NewCatalog(s.corpus.Files, &old.corpus)
	s.corpus.Origins = ranker.FindOrigins(s.corpus.Files, s.readAttributes())
	return nil
}

func isCode(f udg.File) bool {
	return f.Language != "" || filerole.OfSuffix(f.Path)&filerole.Source != 0
}

// readLimit is how many bytes of a file are matched. Data and translations can
// be most of a repository's bytes, and fixes seldom land in them.
func readLimit(f udg.File) int {
	switch {
	case filerole.OfSuffix(f.Path)&filerole.Translation != 0:
		return 2 << 10
	case !isCode(f):
		return 256 << 10
	}
	return udg.DefaultMaxFileSize
}

// cached gives what build makes of a file's text, from the cache if it is there.
// kind must name build, and all else that the value depends on but the content and the language.
func cached[T interface{ Encode() []byte }](s *Snapshot, kind string, f udg.File, decode func([]byte) (T, bool), build func(text string) T) (value T, err error) {
	key := store.NewKey(kind, digest.Format, lexer.For(f.Path).Name, strconv.Itoa(readLimit(f)), f.ContentID)
	if data, ok := s.index.store.Get(key); ok {
		if value, ok := decode(data); ok {
			return value, nil
		}
	}
	text, err := s.graph.Text(f.Path)
	if err != nil {
		return value, err
	}
	data := build(string(text[:min(len(text), readLimit(f))])).Encode()
	s.index.store.Put(key, data)
	value, _ = decode(data) // This shares the stored bytes, and lets go of the text.
	return value, nil
}

func (s *Snapshot) readFile(f udg.File) (*ranker.File, error) {
	summary, err := cached(s, "summary", f, digest.DecodeSummary, func(text string) digest.Summary {
		return digest.Summarize(lexer.For(f.Path), text)
	})
	return ranker.NewFile(f.Path, summary, f.Language != ""), err
}

// readForms reads the repository's issue templates.
func (s *Snapshot) readForms() clues.Form {
	form := clues.Form{}
	for _, f := range s.files {
		if strings.Contains(f.Path, "ISSUE_TEMPLATE") || strings.Contains(f.Path, "issue_template") {
			text, _ := s.graph.Text(f.Path) // Summarising it has told of any failure.
			form.Add(string(text))
		}
	}
	return form
}

// readAttributes reads the lines of the repository's .gitattributes files that mark
// copies and generated files. Those of a deeper folder come later.
func (s *Snapshot) readAttributes() (rules []gitattr.Rule) {
	var folders []string
	for _, f := range s.files {
		if folder, ok := strings.CutSuffix(f.Path, ".gitattributes"); ok && (folder == "" || strings.HasSuffix(folder, "/")) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	for _, folder := range folders {
		text, _ := s.graph.Text(folder + ".gitattributes") // Summarising it has told of any failure.
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "linguist-") {
				rules = append(rules, gitattr.Parse(folder, line, false)...)
			}
		}
	}
	return rules
}
