package udg

import (
	"context"
)

// A Parser adds a language. It reports what one file says, and the graph's
// resolver joins the files up.
type Parser interface {
	// Language describes the parser. It is called once for each Builder.
	Language() Language
	// Parse reads one file, from several goroutines at once. Its result is cached
	// by content, so it must depend on src alone. A file with syntax errors gives
	// what could be read. An error says that the parser gave up, and is cached too.
	// Parse must not keep src after it returns.
	Parse(ctx context.Context, src []byte) (*Unit, error)
}

// A Language says which files a parser takes and how their names resolve. Only
// Name and Suffixes are required.
type Language struct {
	// Name is what Options.Languages and Node.Language call it. Dialects share one.
	Name string
	// Version is part of every cache key. Change it when the parser's output changes.
	Version string
	// Suffixes are the file extensions taken, with the dot, in lower case.
	Suffixes []string
	// Accepts, if set, tells the language's files from others with the same suffix.
	Accepts func(src []byte) bool
	// Family is the same for languages that import each other's files, between which
	// no edge counts as crossing. Empty means Name.
	Family string
	// Bridges are those on which the language's files may export names, 16 at most.
	Bridges []Bridge
	// DefinitionsOnly says that the parser reports no imports or uses. A traversal
	// then warns of the language's files that name what it is about.
	DefinitionsOnly bool
	// Builds, if set, tells from a file's name which builds may take it.
	Builds func(path string) Builds
	// Finder makes the import rules for one tree. Without it, no import resolves.
	Finder func(*Tree) Finder
	Rules  Rules
}

// Builds is a set of build configurations, such as Go's platforms. Each has a
// bit, and the most common has the lowest. Zero means every build.
//
// When several files define a name, a use leads to the one in the lowest build
// that includes the using file. Those in its other builds are guesses.
type Builds uint16

// Rules are the ways in which languages differ about names. The zero value is
// plain lexical scope.
type Rules struct {
	// ImplicitSelf lets a method name its class's members with no receiver.
	ImplicitSelf bool
	// Overloads chooses among functions of one name by their arguments.
	// Without it, the last definition wins.
	Overloads bool
	// Reexports lets a file's importers see what it imports.
	Reexports bool
	// Includes makes [Import.Shared] transitive, as #include is. The body of a
	// function that x.h declares is then sought in the files named x.*. If the Finder
	// gives several files for one import, the build chooses one, and each is a guess.
	Includes bool
	// Folders says that a module is a folder, as in Go. An import leads to the
	// folder, and one with no As binds the package name of the files in it.
	Folders bool
	// ByName says that each name of a module has its own file, as in Java.
	ByName bool
	// Qualified lets code spell out a module that it has not imported: a.b.C.
	Qualified bool
	// Uses names the [Bridge] on which a name is sought if no file in scope has it,
	// and a module's member if none of the module's files has.
	Uses string
	// NativeModules limits Uses to the modules that are exported as such, by the last
	// part of their name, as Python's extension modules are.
	NativeModules bool
	// Objects resolves names as QML does. An id comes before any property, and a
	// class from the bridge in Uses shows only its Exposed members.
	Objects bool
	// Extensions lets a function with a Receiver be called as a method.
	Extensions bool
	// Getters lets a method getName be read as the property name, as in Kotlin.
	Getters bool
	// ClassMethods looks methods up as Ruby does. A class's [Static] methods and its
	// instances' are inherited apart, and a nested class sees neither.
	ClassMethods bool
	// Separator stands between a module and its submodule, such as "." or "::".
	Separator string
	// Elements names the built-in methods that return an element of a collection.
	Elements []string
	// Copies names the built-in methods whose result has the type of their receiver.
	Copies []string
}

// A Finder holds a language's import rules for one tree. It is called from
// several goroutines at once.
type Finder interface {
	// Find returns the paths of the files of a module that the file from imports.
	// With [Rules.ByName], it returns the file that defines name; if name is empty,
	// it returns the file or folder that stands for the whole module.
	Find(from, module, name string) []string
}

// A ModuleFinder is a [Finder] that also knows, from build files, which modules
// a file is part of. That decides who sees an [Export] that names no module.
type ModuleFinder interface {
	Finder
	ModulesOf(path string) []string
}

// A Unit is the result of parsing one file. Positions are byte offsets into its text.
type Unit struct {
	// Package is the package that the file declares, if any.
	Package string
	// Builds are the builds that include the file, as far as its text tells.
	Builds Builds
	// Defs lists each definition after the one that encloses it.
	Defs    []Def
	Imports []Import
	Refs    []Ref
	Exports []Export
	Strings []String
	// Private lists the top-level names that the file's importers do not see.
	Private []string
	// Partial says that there are syntax errors, the first of them at ErrorAt.
	Partial bool
	ErrorAt int
}

// A Scope is the file (zero) or one of its definitions (the index in Defs, plus one).
type Scope int

