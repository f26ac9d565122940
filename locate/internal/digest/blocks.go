package digest

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/textindex"
)

// A Block is a short passage of whole statements, with the comments above them.
// Its terms also have the [LineKey] of each line, and the [UseKey] of each name in its code.
type Block struct {
	Passage
	LineCounts
	// ImportLines counts the lines that import something.
	ImportLines int
	// Calls counts the names that stand before a bracket.
	Calls int
}

// Blocks lists blocks in the order of their lines.
type Blocks []Block

// The lengths of a block in lines. It is shorter than the shortest only if its
// definition is, and longer than the longest only if a statement is.
const (
	shortestBlock    = 4
	longestBlock     = 8
	longestStatement = 30
)

// SplitBlocks splits a file into blocks, at its definitions and between statements.
func SplitBlocks(syntax lexer.Syntax, text string, defs []Definition) (blocks Blocks) {
	lines, code := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(string(syntax.Code([]byte(text)))))
	innermost := Innermost(len(lines), defs)
	var terms textindex.Builder
	var tokens []lexer.Token
	for start, end := 0, 0; start < len(lines); start = end {
		run := runAt(innermost, start, longestStatement+shortestBlock)
		end = start + blockLength(lines[start:start+run], code[start:start+run])
		var b Block
		for i := start; i < end; i++ {
			b.add(syntax, lines[i], code[i])
			if syntax.IsImport(code[i]) {
				b.ImportLines++
			}
			if key := LineKey(lines[i]); key != 0 {
				terms.Add(key, 1)
			}
			tokens = lexer.AppendTokens(tokens[:0], []byte(code[i]))
			for _, t := range tokens {
				if name := code[i][t.Start:t.End]; t.Word && !syntax.IsKeyword(name) {
					terms.Add(UseKey(name), 1)
					if strings.HasPrefix(code[i][t.End:], "(") {
						b.Calls++
					}
				}
			}
		}
		if b.Passage = newPassage(&terms, lines, start, end, innermost[start]); b.Length > 0 {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// blockLength chooses how many of some lines make the next block. code has the
// same lines without their comments. A block ends best at a blank line, and
// otherwise where the indentation is least.
func blockLength(lines, code []string) int {
	if len(lines) <= longestBlock {
		return len(lines)
	}
	best, leastCost := 0, 0
	for n := shortestBlock; n <= min(len(lines)-shortestBlock, longestStatement) && (n <= longestBlock || best == 0); n++ {
		if !isBoundary(lines[n-1], code[n-1], lines[n]) || opensBody(code[:n]) {
			continue
		}
		cost := len(lines[n]) - len(strings.TrimLeft(lines[n], " \t"))
		if strings.TrimSpace(lines[n-1]) == "" {
			cost -= 8
		}
		if best == 0 || cost <= leastCost {
			best, leastCost = n, cost
		}
	}
	if best == 0 {
		return min(len(lines), longestStatement)
	}
	return best
}

// isBoundary tells whether a statement, or a comment about one, may start between
// two lines. code is the first of them without its comments.
func isBoundary(line, code, next string) bool {
	line, code, next = strings.TrimSpace(line), strings.TrimSpace(code), strings.TrimSpace(next)
	switch {
	case next == "" || strings.IndexByte("{})].,?:&|+", next[0]) >= 0:
		return false
	case line == "":
		return true
	}
	return code != "" && code[0] != '@' && strings.IndexByte(`,([\+&|=.`, code[len(code)-1]) < 0
}

// opensBody tells whether some code ends with the head of a condition, a loop or the like.
func opensBody(code []string) bool {
	for _, line := range slices.Backward(code) {
		if line = strings.TrimSpace(line); line != "" {
			return strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":")
		}
	}
	return false
}

// LineKey is the key of a whole line, whatever its white space. It is zero for a
// line that is too short to be told from others.
func LineKey(line string) textindex.Term {
	const shortest = 12
	if line = strings.Join(strings.Fields(line), ""); len(line) < shortest {
		return 0
	}
	return nameKey(5, line)
}
