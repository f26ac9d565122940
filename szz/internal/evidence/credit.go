package evidence

import (
	"cmp"
	"path"
	"slices"
	"sort"

	"github.com/faultline/faultline/internal/language"
	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/linediff"
	"github.com/faultline/faultline/szz/gitrepo"
)

// creditBlame gives the candidate a token that no newer commit has touched, as git blame would.
func (c *Candidate) creditBlame(t *tracedToken) {
	if !t.isBlamed {
		c.blamed.add(&t.weights)
		t.isBlamed = true
	}
}

// creditMove notes that the candidate moved or rewrapped a token's line, and changed nothing of it.
func (c *Candidate) creditMove(t *tracedToken) {
	c.creditBlame(t)
	c.moved.add(&t.weights)
}

// creditChange notes that the candidate changed a token's line.
func (c *Candidate) creditChange(t *tracedToken) {
	c.creditBlame(t)
	c.changed.add(&t.weights)
	if !t.isChanged {
		c.lastChanged.add(&t.weights)
		c.lastChangedTokens, t.isChanged = append(c.lastChangedTokens, t), true
	}
}

// creditWriting notes that the candidate wrote a token, whose trace ends there.
func (c *Candidate) creditWriting(t *tracedToken) {
	c.creditChange(t)
	c.wrote.add(&t.weights)
	c.writtenTokens, t.isWritten = append(c.writtenTokens, t), true
}

// credit decides what a commit did to the tokens within its hunks, line by line.
// It returns those that the file's older version has too, at their positions there.
func (t *trace) credit(c *Candidate, v *version, hunks []*hunk, tokens []placedToken) (older []placedToken, err error) {
	if len(tokens) == 0 {
		return nil, nil
	}
	alignRenames(hunks)
	removed, reformats := removedLines{}, map[*hunk]bool{}
	for _, h := range hunks {
		removed.add(h.old.text, h.Hunk, gitrepo.File{})
		reformats[h] = h.onlyReformats()
	}
	isIgnored, syntax := t.Ignore(c.Hash), lexer.For(v.Path)
	movesFunction := anyHas(tokens, weightOf(functionHeader))
	var unexplained []placedToken // on lines that stand nowhere in the older version
	for len(tokens) > 0 {
		line := int(tokens[0].line)
		n := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].line) > line })
		onLine, h := tokens[:n], hunkAt(hunks, line)
		if tokens = tokens[n:]; h == nil {
			continue // a merge's line that its first parent has after all
		}
		onlyForm := reformats[h] || h.onlyRewraps(line) || t.file.code != t.file.text && h.onlyCommentsDiffer(line, syntax)
		switch from, isMoved := removed.find(h, line, lettersMovedInFile); {
		case isMoved && !onlyForm:
			c.reorderedFunction = c.reorderedFunction || !movesFunction && anyHas(onLine, weightOf(inFunction))
			older = append(older, c.creditMoves(onLine, from.line)...)
		case h.firstSource(line) < 0 && reformats[h]:
			// A formatter put a bracket on a line of its own.
		case h.firstSource(line) < 0 || !isIgnored && !onlyForm && !h.new.mostlyKept(line):
			unexplained = append(unexplained, onLine...)
		default:
			older = append(older, c.creditEditedLine(h, onLine, onlyForm, isIgnored)...)
		}
	}
	if anyHas(unexplained, (*weights).atFix) && !v.Merge && v.Boundary == "" {
		if unexplained, err = t.followToOtherFiles(c, v, hunks, unexplained); err != nil {
			return nil, err
		}
	}
	for _, token := range unexplained {
		c.creditWriting(token.tracedToken)
	}
	return older, nil
}

// creditEditedLine is credit for the tokens of a line that descends from the hunk's old side.
func (c *Candidate) creditEditedLine(h *hunk, tokens []placedToken, onlyForm, isIgnored bool) (older []placedToken) {
	line := int(tokens[0].line)
	first, end := h.new.onLine(line)
	for _, t := range tokens {
		source := int(h.new.partner[min(first+int(t.index), end-1)])
		isNew := source < 0
		if isNew && (isIgnored || onlyForm) {
			source = h.firstSource(line)
		}
		switch {
		case isIgnored:
		case source < 0, onlyForm && t.fixUndoesForm(h, line, source, isNew):
			c.creditWriting(t.tracedToken)
			continue
		case onlyForm:
			c.creditMove(t.tracedToken)
		default:
			c.creditChange(t.tracedToken)
		}
		older = append(older, h.old.place(t.tracedToken, source))
	}
	return older
}

// fixUndoesForm reports whether a change of spacing or punctuation was the bug:
// the fix removes the punctuation, or puts the line back as it stood at the old token source.
func (t *tracedToken) fixUndoesForm(h *hunk, line, source int, isNew bool) bool {
	if t.hunk == nil {
		return false
	}
	isRemoved, oldLine := t.weights[removedToken] > 0, h.old.text.Key(h.old.lineOf(source))
	return isNew && isRemoved && t.hunk.onlyPunctuation ||
		(isRemoved || t.hunk.onlySpacing) && oldLine != h.new.text.Key(line) && t.hunk.addedLines[oldLine]
}

// hunkAt gives the hunk whose new side has a line, or nil.
func hunkAt(hunks []*hunk, line int) *hunk {
	if i := sort.Search(len(hunks), func(i int) bool { return hunks[i].NewEnd() > line }); i < len(hunks) && hunks[i].New <= line {
		return hunks[i]
	}
	return nil
}

