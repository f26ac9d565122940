package evidence

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"time"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/linediff"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/szz/gitrepo"
)

// How much of a fix is traced. The heaviest files and hunks are taken.
const (
	maxFiles     = 16
	maxFileBytes = 16 << 20
	// maxSideFiles bounds the files without a hunk of weight, such as tests.
	maxSideFiles = 3
	maxHunks     = 200
	// maxHunkLines is how much is traced of a longer hunk.
	maxHunkLines = 1000
	maxFixLines  = 10000
)

// A fixFile is a file that the fix changes, as the fix's parent has it.
type fixFile struct {
	gitrepo.Change
	syntax lexer.Syntax
	// importance is that of its path: see importanceOf.
	importance float64
	isTest     bool
	// text is nil if the file is binary or too large.
	text *linediff.Text
	// code is text with its comments blanked out, unless the fix changes only comments.
	code *linediff.Text
	// fixed is its content after the fix.
	fixed []byte
	hunks []*fixHunk
	// weight is the sum of its hunks' weights.
	weight float64
	// functions is set only if the file is traced, as are the fields below.
	functions lexer.Functions
	// all has the tokens of text.
	all tokenRange
	// uses counts the occurrences of each word.
	uses map[uint64]int
	// tracedTo is the time of the oldest version that was read.
	tracedTo time.Time
}

// A fixHunk is one aligned hunk of the fix.
type fixHunk struct {
	*hunk
	file *fixFile
	// weight is its share of the fix.
	weight float64
	// movedLines has the deleted lines that the fix adds again elsewhere, or only reindents.
	movedLines map[int]bool
	// addedLines has the keys of its new lines.
	addedLines keySet
	// onlySpacing means that it changes no token and no line break.
	onlySpacing bool
	// onlyPunctuation means that it changes no word, so that a change of quotes or brackets may be the bug.
	onlyPunctuation bool
	// opposite is the fingerprint of a hunk that it would revert.
	opposite uint64
	// messageMatch is, from 0 to 1, how much of the fix's message its changed words have.
	messageMatch float64
	// subjectMatch is, from 0 to 1, how much of the fix's subject its lines have.
	subjectMatch float64
	// uniqueness is 1 divided by how often the fix makes the same change.
	uniqueness float64
}

var changeLog = lazyregexp.New(`(?i)^(change(s|log)?|news|release.?notes?|history|readme|authors|maintainers|todo|\.mailmap)([._-].*)?$`)

// importanceOf is 1 for the product's source, less for its build files and data,
// and 0 for what only follows a fix: tests, documents and change logs.
func importanceOf(file string) float64 {
	role := filerole.Of(file)
	switch isSource := role&filerole.Source != 0; {
	case role&filerole.Test != 0, !isSource && (role&(filerole.Document|filerole.Translation) != 0 || changeLog().MatchString(path.Base(file))):
		return 0
	case !isSource || role&(filerole.Example|filerole.Vendored) != 0:
		return 0.4
	}
	return 1
}

// readFix cuts the fix into hunks, and weighs them.
func (s *search) readFix() error {
	for _, d := range s.Diffs {
		if d.Submodule {
			continue
		}
		f := &fixFile{Change: d.Change, syntax: lexer.For(d.OldPath), importance: importanceOf(d.OldPath), isTest: filerole.Of(d.OldPath)&filerole.Test != 0}
		if s.files = append(s.files, f); d.Hunks == nil {
			continue
		}
		before, errBefore := s.readBlob(d.Old)
		after, errAfter := s.readBlob(d.New)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return err
		}
		if size := max(len(before), len(after)); size <= maxFileBytes {
			f.diffCode(before, after)
		} else if err := s.Tolerate(fmt.Errorf("%w: %s has %d bytes, and the ranker traces the lines of files up to %d MiB", gitrepo.ErrTooBig, d.Path, size, maxFileBytes>>20)); err != nil {
			return err
		}
	}
	if s.weighHunks(func(h *fixHunk) float64 { return h.file.importance * h.size() }) {
		return nil
	}
	// The fix changes no code of the product. Its tests are the next best thing, and then its comments.
	changesCode := func(f *fixFile) bool {
		return slices.ContainsFunc(f.hunks, func(h *fixHunk) bool { return h.size() > 0 })
	}
	if !slices.ContainsFunc(s.files, changesCode) {
		for _, f := range s.files {
			f.diffComments()
		}
	}
	if !s.weighHunks(func(h *fixHunk) float64 { return h.size() * (0.2 + rank.Indicator(h.file.isTest)) }) {
		s.weighHunks(func(*fixHunk) float64 { return 1 })
	}
	return nil
}

// readBlob reads a file's content. The zero hash has none.
func (s *search) readBlob(blob gitrepo.Hash) ([]byte, error) {
	if err := s.ctx.Err(); err != nil || blob.IsZero() {
		return nil, err
	}
	return s.Repo.ReadText(blob)
}

// diffCode finds the hunks without regard to comments, and to spacing unless that is what the fix mends.
func (f *fixFile) diffCode(before, after []byte) {
	f.fixed = after
	oldCode, newCode := f.syntax.Code(before), f.syntax.Code(after)
	compare := func(ignoreSpace bool) {
		f.text, f.code = linediff.NewText(before, ignoreSpace), linediff.NewText(oldCode, ignoreSpace)
		f.findHunks(newCode)
	}
	if f.syntax.IndentMatters {
		if compare(false); slices.ContainsFunc(f.hunks, (*fixHunk).onlyReindents) {
			return
		}
	}
	// A space that parts or joins words, as in a string, is a change too.
	keys := func(text *linediff.Text) []uint64 { return new(tokenize(text, 0, text.Len())).keys() }
	if compare(true); len(f.hunks) == 0 && !slices.Equal(keys(f.code), keys(f.code.Like(newCode))) {
		compare(false)
	}
}

