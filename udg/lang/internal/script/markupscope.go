package script

import (
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
)

// scopes tracks the variables that markup declares, in a loop or a slot. They hide
// the script's names until their element or block closes.
type scopes struct {
	stack []scope
	// opened and declared count the open tags and the visible variables of each name.
	opened, declared map[string]int
}

type scope struct {
	tag       string
	variables []string
	// verbatim says that it is, or is inside, an element with v-pre, which Vue does not compile.
	verbatim bool
}

func (s *scopes) isVerbatim() bool { return len(s.stack) > 0 && s.stack[len(s.stack)-1].verbatim }

func (s *scopes) open(tag string) {
	if s.opened == nil {
		s.opened, s.declared = map[string]int{}, map[string]int{}
	}
	s.stack = append(s.stack, scope{tag: tag, verbatim: s.isVerbatim()})
	s.opened[tag]++
}

// close also closes what is left open inside, such as an input element.
func (s *scopes) close(tag string) {
	for outer := s.opened[tag] - 1; outer >= 0 && s.opened[tag] > outer; s.stack = s.stack[:len(s.stack)-1] {
		last := s.stack[len(s.stack)-1]
		s.opened[last.tag]--
		for _, name := range last.variables {
			s.declared[name]--
		}
	}
}

// block opens or closes a Svelte block, if code is the tag of one.
func (s *scopes) block(code string) {
	switch word, rest, _ := strings.Cut(code, " "); word {
	case "#each", "#await":
		s.open(word)
	case "#snippet":
		_, parameters, _ := strings.Cut(rest, "(")
		s.open(word)
		s.declare(parameters)
	case ":then", ":catch":
		s.declare(rest)
	case "/each", "/await", "/snippet":
		s.close("#" + word[1:])
	}
}

// anyName matches a name, with the dot before it if it is a member.
var anyName = lazyregexp.New(`\.?[A-Za-z_$][\w$]*`)

// declare adds the names of a pattern such as "(item, i)" to the innermost scope.
func (s *scopes) declare(pattern string) {
	for _, name := range anyName().FindAllString(pattern, -1) {
		if last := len(s.stack) - 1; last >= 0 && name != "in" && name != "of" {
			s.stack[last].variables = append(s.stack[last].variables, name)
			s.declared[name]++
		}
	}
}

// withoutLocals gives code with dollar signs in place of each visible variable.
func (s *scopes) withoutLocals(code string) string {
	if len(s.declared) == 0 {
		return code
	}
	return anyName().ReplaceAllStringFunc(code, func(name string) string {
		if s.declared[name] > 0 {
			return strings.Repeat("$", len(name))
		}
		return name
	})
}
