// Package digest reduces a file to the terms that the ranker matches reports against.
//
// A digest has three parts. The [Summary] holds the words of the whole file, the
// names that it defines and its string literals; every query reads the summary of
// every file. The [Passages] hold the same for runs of about 40 lines, split where
// definitions start and end; they are made only for the best files. The [Blocks]
// are finer still, and are made for the very best.
//
// All depend only on the file's content and language, so they are cached by
// content id. Their stored form is a list of varints and of sections (a varint
// length, then the bytes), which is read in place.
package digest

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/udg"
)

// Format changes whenever the same file would give another digest.
var Format = fmt.Sprint("8 ", textindex.Version, lexer.Version)

// A Definition is a type or a function in a file.
type Definition struct {
	// Name is qualified within the file, outermost part first.
	Name []string
	udg.Span
	Kind udg.Kind
	// ID is its id in the dependency graph, if it comes from there.
	ID string
}

// IsFunction tells whether it holds code of its own, as a QML component does too.
func (d Definition) IsFunction() bool { return d.Kind != udg.KindClass }

// Base is the last part of the name.
func (d Definition) Base() string { return d.Name[len(d.Name)-1] }

// Owner is the part before the last, or "".
func (d Definition) Owner() string {
	if len(d.Name) < 2 {
		return ""
	}
	return d.Name[len(d.Name)-2]
}

// Qualifier is all of the name before the last part, joined by dots.
func (d Definition) Qualifier() string { return strings.Join(d.Name[:len(d.Name)-1], ".") }

// Key is the definition's [FunctionKey] or [TypeKey].
func (d Definition) Key() textindex.Term {
	if d.IsFunction() {
		return FunctionKey(d.Base())
	}
	return TypeKey(d.Base())
}

// Definitions gives the definitions that the lexer finds. That is far cheaper than
// parsing, which is kept for the few best files.
func Definitions(syntax lexer.Syntax, text string) (defs []Definition) {
	for _, d := range syntax.Definitions([]byte(text)) {
		kind := udg.KindClass
		if d.Function {
			kind = udg.KindFunction
		}
		defs = append(defs, Definition{Name: d.Name, Span: udg.Span{Start: d.Start, End: d.End}, Kind: kind})
	}
	return defs
}

// A Summary holds the terms of a whole file.
type Summary struct {
	// Body has the words of all the text.
	Body textindex.Bag
	// Names has the words of the names defined.
	Names textindex.Bag
	// Visible has the words of the strings that users see.
	Visible textindex.Bag
	// Help has the words of the help texts of command-line options.
	Help textindex.Bag
	// Keys has a [TypeKey], [FunctionKey], [MemberKey], [StringKey] or [HyphenKey] for each exact match.
	Keys textindex.Bag
	// Types lists, with spaces between, the first few types that the file defines or adds members to.
	Types string
	// Functions counts the functions defined.
	Functions int
	LineCounts
	Notice
}

// TypeKey is the key of a file that defines a type, or a member of it.
func TypeKey(name string) textindex.Term { return nameKey(1, name) }

// FunctionKey is the key of a file that defines a function or a method.
func FunctionKey(name string) textindex.Term { return nameKey(2, name) }

// MemberKey is the key of a file that defines name within owner.
func MemberKey(owner, name string) textindex.Term {
	return textindex.Pair(nameKey(3, owner), nameKey(3, name))
}

// UseKey is the key of a block whose code has the name.
func UseKey(name string) textindex.Term { return nameKey(6, name) }

// HyphenKey is the key of a file that has a name with hyphens, such as a class of CSS.
// The words of a text do not hold such a name whole.
func HyphenKey(name string) textindex.Term { return nameKey(7, name) }

// nameKey hashes a name with its case, which tells the class Model from the word.
func nameKey(kind textindex.Term, name string) textindex.Term {
	return textindex.Pair(kind, textindex.Term(crc32.ChecksumIEEE([]byte(name))))
}

// StringKey is the key of a file with a string literal that has the words in a row.
func StringKey(words ...string) textindex.Term {
	key := textindex.Term(4)
	for _, word := range words {
		key = textindex.Pair(key, textindex.Exact(word))
	}
	return key
}

// Summarize gives the summary of a file.
func Summarize(syntax lexer.Syntax, text string) Summary {
	const mostTypes = 8
	code := string(syntax.Code([]byte(text)))
	s := Summary{Body: textindex.NewBag(text), LineCounts: countLines(syntax, text, code), Notice: readNotice(syntax, text, code)}
	if syntax.IsProgram() {
		s.Help = helpWords(text, code)
	}
	var names, keys, visible textindex.Builder
	var types []string
	for _, d := range Definitions(syntax, text) {
		names.AddText(d.Base())
		if d.Owner() != "" {
			keys.Add(MemberKey(d.Owner(), d.Base()), 1)
		}
		typ := d.Base()
		if d.IsFunction() {
			s.Functions++
			keys.Add(d.Key(), 1)
			typ = d.Owner()
		}
		if typ != "" {
			keys.Add(TypeKey(typ), 1)
			if len(types) < mostTypes && !slices.Contains(types, typ) {
				types = append(types, typ)
			}
		}
	}
	for name := range Hyphenated(text) {
		keys.Add(HyphenKey(name), 1)
	}
	for l := range literals(text) {
		l.addKeys(&keys)
		if l.visible {
			visible.AddText(l.text)
		}
	}
	s.Names, s.Keys, s.Visible, s.Types = names.Bag(), keys.Bag(), visible.Bag(), strings.Join(types, " ")
	return s
}
