package udg

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/faultline/faultline/internal/store"
)

// Limits on one file. What passes them is named in the graph's warnings.
const (
	// DefaultMaxFileSize is the size of the largest file in a graph.
	DefaultMaxFileSize = 4 << 20
	// MaxNesting is how many brackets may be open at once in a file that is parsed.
	MaxNesting = 2000
	// MaxMeanLine is the longest mean line of a file that is parsed. Beyond it a
	// file of over ten times that size is taken to be minified.
	MaxMeanLine = 2000
)

// MaxNamesakes is how many definitions of one name in one scope a use chooses
// among, and how many wildcard imports of one scope it searches. Those beyond it
// are still nodes.
const MaxNamesakes = 256

// formatVersion is part of every cache key. Change it with anything that is
// stored, or that decides what is, as the resolver does.
const formatVersion = "udg/8"

// Options configure a [Builder]. With the zero value, a graph has only
// directories and files.
type Options struct {
	// Parsers are the languages understood. Of two that take a suffix, the later
	// wins. The earlier reads the files that the later gives up on, and adds the
	// definitions that the later loses to syntax errors.
	Parsers []Parser
	// Languages, if not empty, keeps only the files of the languages named.
	Languages []string
	// CacheDir is a folder in which work outlasts the process. Several processes
	// may share it. If it is empty, nothing is written.
	CacheDir string
	// CacheSize caps the cache in bytes. Zero means 1 GiB.
	CacheSize int64
	// MaxFileSize replaces DefaultMaxFileSize.
	MaxFileSize int64
}

// Cost counts the work that a [Builder] and its graphs have done.
type Cost struct {
	Listed   int64 `json:"listed"`   // folders listed
	Read     int64 `json:"read"`     // files read
	Parsed   int64 `json:"parsed"`   // files parsed
	Resolved int64 `json:"resolved"` // files whose edges were resolved
}

// A Builder makes graphs that share their work. It is safe for concurrent use.
type Builder struct {
	languages   []*language
	bySuffix    map[string]*language
	filtered    bool
	maxFileSize int64
	fingerprint string // of all that a listing depends on
	store       *store.Store
	lasting     bool // whether the store outlasts the process

	// What the latest graphs worked out, for the next to start from.
	lastRoot  atomic.Pointer[folder]
	lastNames atomic.Pointer[nameIndex]
	lastWhole atomic.Pointer[whole]
	postings  postings
	// configuration holds the path of each file that an import rule has read.
	configuration sync.Map

	listed, read, parsed, resolved atomic.Int64
}

// A language is a parser as one builder uses it.
type language struct {
	Language
	parser Parser
	key    string
	shown  bool
	// fallback reads what parser cannot. It may be nil.
	fallback Parser
}

// NewBuilder checks the options and opens the cache.
func NewBuilder(opts Options) (*Builder, error) {
	b := &Builder{
		bySuffix:    map[string]*language{},
		filtered:    len(opts.Languages) > 0,
		maxFileSize: cmp.Or(max(opts.MaxFileSize, 0), DefaultMaxFileSize),
	}
	keys := []string{formatVersion, strconv.FormatInt(b.maxFileSize, 10)}
	var names []string
	for _, p := range opts.Parsers {
		l := &language{Language: p.Language(), parser: p}
		if l.Name == "" || len(l.Suffixes) == 0 {
			return nil, fmt.Errorf("%w: parser %T names no language or no suffix", ErrOption, p)
		}
		l.key = strings.Join(append([]string{l.Name, l.Version}, l.Suffixes...), " ")
		l.shown = !b.filtered || slices.Contains(opts.Languages, l.Name)
		if earlier := b.bySuffix[l.Suffixes[0]]; earlier != nil {
			l.fallback, l.key = earlier.parser, l.key+" or "+earlier.key
		}
		for _, suffix := range l.Suffixes {
			b.bySuffix[suffix] = l
		}
		b.languages, keys, names = append(b.languages, l), append(keys, l.key), append(names, l.Name)
	}
	slices.Sort(names)
	for _, name := range opts.Languages {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%w: no parser for language %q; there are: %s", ErrOption, name, strings.Join(slices.Compact(names), ", "))
		}
	}
	key := store.NewKey(keys...)
	b.fingerprint = string(key[:])

	dir := opts.CacheDir
	if b.lasting = dir != ""; b.lasting {
		dir = filepath.Join(dir, "graph")
	}
	b.store = store.Open(dir, opts.CacheSize)
	return b, nil
}

// Build lists the text files of fsys, which must not change while the graph is
// in use. It follows no link. One bad file never fails it: see [Graph.Warnings].
//
// An [fs.DirEntry] may have a method ContentID() string that gives the git id
// of its file or folder; what was seen before under that id is then not read.
// Ignore rules are the file system's concern: see udg/worktree.
func (b *Builder) Build(ctx context.Context, fsys fs.FS) (*Graph, error) {
	g := &Graph{builder: b, fsys: fsys}
	g.links.tree.graph, g.links.finders, g.links.index = g, map[*language]Finder{}, map[name][]symbol{}
	var err error
	if g.root, err = list(ctx, g, b.lastRoot.Load()); err != nil {
		return nil, err
	}
	b.lastRoot.Store(g.root)
	return g, nil
}

// Build makes one graph, which needs no closing. A cache folder needs a [Builder].
func Build(ctx context.Context, fsys fs.FS, opts Options) (*Graph, error) {
	if opts.CacheDir != "" {
		return nil, fmt.Errorf("%w: CacheDir needs NewBuilder, whose Close writes the cache", ErrOption)
	}
	b, err := NewBuilder(opts)
	if err != nil {
		return nil, err
	}
	return b.Build(ctx, fsys)
}

// Cost tells the work done so far.
func (b *Builder) Cost() Cost {
	return Cost{Listed: b.listed.Load(), Read: b.read.Load(), Parsed: b.parsed.Load(), Resolved: b.resolved.Load()}
}

// Flush writes the work done so far to the cache folder.
func (b *Builder) Flush() error { return b.store.Flush() }

// Close flushes and releases the cache. An error means only that some work was
// not saved. The builder's graphs still answer, but cache nothing more.
func (b *Builder) Close() error { return b.store.Close() }

func (b *Builder) languageOf(name string) *language {
	return b.bySuffix[strings.ToLower(path.Ext(name))]
}
