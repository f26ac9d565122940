package digest

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/textindex"
)

// Shingle is how many words in a row make one key of a longer string.
const Shingle = 3

// A literal is the text between quotation marks on one line, or in the element
// <string> of a Qt form. One rule serves all languages: what it takes wrongly,
// such as a quotation in a comment, is worth matching too.
type literal struct {
	// text is without the & that marks a keyboard shortcut.
	text string
	// visible tells whether users see it.
	visible bool
}

// translators are the functions and properties that take a string which users
// see, in Qt, KDE, gettext and similar libraries.
var translators = []string{
	"qsTr", "qsTranslate", "tr", "trUtf8", "translate", "trc", "qtrc", "_", "gettext", "gettext_lazy", "Translatable", "TranslatableString",
	"i18n", "i18nc", "i18np", "i18ncp", "i18nd", "i18ndc", "i18ndp", "i18ndcp", "xi18n", "xi18nc", "xi18np", "xi18ncp", "ki18n", "ki18nc", "kli18n",
	"QT_TR_NOOP", "QT_TRANSLATE_NOOP", "I18N_NOOP", "text", "title", "label", "placeholderText", "toolTip", "setText",
}

func literals(text string) iter.Seq[literal] {
	return func(yield func(literal) bool) {
		last, visible := 0, false // Where the previous literal ended, and whether users see it.
		for i := 0; i < len(text); i++ {
			c := text[i]
			if c == '<' && strings.HasPrefix(text[i:], "<string>") {
				i += len("<string>") - 1
			} else if c != '"' && (c != '\'' || i > 1 && isLetter(text[i-1]) && isLetter(text[i-2])) {
				continue // An apostrophe after two letters starts no string.
			}
			end := closing(text, i+1, c)
			if end < 0 {
				continue
			}
			// A string right after another is its next argument or part, and is as visible.
			if before := strings.TrimRight(text[last:i], " \t\r\n,+"); before != "" || c == '<' {
				visible = c == '<' || slices.Contains(translators, lastWord(strings.TrimRight(before, "(: ")))
			}
			if end > i+2 && !yield(literal{strings.ReplaceAll(text[i+1:end], "&", ""), visible}) {
				return
			}
			i, last = end, end+1
		}
	}
}

// closing finds the mark that ends a literal on its line, or gives -1.
func closing(text string, i int, mark byte) int {
	const longest = 1000
	for end := min(len(text), i+longest); i < end && text[i] != '\n'; i++ {
		switch text[i] {
		case mark:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

func lastWord(text string) string {
	i := len(text)
	for i > 0 && lexer.InWord(text[i-1]) {
		i--
	}
	return text[i:]
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// addKeys splits the literal at its placeholders, such as %s or {name}. It adds a
// key for every [Shingle] words in a row of each piece, or for a shorter piece
// whole. A single word counts only if it is the whole literal.
func (l literal) addKeys(keys *textindex.Builder) {
	var buffer [16]string
	text, run, whole := l.text, buffer[:0], true
	flush := func() {
		if n := len(run); n == 2 || n == 1 && whole {
			keys.Add(StringKey(run...), 1)
		}
		for i := 0; i+Shingle <= len(run); i++ {
			keys.Add(StringKey(run[i:i+Shingle]...), 1)
		}
		run = run[:0]
	}
	for i := 0; i < len(text); {
		start := i
		switch c := text[i]; {
		case c == '\\':
			i += 2
		case c == '%' || c == '{' || c == '$':
			for i++; i < len(text) && (lexer.InWord(text[i]) || strings.IndexByte("().!{}", text[i]) >= 0); i++ {
			}
			whole = false
			flush()
		case lexer.InWord(c):
			for i++; i < len(text) && lexer.InWord(text[i]); i++ {
			}
			run = append(run, strings.TrimRight(text[start:i], "…"))
		default:
			i++
		}
	}
	flush()
}

// StringWords splits text as string literals are split, with nothing stemmed or dropped.
func StringWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r < utf8.RuneSelf && !lexer.InWord(byte(r)) || strings.ContainsRune("…“”‘’„«»", r)
	})
}

// Hyphenated yields the names in text whose words are joined by hyphens.
func Hyphenated(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := 0; ; {
			i := strings.IndexByte(text[end:], '-')
			if i < 0 {
				return
			}
			start := end + i - len(lastWord(text[end:end+i]))
			for end += i; end < len(text) && (text[end] == '-' || lexer.InWord(text[end])); end++ {
			}
			if name := strings.Trim(text[start:end], "-"); strings.Contains(name, "-") && isLetter(name[0]) && !yield(name) {
				return
			}
		}
	}
}
