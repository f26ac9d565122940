package digest

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/textindex"
)

// optionMarks are what a line has that declares a command-line option or its help: in
// argparse, click, clap, commander, picocli, OptionParser, Go's flag and cobra, or a usage text.
var optionMarks = []string{
	"help=", "help =", "help:", "help(", "add_argument(", "add_option(", "addOption(", ".option(", "@Option(", "opts.on(",
	"#[arg(", "#[clap(", "#[structopt(", "Arg::", "flag(", "flag.", "Flags().", "  --", ", --",
}

// declaresOption tells whether a line of code has such a mark.
func declaresOption(code string) bool {
	return slices.ContainsFunc(optionMarks, func(mark string) bool {
		switch _, rest, found := strings.Cut(code, mark); {
		case !found:
			return false
		case strings.HasSuffix(mark, "--"): // A usage text has a column of descriptions, unlike a command or a decrement.
			return rest != "" && isLetter(rest[0]) && strings.Contains(rest, "  ")
		case strings.HasPrefix(mark, "flag"), mark == "Flags().": // A name and a help text, here or on the next lines.
			return rest == "" || strings.Count(rest, `"`) >= 4
		}
		return true
	})
}

// readsAsProse tells whether a line is a comment or a part of a long string. code is
// the same line without its comments. Both are trimmed.
func readsAsProse(line, code string) bool {
	if code == "" {
		return line != ""
	}
	return code[0] == '"' || code[0] == '\'' || strings.Count(code, " ") >= 3 && !strings.ContainsAny(code, "=;{(")
}

// helpWords gives the words of the lines that declare options, and of the prose
// that adjoins them. code is the same text without its comments.
func helpWords(text, code string) textindex.Bag {
	if !slices.ContainsFunc(optionMarks, func(mark string) bool { return strings.Contains(code, mark) }) {
		return nil
	}
	var words textindex.Builder
	start, offset, isHelp := 0, 0, false // The run of such lines that starts at start is help once one of them declares an option.
	for line := range strings.Lines(text) {
		lineCode := strings.TrimRight(code[offset:offset+len(line)], " \t\r\n")
		switch {
		case declaresOption(lineCode):
			isHelp = true
		case !readsAsProse(strings.TrimSpace(line), strings.TrimSpace(lineCode)):
			if isHelp {
				words.AddText(text[start:offset])
			}
			start, isHelp = offset+len(line), false
		}
		offset += len(line)
	}
	if isHelp {
		words.AddText(text[start:])
	}
	return words.Bag()
}
