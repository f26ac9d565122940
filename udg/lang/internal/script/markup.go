package script

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

// A markup takes the code out of the text of a component.
type markup struct {
	text         string
	at           int
	singleBraces bool
	hasVerbatim  bool // The text is Vue's, and v-pre is somewhere in it.

	// scripts and expressions are as long as text, and blank but for those.
	scripts, expressions []byte
	hasJSX               bool
	// uses are the tags and the bare names of handlers.
	uses []udg.Ref
	scopes
}

// use records a name, unless the markup has declared it.
func (m *markup) use(r udg.Ref) {
	if m.withoutLocals(string(r.Target)) == string(r.Target) {
		m.uses = append(m.uses, r)
	}
}

// skipPast moves to just after the next mark, and returns where that began.
func (m *markup) skipPast(mark string) int {
	i := strings.Index(m.text[m.at:], mark)
	if i < 0 {
		m.at = len(m.text)
		return m.at
	}
	m.at += i + len(mark)
	return m.at - len(mark)
}

// word reads up to one of some characters.
func (m *markup) word(stops string) string {
	start := m.at
	for m.at < len(m.text) && !strings.ContainsRune(stops, rune(m.text[m.at])) {
		m.at++
	}
	return m.text[start:m.at]
}

const space = " \t\r\n"

func (m *markup) read() {
	m.hasVerbatim = !m.singleBraces && strings.Contains(m.text, "v-pre")
	for m.word("<{"); m.at < len(m.text); m.word("<{") {
		switch rest := m.text[m.at:]; {
		case strings.HasPrefix(rest, "<!--"):
			m.skipPast("-->")
		case rest[0] == '<' && len(rest) > 1 && 'a' <= rest[1]|0x20 && rest[1]|0x20 <= 'z':
			m.element()
		case strings.HasPrefix(rest, "</"):
			m.at += len("</")
			m.close(m.word(space + ">"))
		case rest[0] == '{' && m.singleBraces:
			m.braces("")
		case strings.HasPrefix(rest, "{{") && !m.isVerbatim():
			from := m.at + len("{{")
			m.expression("", from, m.skipPast("}}"))
		default:
			m.at++
		}
	}
}

// voidElements have no closing tag.
var voidElements = strings.Fields("area base br col embed hr img input link meta source track wbr")

// verbatimTag matches the attributes of a tag that has v-pre among them.
var verbatimTag = lazyregexp.New(`^(?:[^"'<>]|"[^"]*"|'[^']*')*?\sv-pre[\s=/>]`)

// element reads an opening tag, and all of a script or a style.
func (m *markup) element() {
	start := m.at
	m.at++
	name := m.word(space + "/>")
	if m.open(name); m.hasVerbatim && verbatimTag().MatchString(m.text[m.at:]) {
		m.stack[len(m.stack)-1].verbatim = true
	}
	verbatim := m.isVerbatim()
	for m.at < len(m.text) && m.text[m.at] != '>' {
		m.attribute()
	}
	tag := m.text[start:m.at]
	if strings.HasSuffix(tag, "/") || name == "script" || name == "style" || slices.Contains(voidElements, name) {
		m.close(name)
	}
	switch m.at = min(m.at+1, len(m.text)); {
	case (name == "script" || name == "style") && !strings.HasSuffix(tag, "/"):
		from := m.at
		if to := m.skipPast("</" + name); name == "script" && !strings.Contains(tag, "json") {
			copy(m.scripts[from:], m.text[from:to])
			copy(m.scripts[to:], "\n")
			m.hasJSX = m.hasJSX || strings.Contains(tag, "sx") || !m.singleBraces && !strings.Contains(tag, "lang")
		}
	case verbatim:
	case syntax.Capitalised(name) || strings.Contains(name, ".") || strings.Contains(name, "-") && !m.singleBraces:
		if strings.Contains(name, "-") {
			name = syntax.PascalCase(name)
		}
		m.use(udg.Ref{Target: udg.Expr(name), At: start})
	}
}

