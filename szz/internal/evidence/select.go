package evidence

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/rank"
)

// A relation is one way in which a token of the fix's parent bears on the fix.
type relation int

const (
	removedToken          relation = iota // The fix takes it out.
	deletedLine                           // It is on a line that the fix deletes or changes.
	besideAddition                        // The fix puts something right beside it.
	movedLine                             // The fix moves its line.
	nearbyLine                            // It is within a few lines of a hunk.
	lineBelow                             // It is within a few lines after a hunk.
	blockOpener                           // It is on the line that opens the block around a hunk.
	changedNameInFunction                 // It is a name that a hunk adds or removes, in that hunk's function.
	changedNameInFile                     // It is such a name, elsewhere in the file.
	keptName                              // It is another use of a name that a hunk keeps.
	inCallee                              // It is in a function that a hunk names.
	atCallSite                            // It is at a call of a function that the fix changes.
	similarLine                           // Its line is like one that the fix adds.
	messageWordNearby                     // It is around a hunk, and has a word of the fix's message.
	subjectWordNearby                     // It is around a hunk, and has a word of the fix's subject.
	subjectWordInFile                     // It is anywhere in the file, and has a word of the subject.
	mentionedName                         // It is a name that the fix's message uses.
	inFunction                            // It is in a function that the fix changes.
	functionHeader                        // It is on the first line of that function.
	deletedTestLine                       // The fix deletes it from a test, or another file without weight.
	besideTestHunk                        // It is next to a hunk of such a file.
	forerunner                            // It stood on a line that a commit rewrote into one at the fix.
	relationCount
)

// atFixRelations are those of the tokens that plain SZZ would blame.
var atFixRelations = []relation{removedToken, deletedLine, besideAddition}

// weights has a weight for each relation.
type weights [relationCount]float32

func (w *weights) add(other *weights) {
	for r := range w {
		w[r] += other[r]
	}
}

// atFix adds up the weights of atFixRelations.
func (w *weights) atFix() float32 { return w[removedToken] + w[deletedLine] + w[besideAddition] }

// aroundFix adds to atFix the nearby lines and the rest of the function.
func (w *weights) aroundFix() float32 { return w.atFix() + w[nearbyLine] + w[inFunction] }

// A tracedToken is a token of the fix's parent whose past is traced.
type tracedToken struct {
	// weights add up to at most 1 for each relation, over all tokens. For tests that holds in each file.
	weights weights
	file    *fixFile
	line    int
	// hunk is set if the token is at the fix.
	hunk *fixHunk
	// isChanged is set once the trace has met a commit that changed its line.
	isChanged bool
	// isBlamed is set once it has met one that changed, moved or rewrapped its line.
	isBlamed bool
	// isWritten is set once it has met the one that wrote it.
	isWritten bool
}

// A placedToken is a traced token at its position in some version of a file.
type placedToken struct {
	line, index int32
	*tracedToken
}

func byPosition(a, b placedToken) int { return int(cmp.Or(a.line-b.line, a.index-b.index)) }

// anyHas reports whether some token has weight by the given measure.
func anyHas(tokens []placedToken, measure func(*weights) float32) bool {
	return slices.ContainsFunc(tokens, func(t placedToken) bool { return measure(&t.weights) > 0 })
}

// weightOf gives the measure for anyHas that reads one relation.
func weightOf(r relation) func(*weights) float32 { return func(w *weights) float32 { return w[r] } }

const (
	nearbyLines = 10
	// maxFunctionLines is how far from a hunk its function is read.
	maxFunctionLines = 150
	// maxRareUses is the most uses in a file of a name that is still rare.
	maxRareUses = 12
)

// A selector picks the tokens to trace in one file. It knows a token by its index in all.
type selector struct {
	*fixFile
	query    *query
	selected map[int]*tracedToken
	// rareNames has the tokens of each rare name, by its key.
	rareNames map[uint64][]int
	// functionNamed has the file's functions by the keys of their names.
	functionNamed map[uint64]*lexer.Function
}

// A pick is a token with a weight relative to the others in its list.
type pick struct {
	token  int
	weight float64
}

// selectTokens gives the tokens to trace in an indexed file, in order. A file without text has none.
func selectTokens(f *fixFile, q *query) (tokens []placedToken) {
	s := &selector{f, q, map[int]*tracedToken{}, map[uint64][]int{}, map[uint64]*lexer.Function{}}
	for i := range f.functions {
		_, key := shortName(&f.functions[i])
		s.functionNamed[key] = &f.functions[i]
	}
	var mentioned []pick
	for i, t := range f.all.tokens {
		if uses := f.uses[t.Key]; t.Word && uses <= maxRareUses && s.isCode(i) {
			s.rareNames[t.Key] = append(s.rareNames[t.Key], i)
			if n := q.names[t.Key]; n != nil && n.weights[inMessage] > 0 {
				mentioned = append(mentioned, pick{i, n.weights[inMessage] / float64(uses)})
			}
		}
	}
	for _, h := range f.hunks {
		if h.weight > 0 {
			s.selectAtHunk(h)
			s.selectAroundHunk(h)
			s.selectOtherUses(h)
			s.selectCalls(h)
		} else if f.weight == 0 {
			share := 1 / float64(len(f.hunks))
			s.assign(deletedTestLine, share, s.pickLines(h.Old, h.OldEnd(), 1), nil)
			s.assign(besideTestHunk, share, append(s.pickLine(h.Old-1, 1), s.pickLine(h.OldEnd(), 1)...), nil)
		}
	}
	if f.weight > 0 {
		s.assign(mentionedName, f.weight, mentioned, nil)
		s.selectMessageWords()
		s.selectSimilarLines()
	}
	for i, token := range s.selected {
		tokens = append(tokens, f.all.place(token, i))
	}
	slices.SortFunc(tokens, byPosition)
	return tokens
}

