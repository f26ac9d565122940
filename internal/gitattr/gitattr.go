// Package gitattr reads .gitattributes files: see gitattributes(5).
package gitattr

import (
	"strconv"
	"strings"

	"github.com/faultline/faultline/internal/gitignore"
)

// A Rule is one line of such a file.
type Rule struct {
	folder   string
	pattern  gitignore.Pattern
	settings []string
}

// Parse reads the file of a folder, which is "" or ends in a slash. ignoreCase is git's core.ignoreCase.
func Parse(folder, text string, ignoreCase bool) (rules []Rule) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			pattern, _ := strconv.Unquote(quoted)
			fields = append([]string{pattern}, strings.Fields(line[len(quoted):])...)
		}
		if len(fields) > 1 && !strings.HasPrefix(fields[0], "#") {
			rules = append(rules, Rule{folder, gitignore.Compile(fields[0], ignoreCase), fields[1:]})
		}
	}
	return rules
}

// Attributes has a path's value for each attribute: [Set], [Unset], some other text, or "" if nothing is said.
type Attributes map[string]string

// The values of an attribute that is written as "name", and as "-name".
const (
	Set   = "+"
	Unset = "-"
)

// Of gives a path's attributes. A later rule overrides an earlier one.
func Of(path string, rules []Rule) Attributes {
	a := Attributes{}
	for _, rule := range rules {
		if below, ok := strings.CutPrefix(path, rule.folder); !ok || !rule.pattern.Match(below, false) {
			continue
		}
		for _, setting := range rule.settings {
			switch name, value, hasValue := strings.Cut(setting, "="); {
			case hasValue:
				a[name] = value
			case name == "binary":
				a["text"] = Unset
			case name[0] == '-':
				a[name[1:]] = Unset
			case name[0] == '!':
				delete(a, name[1:])
			default:
				a[name] = Set
			}
		}
	}
	return a
}
