// Package filerole tells from a path what a file is for.
package filerole

import (
	"path"
	"strings"

	"github.com/faultline/faultline/internal/language"
	"github.com/faultline/faultline/internal/lazyregexp"
)

// A Role is a set of things that a file's path says about it.
type Role uint16

// The roles.
const (
	Source Role = 1 << iota
	Header
	View // Describes a user interface.
	Test
	Document
	Example
	Vendored
	Tooling
	Translation
	Generated // Made by a tool from other files.
)

func roleTable(lists map[Role]string) map[string]Role {
	table := map[string]Role{}
	for r, list := range lists {
		for word := range strings.FieldsSeq(list) {
			table[word] |= r
		}
	}
	return table
}

var folderRoles = roleTable(map[Role]string{
	Test:        "test tests __tests__ __mocks__ spec autotests autotest unittests unittest testsuite testdata fixtures e2e appiumtests",
	Document:    "doc docs documentation man",
	Example:     "example examples sample samples demo demos tutorial tutorials snippets bench benches benchmark benchmarks",
	Vendored:    "vendor vendored _vendor third_party thirdparty third-party 3rdparty 3rd_party external extern externals deps dependencies node_modules dist",
	Tooling:     "tools scripts build buildscripts ci .github contrib fuzz",
	Translation: "translations po",
})

// OfSuffix gives the roles that a path's suffix alone tells.
func OfSuffix(name string) Role {
	switch l := language.Of(name); {
	case language.IsHeader(name):
		return Source | Header
	case l.IsView:
		return Source | View
	default:
		return kindRoles[l.Kind]
	}
}

var kindRoles = [...]Role{language.Program: Source, language.Document: Document, language.Translation: Translation}

// Of gives a file's roles.
func Of(name string) Role {
	r, ext := OfSuffix(name), path.Ext(name)
	for written := range strings.SplitSeq(path.Dir(name), "/") {
		folder := strings.ToLower(written)
		found := folderRoles[folder]
		// A Python package may ship helpers for its users' tests under this name.
		if folder == "test" && ext == ".py" && !strings.HasPrefix(name, "test/") {
			continue
		}
		// Such as unit-tests, Shop.Tests and Kotlin's jvmTest.
		if _, ok := cutAnySuffix(written, "-tests", "_tests", "Test", "Tests"); ok {
			found = Test
		}
		if isExampleFolder(folder) {
			found |= Example
		}
		if namesRelease(folder) {
			found |= Vendored
		}
		if r |= found; folder == "java" && r&Test == 0 {
			break // The rest is a package's name.
		}
	}
	stem := strings.TrimSuffix(path.Base(name), ext)
	if r&Source != 0 && namesRelease(stem) {
		r |= Vendored
	}
	// In a file's name, "example" is too often a word of the product's own.
	if _, ok := cutAnySuffix(stem, ".stories", "Demo", "_demo", "-demo"); ok {
		r |= Example
	}
	if _, ok := cutAnySuffix(stem, ".min", ".pb", ".pb.gw", "_pb2", "_pb2_grpc", ".generated", ".g", ".Designer"); ok {
		r |= Generated
	}
	// Outside a test folder, TestRunner.java and TaskSpec.kt are more often the product's.
	if _, isVague := cutAnySuffix(stem, "Spec", "TestCase"); Tested(stem) != stem && !isVague && !strings.HasPrefix(stem, "Test") || stem == "tests" || stem == "conftest" {
		r |= Test
	}
	return r
}

// isExampleFolder tells whether a name in lower case is such as shop-examples or demo_app.
func isExampleFolder(name string) bool {
	_, ends := cutAnySuffix(name, "-example", "-examples", "_examples", "-demo", "-demos", "_demo", "_demos")
	return ends || strings.HasPrefix(name, "demo-") || strings.HasPrefix(name, "demo_")
}

// namesRelease tells whether a name is such as zlib-1.3.1, which marks a copy of another project.
func namesRelease(name string) bool {
	return strings.Count(name, ".") >= 2 && withRelease().MatchString(name)
}

var withRelease = lazyregexp.New(`^[A-Za-z][\w.+-]*-v?\d+\.\d+\.\d+`)

// Stem gives a file's name without its folder and suffix.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// Tested gives the name of what a test of this name would be about. The name is
// that of a file without its suffix, or of a function.
func Tested(name string) string {
	for _, prefix := range [...]string{"test_", "test-", "tst_", "unittest_", "Test"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" && (prefix != "Test" || isUpper(rest[0])) {
			return rest
		}
	}
	// Maven's integration tests end in IT, and so does EXIT.
	if rest, ok := cutAnySuffix(name, "IT"); ok && !isUpper(rest[len(rest)-1]) && rest[len(rest)-1] != '_' {
		return rest
	}
	rest, _ := cutAnySuffix(name, "_test", "_tests", "_unittest", "-test", ".test", ".tests", ".spec", "_spec", "-spec", "Test", "Tests", "TestCase", "Spec")
	return rest
}

// cutAnySuffix cuts the first of the suffixes that leaves something of name.
func cutAnySuffix(name string, suffixes ...string) (rest string, ok bool) {
	for _, suffix := range suffixes {
		if rest, ok := strings.CutSuffix(name, suffix); ok && rest != "" {
			return rest, true
		}
	}
	return name, false
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