// assign shares a total weight among picks. at is set for the relations at the fix.
func (s *selector) assign(r relation, total float64, picks []pick, at *fixHunk) {
	sum := 0.0
	for _, p := range picks {
		sum += p.weight
	}
	for _, p := range picks {
		t := s.selected[p.token]
		if t == nil {
			t = &tracedToken{file: s.fixFile, line: s.all.lineOf(p.token)}
			s.selected[p.token] = t
		}
		t.weights[r] += float32(total * p.weight / sum)
		t.hunk = cmp.Or(at, t.hunk)
	}
}

// pickLine shares a weight among a line's tokens of code. A line of little more
// than a brace gets less, as diffs pair those by chance.
func (s *selector) pickLine(line int, weight float64) (picks []pick) {
	if line < 0 || line >= s.text.Len() {
		return nil
	}
	if letters(s.code, line, line+1) < 3 {
		weight *= 0.2
	}
	from, to := s.all.onLine(line)
	picks = make([]pick, 0, to-from)
	for i := from; i < to; i++ {
		if s.isCode(i) {
			picks = append(picks, pick{token: i})
		}
	}
	for i := range picks {
		picks[i].weight = weight / float64(len(picks))
	}
	return picks
}

func (s *selector) pickLines(from, to int, weightOfEach float64) (picks []pick) {
	for line := from; line < to; line++ {
		picks = append(picks, s.pickLine(line, weightOfEach)...)
	}
	return picks
}

// pickOld picks a token of a hunk's old side. A word weighs more than punctuation.
func (s *selector) pickOld(h *fixHunk, token int) pick {
	t := h.old.tokens[token]
	i := sort.Search(len(s.all.tokens)-1, func(i int) bool { return s.all.tokens[i].End > t.Start })
	return pick{i, 1 + 2*rank.Indicator(t.Word)}
}

func (s *selector) isCode(token int) bool { return s.code.Data[s.all.tokens[token].Start] > ' ' }

// codeLines lists up to n lines that have code, going from a line by step.
func (s *selector) codeLines(from, step, n int) (lines []int) {
	for line := from; line >= 0 && line < s.code.Len() && len(lines) < n; line += step {
		if _, ok := lexer.Next(s.code.Line(line), 0); ok {
			lines = append(lines, line)
		}
	}
	return lines
}

// selectAtHunk selects what a hunk removes or moves, and what it adds something next to.
func (s *selector) selectAtHunk(h *fixHunk) {
	var removed, deleted, moved, beside []pick
	isAdded := func(token int32) bool {
		return token >= 0 && int(token) < len(h.new.partner) && h.new.partner[token] < 0
	}
	for line := h.Old; line < h.OldEnd(); line++ {
		if h.movedLines[line] {
			moved, deleted = append(moved, s.pickLine(line, 1)...), append(deleted, s.pickLine(line, 0.3)...)
			continue
		}
		deleted = append(deleted, s.pickLine(line, 1)...)
		isEdited := h.old.mostlyKept(line)
		for i, to := h.old.onLine(line); i < to; i++ {
			if partner := h.old.partner[i]; !isEdited || partner < 0 {
				removed = append(removed, s.pickOld(h, i))
			} else if isAdded(partner-1) || isAdded(partner+1) {
				beside = append(beside, s.pickOld(h, i))
			}
		}
	}
	if len(deleted) == 0 {
		for _, line := range append(s.codeLines(h.Old-1, -1, 1), s.codeLines(h.OldEnd(), 1, 1)...) {
			beside = append(beside, s.pickLine(line, 1)...)
		}
	}
	s.assign(removedToken, h.weight, removed, h)
	s.assign(deletedLine, h.weight, deleted, h)
	s.assign(besideAddition, h.weight, beside, h)
	s.assign(movedLine, h.weight, moved, nil)
}

// selectAroundHunk selects the nearby lines, the line that opens the hunk's block, and its function.
func (s *selector) selectAroundHunk(h *fixHunk) {
	function := h.function()
	nearby := func(from, step int) (picks []pick) {
		for distance, line := range s.codeLines(from, step, nearbyLines) {
			weight := math.Exp(-float64(distance) / 3)
			if s.functions.At(line) != function {
				weight *= 0.15
			}
			picks = append(picks, s.pickLine(line, weight)...)
		}
		return picks
	}
	below := nearby(h.OldEnd(), 1)
	s.assign(nearbyLine, h.weight, append(nearby(h.Old-1, -1), below...), nil)
	s.assign(lineBelow, h.weight, below, nil)

	indent := math.MaxInt
	if len(h.old.tokens) > 0 {
		indent = h.old.indent()
	} else if len(h.new.tokens) > 0 {
		indent = h.new.indent()
	}
	for _, line := range s.codeLines(h.Old-1, -1, maxFunctionLines) {
		if first, _ := lexer.Next(s.code.Line(line), 0); int(first.Start) < indent && letters(s.code, line, line+1) > 0 && s.code.Line(line)[first.Start] != '#' {
			s.assign(blockOpener, h.weight, s.pickLine(line, 1), nil)
			break
		}
	}
	if function != nil {
		s.assign(inFunction, h.weight, s.pickLines(max(function.Start, h.Old-maxFunctionLines), min(function.End, h.OldEnd()+maxFunctionLines), 1), nil)
		s.assign(functionHeader, h.weight, s.pickLine(function.Start, 1), nil)
	}
}
