package evidence

import "github.com/faultline/faultline/internal/lexer"

// This file follows code through a commit that rewrote its line. Blame ends at
// such a commit, although the fault may have been in the line that it replaced.

// An oldLine is a line that a commit removed.
type oldLine struct {
	hunk *hunk
	line int
}

// passToForerunners takes tokens within a commit's hunks, and finds for each line
// at the fix that the commit wrote the removed line that is most like it. It returns
// the tokens that stood there too, as new ones with the relation forerunner.
func (c *Candidate) passToForerunners(hunks []*hunk, tokens []placedToken, syntax lexer.Syntax) (older []placedToken) {
	var linesWith map[uint64][]oldLine
	var from oldLine
	line := -1
	for _, t := range tokens {
		weight := t.weights.atFix() + t.weights[forerunner]
		h := hunkAt(hunks, int(t.line))
		if !t.isWritten || weight == 0 || h == nil {
			continue
		}
		if linesWith == nil {
			linesWith = oldLinesByName(hunks, syntax)
		}
		if int(t.line) != line {
			line = int(t.line)
			from = likestLine(h, line, linesWith, syntax)
		}
		first, end := h.new.onLine(line)
		if source := from.find(h.new.tokens[min(first+int(t.index), end-1)].Key); source >= 0 {
			earlier := &tracedToken{file: t.file, line: t.tracedToken.line}
			earlier.weights[forerunner] = weight
			older = append(older, from.hunk.old.place(earlier, source))
			c.rewrote += weight
		} else if c.originated += weight; h.OldLen == 0 {
			c.inserted += weight
		}
	}
	return older
}

func oldLinesByName(hunks []*hunk, syntax lexer.Syntax) map[uint64][]oldLine {
	const maxLines = 16
	linesWith := map[uint64][]oldLine{}
	for _, h := range hunks {
		for line := h.Old; line < h.OldEnd(); line++ {
			for i, to := h.old.onLine(line); i < to; i++ {
				if t := h.old.tokens[i]; t.Word && len(linesWith[t.Key]) < maxLines && isName(h.old.word(i), syntax) {
					linesWith[t.Key] = append(linesWith[t.Key], oldLine{h, line})
				}
			}
		}
	}
	return linesWith
}

// likestLine gives the removed line that has the most of a new line's names, by their
// letters. It needs a quarter of them in the line's own hunk, and half in any other.
func likestLine(h *hunk, line int, linesWith map[uint64][]oldLine, syntax lexer.Syntax) (best oldLine) {
	shared, all := map[oldLine]int{}, 0
	for i, to := h.new.onLine(line); i < to; i++ {
		if !h.new.tokens[i].Word || !isName(h.new.word(i), syntax) {
			continue
		}
		size := min(len(h.new.word(i)), 12)
		all += size
		var last oldLine
		for _, old := range linesWith[h.new.tokens[i].Key] {
			if old == last {
				continue
			}
			if last, shared[old] = old, shared[old]+size; old.hunk == h {
				shared[old] += size
			}
			if shared[old] > shared[best] {
				best = old
			}
		}
	}
	if 2*shared[best] < all {
		return oldLine{}
	}
	return best
}

// find gives the line's first token with a key, or -1.
func (l oldLine) find(key uint64) int {
	if l.hunk != nil {
		for i, to := l.hunk.old.onLine(l.line); i < to; i++ {
			if l.hunk.old.tokens[i].Key == key {
				return i
			}
		}
	}
	return -1
}