// diffComments finds the hunks again with comments taken for code, and with spacing if nothing else changed.
func (f *fixFile) diffComments() {
	if f.code = f.text; f.text == nil {
		return
	}
	if f.findHunks(f.fixed); len(f.hunks) == 0 {
		f.text = linediff.NewText(f.text.Data, false)
		f.code = f.text
		f.findHunks(f.fixed)
	}
}

// findHunks compares f.code with its new form.
func (f *fixFile) findHunks(newCode []byte) {
	before, after := f.code, f.code.Like(newCode)
	f.hunks = nil
	addedToFile := keySet{}
	for _, d := range tokenizeHunks(before, after, linediff.Local(before, after)) {
		if d.OldLen > maxHunkLines || d.NewLen > maxHunkLines {
			d.OldLen, d.NewLen = min(d.OldLen, maxHunkLines), min(d.NewLen, maxHunkLines)
			d.old, d.new = tokenize(before, d.Old, d.OldEnd()), tokenize(after, d.New, d.NewEnd())
		}
		d.align()
		h := &fixHunk{
			hunk: d, file: f, movedLines: map[int]bool{}, addedLines: keySet{}, opposite: -d.fingerprint(),
			onlySpacing: d.changedTokens() == 0 && d.OldLen == d.NewLen, onlyPunctuation: true,
		}
		for range d.changedWords {
			h.onlyPunctuation = false
		}
		for line := h.New; line < h.NewEnd(); line++ {
			h.addedLines[after.Key(line)], addedToFile[after.Key(line)] = true, true
		}
		f.hunks = append(f.hunks, h)
	}
	for _, h := range f.hunks {
		reindents := h.onlyReindents()
		for line := h.Old; line < h.OldEnd(); line++ {
			h.movedLines[line] = reindents || addedToFile[before.Key(line)] && letters(before, line, line+1) >= 4
		}
	}
}

// size grows slowly with the tokens that a hunk changes. Imports count for little.
func (h *fixHunk) size() float64 {
	changed := h.changedTokens()
	if changed == 0 {
		return rank.Indicator(h.onlyReindents())
	}
	size := 1 + 0.25*math.Log(float64(changed))
	for _, side := range h.sides() {
		for line := side.firstLine; line < side.endLine(); line++ {
			if from, to := side.onLine(line); from < to && !h.file.syntax.IsImport(string(side.text.Line(line))) {
				return size
			}
		}
	}
	return 0.1 * size
}

// function gives the function that a hunk lies in, or nil.
func (h *fixHunk) function() *lexer.Function {
	function := h.file.functions.At(h.Old)
	if h.OldLen == 0 && function != h.file.functions.At(h.Old-1) {
		return nil
	}
	return function
}

// weighHunks shares a weight of 1 among the hunks. It reports false if none gets any.
func (s *search) weighHunks(weigh func(*fixHunk) float64) bool {
	s.hunks = nil
	for _, f := range s.files {
		for _, h := range f.hunks {
			h.weight = weigh(h) * rank.Indicator(f.Kind != gitrepo.Added)
			s.hunks = append(s.hunks, h)
		}
	}
	slices.SortStableFunc(s.hunks, func(a, b *fixHunk) int { return cmp.Compare(b.weight, a.weight) })
	total, lines := 0.0, 0
	for i, h := range s.hunks {
		h.weight *= rank.Indicator(i < maxHunks && lines < maxFixLines)
		total, lines = total+h.weight, lines+h.OldLen+h.NewLen
	}
	s.hunks = slices.DeleteFunc(s.hunks, func(h *fixHunk) bool { return h.weight == 0 })
	for _, h := range s.hunks {
		h.weight /= total
		h.file.weight += h.weight
	}
	return total > 0
}

// filesToTrace picks the files whose history is read, the heaviest first.
func (s *search) filesToTrace() (traced []*fixFile) {
	files := slices.DeleteFunc(slices.Clone(s.files), func(f *fixFile) bool { return f.Kind == gitrepo.Added })
	slices.SortStableFunc(files, func(a, b *fixFile) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.importance, a.importance))
	})
	sideFiles := 0
	for _, f := range files {
		switch {
		case f.weight > 0 || len(s.hunks) == 0:
			traced = append(traced, f)
		case sideFiles < maxSideFiles && (f.isTest || f.importance > 0):
			traced, sideFiles = append(traced, f), sideFiles+1
		}
	}
	return traced[:min(len(traced), maxFiles)]
}

// index finds the file's functions and tokens.
func (f *fixFile) index() {
	f.functions, f.all, f.uses = f.syntax.Functions(f.text.Data), tokenize(f.text, 0, f.text.Len()), map[uint64]int{}
	for _, token := range f.all.tokens {
		if token.Word {
			f.uses[token.Key]++
		}
	}
}

// linesAround gives the lines of a hunk's old side with a margin.
func (h *fixHunk) linesAround(margin int) (from, to int) {
	return max(h.Old-margin, 0), min(h.OldEnd()+margin, h.file.text.Len())
}
