package digest

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lexer"
)

// LineCounts counts the kinds of line in a file. Lines of a single
// character, such as a brace, are of no kind.
type LineCounts struct {
	// CodeLines leaves out comments and imports.
	CodeLines int
	// CommentLines counts the lines that hold only a comment or a docstring.
	CommentLines int
	// BranchLines counts the lines of code that start or continue a condition or a loop.
	BranchLines int
}

var branchStarts = []string{"if ", "if(", "} else", "else", "elif ", "while ", "for ", "&&", "||", "case "}

// countLines counts the lines of a text, given with and without its comments.
func countLines(syntax lexer.Syntax, text, code string) (counts LineCounts) {
	offset := 0
	for code := range strings.Lines(code) {
		counts.add(syntax, text[offset:offset+len(code)], code)
		offset += len(code)
	}
	return counts
}

// add counts a line, given with and without its comments.
func (counts *LineCounts) add(syntax lexer.Syntax, line, code string) {
	switch code = strings.TrimSpace(code); {
	case len(strings.TrimSpace(line)) < 2:
	case code == "":
		counts.CommentLines++
	case !syntax.IsImport(code):
		counts.CodeLines++
		if slices.ContainsFunc(branchStarts, func(start string) bool { return strings.HasPrefix(code, start) }) {
			counts.BranchLines++
		}
	}
}
