package evidence

import (
	"slices"
	"sort"

	"github.com/faultline/faultline/internal/linediff"
	"github.com/faultline/faultline/internal/queue"
	"github.com/faultline/faultline/szz/gitrepo"
)

// A version is a version of a file on a trace, with the traced tokens that it holds.
type version struct {
	*gitrepo.Version
	tokens []placedToken
	// text may be nil until it is needed.
	text *linediff.Text
	// sinceRelevant counts the versions since the last that held code around the fix.
	sinceRelevant int
}

// A trace follows one file's tokens back through its versions, newest first.
type trace struct {
	*search
	file  *fixFile
	queue queue.Newest[*version]
	// queued has the versions in the queue, where branches of history may meet.
	queued  map[gitrepo.File]*version
	visited map[gitrepo.File]bool
}

// traceFiles selects the tokens of the fix's files, and traces them.
func (s *search) traceFiles() error {
	files := s.filesToTrace()
	for _, f := range files {
		if f.text != nil && s.ctx.Err() == nil {
			f.index()
		}
	}
	s.buildQuery(files)
	for _, f := range files {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := s.traceFile(f); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) traceFile(f *fixFile) error {
	advance, stop := s.readAhead(f)
	defer stop()
	tokens := selectTokens(f, &s.query)
	for _, token := range tokens {
		s.traced.add(&token.weights)
	}
	t := &trace{search: s, file: f, queued: map[gitrepo.File]*version{}, visited: map[gitrepo.File]bool{}}
	err := s.Tolerate(t.enqueue(gitrepo.File{Commit: s.parent.Hash, Path: f.OldPath}, tokens, f.text, 0))
	for ; err == nil && t.queue.Len() > 0; advance() {
		v := t.queue.Pop()
		delete(t.queued, v.File)
		err = s.Tolerate(t.visit(v))
	}
	return err
}

// enqueue goes on to the last change of a file, unless the trace is deep enough.
// The lines near the fix are followed twice as deep, and those at the fix to any depth.
func (t *trace) enqueue(file gitrepo.File, tokens []placedToken, text *linediff.Text, sinceRelevant int) error {
	const maxSinceRelevant, sideFileDepth = 4, 10
	relevant := func(w *weights) float32 {
		return w.aroundFix() + w[forerunner] + w[deletedTestLine] + w[besideTestHunk]
	}
	if sinceRelevant++; anyHas(tokens, relevant) || t.file.text == nil {
		sinceRelevant = 0
	}
	limit := t.Depth
	if t.file.weight == 0 && len(t.hunks) > 0 {
		limit = min(limit, sideFileDepth)
	} else if anyHas(tokens, weightOf(nearbyLine)) {
		limit *= 2
	}
	if (len(t.visited) >= limit || sinceRelevant > maxSinceRelevant) && !anyHas(tokens, (*weights).atFix) {
		return nil
	}
	last, err := t.Repo.LastChange(t.ctx, file.Commit, file.Path)
	if err != nil {
		return err
	}
	v := &version{last, tokens, text, sinceRelevant}
	if same := t.queued[v.File]; same != nil {
		same.tokens, same.sinceRelevant = append(same.tokens, tokens...), min(same.sinceRelevant, sinceRelevant)
	} else if len(tokens) > 0 || !t.visited[v.File] {
		t.queued[v.File] = v
		t.queue.Push(v, v.Time.Unix())
	}
	return nil
}

// readLines reads a blob in lines. A binary or oversized one has none. like, if
// not nil, is another version of the file, whose way of comparing lines is kept.
func (s *search) readLines(blob gitrepo.Hash, like *linediff.Text) (*linediff.Text, error) {
	data, err := s.readBlob(blob)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes || linediff.IsBinary(data) {
		data = nil
	}
	if like != nil {
		return like.Like(data), nil
	}
	return linediff.NewText(data, true), nil
}

// visit credits the commit of one version, and passes on the tokens that are older.
func (t *trace) visit(v *version) (err error) {
	t.Notice(v.Version)
	t.file.tracedTo = v.Time
	if !slices.IsSortedFunc(v.tokens, byPosition) {
		slices.SortStableFunc(v.tokens, byPosition)
	}
	if v.text == nil {
		v.text, err = t.readLines(v.Blob, t.file.text)
	}
	sources := v.Sources
	if len(sources) == 0 {
		sources = []gitrepo.File{{}} // A new file is compared with an empty one.
	}
	texts := make([]*linediff.Text, len(sources))
	for i := 0; i < len(sources) && err == nil; i++ {
		texts[i], err = t.readLines(sources[i].Blob, v.text)
	}
	if err != nil {
		return t.visitUnreadable(v, err)
	}

	// older has the tokens that go on to each source, and own those in the commit's hunks.
	older, own := make([][]placedToken, len(texts)), v.tokens
	if v.Merge {
		// A merge passes each line to a parent that has it. Only what none has is its own work.
		for i, before := range texts {
			older[i], own = splitByHunks(linediff.Local(before, v.text), own)
		}
	}
	if !v.Merge || anyHas(own, (*weights).atFix) {
		lineHunks := linediff.Local(texts[0], v.text)
		hunks := tokenizeHunks(texts[0], v.text, lineHunks)
		c := t.candidateOf(v, hunks)
		if !v.Merge {
			t.noteNearbyHunks(c, hunks, own)
			older[0], own = splitByHunks(lineHunks, own)
		}
		kept, err := t.credit(c, v, hunks, own)
		if err != nil {
			return err
		}
		older[0] = slices.Concat(older[0], kept, c.passToForerunners(hunks, own, t.file.syntax))
	}
	for i, source := range v.Sources {
		if err := t.enqueue(source, older[i], texts[i], v.sinceRelevant); err != nil {
			return err
		}
	}
	return nil
}

// visitUnreadable passes a version whose content is missing. Its commit is credited with all its tokens.
func (t *trace) visitUnreadable(v *version, cause error) error {
	if err := t.Tolerate(cause); err != nil {
		return err
	}
	if !v.Merge || len(v.tokens) > 0 {
		v.text = nil // With no hunks, a text would pass for one that was only respaced.
		c := t.candidateOf(v, nil)
		t.Notice(&gitrepo.Version{File: v.File, Boundary: cause.Error()})
		for _, token := range v.tokens {
			c.creditWriting(token.tracedToken)
		}
	}
	for _, source := range v.Sources {
		if err := t.enqueue(source, nil, nil, v.sinceRelevant); err != nil {
			return err
		}
	}
	return nil
}

// candidateOf gives a version's candidate. On the first visit it matches the hunks with the query.
func (t *trace) candidateOf(v *version, hunks []*hunk) *Candidate {
	c := t.candidate(v.Commit)
	if t.visited[v.File] {
		return c
	}
	if depth := len(t.visited); c.isElsewhere() || t.file.weight > 0 && depth < c.depth {
		c.depth, c.sinceRelevant = depth, v.sinceRelevant
	}
	t.visited[v.File], c.fixFiles[t.file] = true, true
	c.createdFile = c.createdFile || len(v.Sources) == 0 && t.file.weight > 0
	if !v.Merge && (t.file.weight > 0 || !t.file.isTest) {
		c.inFixFiles.add(&t.query, hunks)
	}
	if len(hunks) == 0 && len(v.Sources) == 1 && v.Sources[0].Blob != v.Blob && v.text != nil && v.text.Len() > 0 {
		c.respacedFiles++
	}
	return c
}

// splitByHunks parts sorted tokens into those outside the hunks, at their older positions, and those inside.
func splitByHunks(hunks []linediff.Hunk, tokens []placedToken) (outside, inside []placedToken) {
	outside = make([]placedToken, 0, len(tokens))
	shift := 0
	for _, token := range tokens {
		for len(hunks) > 0 && hunks[0].NewEnd() <= int(token.line) {
			shift, hunks = hunks[0].OldEnd()-hunks[0].NewEnd(), hunks[1:]
		}
		if len(hunks) > 0 && hunks[0].New <= int(token.line) {
			inside = append(inside, token)
		} else {
			token.line += int32(shift)
			outside = append(outside, token)
		}
	}
	return outside, inside
}

// noteNearbyHunks notes what a commit did next to the traced tokens that no blame can show, such as removing code.
func (t *trace) noteNearbyHunks(c *Candidate, hunks []*hunk, tokens []placedToken) {
	const margin = 2 // lines
	for _, h := range hunks {
		var nearby weights
		fingerprint := h.fingerprint()
		first := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].line) >= h.New-margin })
		for _, token := range tokens[first:] {
			if int(token.line) >= h.NewEnd()+margin {
				break
			}
			nearby.add(&token.weights)
			if token.hunk != nil && fingerprint != 0 && token.hunk.opposite == fingerprint && !slices.Contains(c.revertedBy, token.hunk) {
				c.revertedBy = append(c.revertedBy, token.hunk)
			}
		}
		if len(h.old.tokens) > len(h.new.tokens)+2 {
			c.removedNearFix = max(c.removedNearFix, min(nearby.atFix()+nearby[nearbyLine], 1))
		}
		if nearby.aroundFix() == 0 {
			continue
		}
		for key := range trigrams(h.old.tokens) {
			c.restoredAroundFix = c.restoredAroundFix || c.inFixFiles.removedCode[key] && t.query.addedTrigrams[key]
		}
		c.addedAroundFix += len(h.new.tokens)
		c.removedAroundFix += len(h.old.tokens)
		if len(h.old.tokens)+len(h.new.tokens) < maxTokensForWords {
			h.align()
			for side, i := range h.changedWords {
				c.wordsAroundFix |= t.query.wordsIn(side, i)
			}
		}
	}
}