// Define appends d and returns the scope that it opens.
func (u *Unit) Define(d Def) Scope {
	u.Defs = append(u.Defs, d)
	return Scope(len(u.Defs))
}

// Names with a meaning of their own in a [Def].
const (
	// Default names a file's default export. A component with this name is shown
	// under the name of its file.
	Default = "<default>"
	// Extension names a hidden definition that adds its Bases to its Owner, as
	// Rust's "impl Trait for Type" does.
	Extension = "<extension>"
	// Anonymous names a hidden class or function that adds nothing to its members' ids.
	Anonymous = "<anonymous>"
	// Assigned is the suffix of a setter: "count=" stands for assigning to count.
	Assigned = "="
	// Init is the member name of a class's constructors in an [Expr].
	Init = "<constructor>"
)

// A Def is a definition. Local variables need none: a parser replaces each by its
// value in the expressions that use it.
type Def struct {
	Kind       Kind
	Name       string
	In         Scope
	Start, End int
	// Owner is the type or namespace of a member that is written outside it.
	Owner Expr
	// Type is the value of a variable or alias, or the result of a function.
	// Commas part several results.
	Type Expr
	// Receiver is a value of the type that an extension function extends.
	Receiver Expr
	// Implementation leads from a declaration to its body across a [Bridge]. It
	// begins with an [Exported] name, and commas part alternatives. [Default] in it
	// stands for the file's name without its suffix.
	Implementation Expr
	// Getter names the method that runs when this variable is used, such as the
	// READ method of a Qt property. It takes no arguments unless Variadic is set.
	Getter string
	// Bases are the base types, and give Inherits edges. A base with UseRead is
	// only instantiated, as by a QML object, and gives an Invokes edge. One with
	// UseMention only lends its members, and one with UsePrepend overrides the
	// class's own methods.
	Bases []Ref
	// Params holds the unqualified type name of each parameter, to tell overloads apart.
	Params []string
	// Required is the least number of arguments that a call must pass. For a class it is
	// the number of type parameters, if that tells it from another: see [Expr.Generic].
	Required int
	Flags    Flags
}

// Flags qualify a [Def].
type Flags uint16

// The flags of a definition.
const (
	Declaration Flags = 1 << iota // a function without its body
	Constructor                   // runs when its class is instantiated
	Variadic                      // takes any number of arguments past Required
	Property                      // a function that is read like a variable
	Hidden                        // resolves names but is not a node
	Hoisted                       // visible throughout the file
	Const                         // a const method, which may overload one with the same parameters
	Sole                          // a function that cannot be overloaded, as in C
	Static                        // a method of the class, which may share its name with one of instances
	// Open marks a class to which other files may add. Each part is exported on the
	// bridge in [Rules.Uses], and exports its members in the class's full name. A part
	// with Bases is also exported as the member Extension.
	Open
	// Exposed marks a member that other languages can use. An exposed variable is
	// seen by them only. An exposed alias named Extension shows them the members
	// of its type too.
	Exposed
	// Inferred marks a variable whose Type is a value assigned to it, not a declared
	// type. It may also hold what its later namesakes are assigned.
	Inferred
	// Rival marks each of several definitions of a name in one scope, of which only
	// running the code tells the one in force. A use leads to each, as a guess.
	Rival
)

// An Import brings names into a scope.
type Import struct {
	// Module is handed to the language's Finder. If it is empty, Name is looked up
	// where the import stands.
	Module string
	// Name is the member wanted, or empty for the module itself.
	Name Expr
	// As is the name that is bound.
	As string
	// All binds every member of what is imported.
	All bool
	// Shared merges the top-level names of the module's files with this file's, as
	// for a C header or a Go package. Both must have the same Package.
	Shared bool
	// Implicit marks an import that is not written, and gives no edge.
	Implicit bool
	// Header marks the #include of C that is embedded in another language, for [LinkerBridge].
	// Its Module goes to the header's own Finder, with a "<" before it if it was written so.
	Header bool
	In     Scope
	At     int
}

// A Use is how a [Ref] uses its target.
type Use uint8

// The uses of a name.
const (
	UseCall    Use = iota // called or instantiated: an Invokes edge
	UseRead               // read: an Invokes edge, if it is defined in another file
	UseMention            // named as a type: an Imports edge to its file
	UseGet                // read: an Invokes edge, if it is a Property
	UseSet                // assigned: the same, to its setter
	UseRequest            // requested: Target is a method and a path, as on [RouteBridge]
	UsePrepend            // as a base: put before the class, as by Ruby's prepend
)

// A Ref is a use of a name.
type Ref struct {
	Target Expr
	Use    Use
	In     Scope
	At     int
	// Args holds the value of each argument. If it is nil, any overload fits.
	Args []Expr
	// Detail is copied to the edge.
	Detail string
}

// A String is a string literal at a byte offset. See [Literal].
type String struct {
	Text string
	At   int
	UI   bool
}