func (m *markup) attribute() {
	start := m.at
	name := m.word(space + `=>{"'`)
	if directive, function, _ := strings.Cut(name, ":"); m.singleBraces && (directive == "use" || directive == "transition" || directive == "in" || directive == "out") {
		function, _, _ = strings.Cut(function, "|")
		m.use(udg.Ref{Target: udg.Expr(function), At: start})
	}
	if strings.HasPrefix(m.text[m.at:], "=") {
		m.at++
	}
	switch rest := m.text[m.at:]; {
	case rest == "" || rest[0] == '>':
	case rest[0] == '{' && m.singleBraces:
		m.braces(name)
	case (rest[0] == '"' || rest[0] == '\'') && m.singleBraces:
		m.at++
		for m.word(rest[:1] + "{"); strings.HasPrefix(m.text[m.at:], "{"); m.word(rest[:1] + "{") {
			m.braces(name)
		}
		m.skipPast(rest[:1])
	case rest[0] == '"' || rest[0] == '\'':
		m.at++
		from := m.at
		switch to := m.skipPast(rest[:1]); {
		case m.isVerbatim():
		case isDirective(name):
			m.expression(name, from, to)
		case strings.HasPrefix(name, "#") || strings.HasPrefix(name, "v-slot") || name == "slot-scope":
			m.declare(m.text[from:to])
		}
	default:
		m.at++
	}
}

// isDirective tells whether the value of a Vue attribute is an expression.
func isDirective(name string) bool {
	return strings.HasPrefix(name, ":") || strings.HasPrefix(name, "@") || strings.HasPrefix(name, "v-") && !strings.HasPrefix(name, "v-slot")
}

// braces reads one of Svelte's expressions or block tags.
func (m *markup) braces(attribute string) {
	from := m.at + 1
	for depth := 0; m.at < len(m.text); {
		c := m.text[m.at]
		switch m.at++; c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				m.expression(attribute, from, m.at-1)
				return
			}
		case '"', '\'':
			if end := strings.IndexAny(m.text[m.at:], string(c)+"\n"); end >= 0 && m.text[m.at+end] == c {
				m.at += end + 1
			}
		}
	}
}

var (
	// blockTag matches what stands before the expression of a Svelte block, and
	// blockEnd what may follow it.
	blockTag = lazyregexp.New(`^(?:#(?:if|each|await|key)|:else if|@(?:html|render|attach)|@const[^=]*=)`)
	blockEnd = lazyregexp.New(`\s(?:as|then|catch)\s`)
	loopHead = lazyregexp.New(`^[\s\S]*?\s(?:in|of)\s`)
	bareName = lazyregexp.New(`^\s*[A-Za-z_$][\w$.]*\s*$`)
)

// expression copies the code between two offsets, as the element of an array or,
// for a Vue handler, as a block.
func (m *markup) expression(attribute string, from, to int) {
	if to >= len(m.text) || from >= to {
		return
	}
	code, brackets := m.text[from:to], "[]"
	isEvent := strings.HasPrefix(attribute, "@") || strings.HasPrefix(attribute, "v-on") || strings.HasPrefix(attribute, "on")
	if attribute == "" && m.singleBraces {
		m.block(code)
	}
	switch tag := blockTag().FindString(code); {
	case attribute == "v-for":
		head := loopHead().FindString(code)
		defer m.declare(head)
		from += len(head)
	case tag != "":
		if end := blockEnd().FindStringIndex(code); end != nil && (tag == "#each" || tag == "#await") {
			to = from + end[0]
			variables, _, _ := strings.Cut(code[end[1]:], "(")
			defer m.declare(variables)
		}
		from += len(tag)
	case strings.ContainsAny(code[:1], "#:/@"):
		return
	case bareName().MatchString(code):
		if use := (udg.Ref{Target: udg.Expr(strings.TrimSpace(code)), At: from}); isEvent {
			m.use(use)
		} else if use.Detail = "refers"; !strings.Contains(code, ".") {
			m.use(use)
		}
		return
	case isEvent && !m.singleBraces:
		brackets = "{}"
	}
	copy(m.expressions[from:], m.withoutLocals(m.text[from:to]))
	m.expressions[from-1], m.expressions[to] = brackets[0], brackets[1]
	if from > 1 && m.expressions[from-2] == ' ' {
		m.expressions[from-2] = ';'
	}
}
