package evidence

import "github.com/faultline/faultline/internal/lexer"

// This file follows code through a commit that rewrote its line. Blame ends at
// such a commit, although the fault may have been in the line that it replaced.

// An oldLine is a line that a commit removed.
type oldLine struct {
	hunk *hunk
	line int
}

// passToForerunners follows the lines at the fix that a commit wrote to their earlier forms.
// The earlier form of a line is the one most like it among those that the commit removed.
// Of the given tokens, which lie in the commit's hunks, it returns those that the
// earlier form has too, as new tokens with the relation forerunner.
func (c *Candidate) passToForerunners(hunks []*hunk, tokens []placedToken, syntax lexer.Syntax) (older []placedToken) {
	var linesWith map[uint64][]oldLine
	var from oldLine
	var sources map[uint64]int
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
			sources = from.firstTokens()
		}
		first, end := h.new.onLine(line)
		if source, ok := sources[h.new.tokens[min(first+int(t.index), end-1)].Key]; ok {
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

// oldLinesByName gives, by the key of each name, the first few removed lines that have it.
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

// firstTokens gives, for each key on the line, the first token that has it. The zero oldLine has none.
func (l oldLine) firstTokens() map[uint64]int {
	if l.hunk == nil {
		return nil
	}
	from, to := l.hunk.old.onLine(l.line)
	first := make(map[uint64]int, to-from)
	for i := to - 1; i >= from; i-- {
		first[l.hunk.old.tokens[i].Key] = i
	}
	return first
}