// How many letters a run of lines needs to count as moved, as in git blame -M and -C.
const lettersMovedInFile, lettersMovedBetweenFiles = 20, 40

// removedLines has the lines that a commit removed, by their keys. It tells where an added line came from.
type removedLines map[uint64][]removedLine

type removedLine struct {
	file gitrepo.File
	text *linediff.Text
	line int
}

func (r removedLines) add(before *linediff.Text, h linediff.Hunk, file gitrepo.File) {
	const maxEqualLines = 16
	for line := h.Old; line < h.OldEnd(); line++ {
		if equal := r[before.Key(line)]; len(equal) < maxEqualLines {
			r[before.Key(line)] = append(equal, removedLine{file, before, line})
		}
	}
}

// find gives the removed line around which the most letters match those around a hunk's added line.
func (r removedLines) find(h *hunk, line, minLetters int) (best removedLine, ok bool) {
	const reach = 8 // lines
	text := h.new.text
	for _, old := range r[text.Key(line)] {
		matches := func(i int) bool {
			j := old.line + i - line
			return i >= h.New && i < h.NewEnd() && j >= 0 && j < old.text.Len() && text.Key(i) == old.text.Key(j)
		}
		from, to := line, line+1
		for line-from < reach && matches(from-1) {
			from--
		}
		for to-line < reach && matches(to) {
			to++
		}
		if n := letters(text, from, to); n >= minLetters {
			best, ok, minLetters = old, true, n+1
		}
	}
	return best, ok
}

// creditMoves credits the move of a line's tokens, and places them on the line that they came from.
func (c *Candidate) creditMoves(tokens []placedToken, oldLine int) (older []placedToken) {
	for _, t := range tokens {
		c.creditMove(t.tracedToken)
		older = append(older, placedToken{int32(oldLine), t.index, t.tracedToken})
	}
	return older
}

// followToOtherFiles looks for added lines among those that the commit removed from
// other files, and sends the trace there. It returns the tokens that are truly new.
func (t *trace) followToOtherFiles(c *Candidate, v *version, hunks []*hunk, tokens []placedToken) (written []placedToken, err error) {
	removed := removedLines{}
	if err := t.Tolerate(t.addRemovedElsewhere(removed, v)); err != nil {
		return nil, err
	}
	var files []gitrepo.File
	moved := map[gitrepo.File][]placedToken{}
	for i, token := range tokens {
		from, ok := removed.find(hunkAt(hunks, int(token.line)), int(token.line), lettersMovedBetweenFiles)
		if !ok {
			written = append(written, token)
			continue
		}
		if moved[from.file] == nil {
			files = append(files, from.file)
		}
		moved[from.file] = append(moved[from.file], c.creditMoves(tokens[i:i+1], from.line)...)
	}
	for _, file := range files {
		if anyHas(moved[file], (*weights).atFix) {
			if err := t.enqueue(file, moved[file], nil, 0); err != nil {
				return nil, err
			}
		}
	}
	return written, nil
}

// addRemovedElsewhere adds the lines that left the commit's other files of the same language, the closest first.
func (t *trace) addRemovedElsewhere(removed removedLines, v *version) error {
	const maxListed, maxRead = 2000, 40
	commit, err := t.ReadCommit(v.Commit)
	if err != nil || len(commit.Parents) == 0 {
		return err
	}
	changes, errListing := t.Repo.Changes(t.ctx, v.Commit, gitrepo.ChangeOptions{Limit: maxListed})
	changes = slices.DeleteFunc(changes, func(c gitrepo.Change) bool {
		return c.Old.IsZero() || c.Submodule || c.Path == v.Path || !sameFamily(c.Path, v.Path) || len(v.Sources) > 0 && c.Path == v.Sources[0].Path
	})
	slices.SortStableFunc(changes, func(a, b gitrepo.Change) int { return closeness(b.Path, v.Path) - closeness(a.Path, v.Path) })
	for _, c := range changes[:min(len(changes), maxRead)] {
		if c.Kind == gitrepo.Modified {
			// A file that has grown is seldom one that code was moved out of.
			before, errBefore := t.readBlob(c.Old)
			after, errAfter := t.readBlob(c.New)
			if cmp.Or(errBefore, errAfter) != nil || len(after) > len(before)+len(before)/50 {
				continue
			}
		}
		before, after, err := t.readPair(c.Old, c.New, nil)
		if err != nil {
			return err
		}
		for _, h := range linediff.Local(before, after) {
			removed.add(before, h, gitrepo.File{Commit: commit.Parents[0], Path: c.Path, Blob: c.Old})
		}
	}
	return cmp.Or(t.ctx.Err(), errListing)
}

// readPair reads two versions of a file in lines. A third version, if like is one, makes that quicker.
func (s *search) readPair(older, newer gitrepo.Hash, like *linediff.Text) (before, after *linediff.Text, err error) {
	if before, err = s.readLines(older, like); err == nil {
		after, err = s.readLines(newer, before)
	}
	return before, after, err
}

// sameFamily reports whether code may move between two files.
func sameFamily(a, b string) bool {
	if l := language.Of(a); l.IsProgram() {
		return l.Family == language.Of(b).Family
	}
	return path.Ext(a) == path.Ext(b)
}

// closeness is the length of two paths' common prefix, and more if they end in the same name.
func closeness(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if path.Base(a) == path.Base(b) {
		n += len(a)
	}
	return n
}
