package locate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/locate/internal/testfile"
	"github.com/faultline/faultline/udg"
)

// A reader gives the ranker the details of a snapshot's files during one query,
// and remembers which could not be read.
type reader struct {
	*Snapshot
	ctx context.Context

	mu       sync.Mutex
	failures map[int]error
	// lostHistory is set if an earlier version of a file could not be read.
	lostHistory atomic.Bool
}

// note remembers err, if there is one, for the result's warnings.
func (r *reader) note(file int, err error) {
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.failures[file] = err
	}
}

func (r *reader) warnings() (warnings []string) {
	for _, file := range slices.Sorted(maps.Keys(r.failures)) {
		warnings = append(warnings, fmt.Sprintf("%s: not read closely: %v", r.files[file].Path, r.failures[file]))
	}
	if r.lostHistory.Load() {
		warnings = append(warnings, "earlier versions of the best files could not be read, as in a partial clone, so the history of their lines counts for less")
	}
	return warnings
}

func (r *reader) Text(file int) string {
	text, err := r.graph.Text(r.files[file].Path)
	r.note(file, err)
	return string(text)
}

func (r *reader) Passages(file int) digest.Passages {
	f := r.files[file]
	passages, err := cached(r.Snapshot, "passages", f, digest.DecodePassages, func(text string) digest.Passages {
		return digest.Split(text, digest.Definitions(lexer.For(f.Path), text))
	})
	r.note(file, err)
	return passages
}

func (r *reader) Parse(file int) (defs []digest.Definition, _ digest.Blocks) {
	f := r.files[file]
	nodes, err := r.graph.Entities(r.ctx, f.Path)
	r.note(file, cmp.Or(err, r.graph.ParseError(r.ctx, f.Path)))
	var spans []udg.Span
	for _, n := range nodes {
		if !n.Declaration {
			defs = append(defs, digest.Definition{Name: strings.Split(n.Qualified, "."), Span: n.Span, Kind: n.Kind, ID: n.ID})
			spans = append(spans, n.Span)
		}
	}
	// The spans are all that the blocks take from the parser, so they stand for it in the key.
	blocks, err := cached(r.Snapshot, fmt.Sprint("blocks at ", spans), f, digest.DecodeBlocks, func(text string) digest.Blocks {
		return digest.SplitBlocks(lexer.For(f.Path), text, defs)
	})
	r.note(file, err)
	return defs, blocks
}

func (r *reader) Footprint(file, age int) textindex.Bag {
	keys, err := r.index.history.Footprint(r.ctx, r.log, age, r.files[file].Path)
	if err != nil {
		r.lostHistory.Store(true)
	}
	return keys
}

func (r *reader) Tests(file int) *testfile.File {
	tests, err := testfile.Read(r.ctx, r.graph, r.files[file].Path)
	r.note(file, err)
	return tests
}
